// vm/code/boot_server.cpp: encodes the requests to a boot server, and checks its answers.
#include "vm/code/boot_server.h"

#include <cstdio>
#include <mutex>

#include "ports/socket/boot_client.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_format.h"
#include "vm/data/lists.h"

namespace clause {
namespace {

constexpr size_t kTypeInFileInfo = 2;

constinit std::mutex mutex;
// Never destroyed, since a scheduler may be using it when the program exits.
constinit ports::BootClient* client = nullptr;

void report_delay() {
  std::fputs("clause-vm: waiting for a boot server of the same version on one of -hosts\n", stderr);
}

// Gives none() if the server has no such thing.
Term value_for(Heap& heap, Term operation, const std::string& path) {
  const Tuple result(ask_boot_server(heap, heap.tuple(operation, string_from_utf8(heap, path))));
  return result[0].same_word("ok"_atom) ? result[1] : Term::none();
}

}  // namespace

void use_boot_server(std::span<const std::string> hosts, std::string erts_version) {
  client = new ports::BootClient(hosts, std::move(erts_version));
}

bool has_boot_server() { return client != nullptr; }

Term ask_boot_server(Heap& heap, Term request) {
  std::vector<uint8_t> packet;
  if (!encode_external(packet, request)) return heap.tuple("error"_atom, "badarg"_atom);
  {
    const std::lock_guard lock(mutex);
    packet = client->ask(packet, report_delay);
  }
  // The answer is {Operation, Result}.
  const Term answer = decode_external(heap, packet);
  const bool is_sound = !answer.is_none() && answer.is_tuple_of(2) && Tuple(answer)[1].is_tuple_of(2);
  return is_sound ? Tuple(answer)[1] : heap.tuple("error"_atom, "eproto"_atom);
}

std::optional<std::vector<uint8_t>> read_remote_file(const std::string& path) {
  Heap scratch;
  const Term contents = value_for(scratch, "get"_atom, path);
  if (contents.is_none() || !Binary::accepts(contents)) return std::nullopt;
  const Binary binary(contents);
  return std::vector(binary.bytes().begin(), binary.bytes().end());
}

std::optional<std::vector<std::string>> list_remote_folder(const std::string& path) {
  Heap scratch;
  const Term entries = value_for(scratch, "list_dir"_atom, path);
  if (entries.is_none()) return std::nullopt;
  std::vector<std::string> names;
  for (const Term entry : ListElements(entries)) {
    if (std::optional<std::string> name = string_to_utf8(entry)) names.push_back(std::move(*name));
  }
  return names;
}

bool has_remote_type(const std::string& path, Term type) {
  Heap scratch;
  const Term info = value_for(scratch, "read_file_info"_atom, path);
  return !info.is_none() && info.is_tuple() && Tuple(info).arity() > kTypeInFileInfo &&
         Tuple(info)[kTypeInFileInfo].same_word(type);
}

}  // namespace clause
