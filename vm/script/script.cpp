// vm/script/script.cpp: finds the library, and keeps translated scripts in the user's cache.
#include "vm/script/script.h"

#include <cstdio>
#include <filesystem>
#include <system_error>
#include <variant>

#include "bytecode/archive_writer.h"
#include "ports/mapped_file.h"
#include "ports/this_program.h"
#include "vm/lifetime/program_files.h"
#include "vm/script/elixir.h"
#include "vm/script/inet_migration.h"
#include "vm/script/inputs.h"
#include "vm/script/translation.h"
#include "vm/support/user_cache.h"

namespace clause {
namespace {

using bytecode::Archive, bytecode::Escript, ports::MappedFile;

// An archive with the bytes under it. Those that a program uses are never freed.
struct OwnedArchive {
  explicit OwnedArchive(MappedFile file) : bytes(std::move(file)), archive(std::get<MappedFile>(bytes).bytes()) {}
  explicit OwnedArchive(std::vector<uint8_t> made)
      : bytes(std::move(made)), archive(std::get<std::vector<uint8_t>>(bytes)) {}

  std::variant<MappedFile, std::vector<uint8_t>> bytes;
  Archive archive;
};

template <class Storage>
const Archive& keep(Storage storage) {
  static auto* const kept = new std::vector<const OwnedArchive*>;
  return kept->emplace_back(new OwnedArchive(std::move(storage)))->archive;
}

// Paths are taken from the executable's, so that an installation can be moved.
struct Installation {
  Installation() {
    const std::filesystem::path folder = ports::system::own_executable().parent_path();
    packer = (folder / "clause").string();
    library = (folder.parent_path() / "lib/clause/otp.cbc").string();
  }

  const Archive& open_library() const {
    try {
      MappedFile file(library);
      guard_library_file(library, file);
      return keep(std::move(file));
    } catch (const bytecode::FormatError& error) {
      throw std::runtime_error(library + ": " + error.what());
    } catch (const std::system_error& error) {
      throw std::runtime_error(std::string("scripts need OTP's libraries: ") + error.what());
    }
  }

  std::string packer;
  std::string library;
};

// Large files are not hashed at each start. Each is known by its identity, which any new build or installation changes.
std::string identity_of(const std::string& file) {
  ports::FileInfo info;
  ports::read_status(file, ports::Links::follow, info);
  const uint64_t identity[] = {info.inode, info.size, static_cast<uint64_t>(info.exactly_changed)};
  return {reinterpret_cast<const char*>(identity), sizeof identity};
}

// The path counts because it is in ?FILE and in stack traces.
std::string cache_key(const std::string& path, std::string_view contents, const Installation& installation) {
  std::string input =
      path + '\0' + identity_of(ports::system::own_executable_alias()) + identity_of(installation.library);
  return digest_of(input.append(identity_of(installation.packer)).append(contents)) + ".cbc";
}

// Reading every property and the main module checks them.
bool is_current(bytecode::Bytes entry) {
  try {
    const Archive archive(entry);
    static_cast<void>(archive.find_beam(archive.main_module()));
    return has_current_inputs(archive) && archive.find_module(archive.main_module()).has_value();
  } catch (const std::runtime_error&) {
    return false;
  }
}

// Null if the translation fails.
template <class Translate>
const Archive* through_cache(const std::string& key, Translate translate) {
  const UserCache cache("scripts");
  if (auto entry = cache.find(key); entry && is_current(entry->bytes())) return &keep(std::move(*entry));
  std::vector<uint8_t> bytes = translate();
  if (bytes.empty()) return nullptr;
  if (Archive(bytes).property(kUncacheable).empty()) cache.store(key, bytes);
  return &keep(std::move(bytes));
}

// Compiling an Elixir script runs it, so what is cached is Elixir itself.
const Archive* open_elixir(const Installation& installation) {
  const std::string folder = find_elixir_libraries().string();
  if (folder.empty()) throw std::runtime_error("an Elixir script needs Elixir; put elixir on PATH");
  const std::string version = identity_of(folder + "/elixir/ebin") + identity_of(folder + "/elixir/ebin/elixir.app");
  return through_cache(cache_key(folder, version, installation),
                       [&] { return translate_elixir(folder, {installation.packer, installation.library}); });
}

}  // namespace

bool is_script(const std::string& path, bytecode::Bytes contents) {
  if (Archive::has_signature(contents) || path.ends_with(".cbc")) return false;
  const Escript script(bytecode::as_text(contents));
  const bool is_binary = script.kind == Escript::Kind::source && !bytecode::is_source_text(bytecode::as_text(contents));
  if (is_binary && (path.ends_with(".erl") || path.ends_with(".exs"))) throw bytecode::FormatError("not text in UTF-8");
  return !is_binary || path.ends_with(".beam");
}

std::optional<Program> open_script(const std::string& path, bytecode::Bytes contents) {
  // A copy, so that what is compiled is what was hashed, even if the file is being saved.
  const std::string text(bytecode::as_text(contents));
  Escript script(text);
  if (path.ends_with(".beam") && script.kind == Escript::Kind::source) script.body = text;
  const Installation installation;
  const Archive& library = installation.open_library();
  if (is_elixir_script(path, text)) {
    const Archive* elixir = open_elixir(installation);
    return elixir == nullptr ? std::nullopt : std::optional(Program{.archive = &library, .script = elixir});
  }
  if (script.kind == Escript::Kind::beam || path.ends_with(".beam")) {
    return Program{.archive = &library, .script = &keep(translate_beam(script, library))};
  }
  const std::string key = cache_key(path + '\0' + code_path_settings(), text, installation);
  const Archive* compiled = through_cache(key, [&] {
    if (script.kind == Escript::Kind::source) return translate_source(path, script, library);
    return translate_archive(path, text, {installation.packer, installation.library});
  });
  if (compiled == nullptr) return {};
  const std::string_view warnings = compiled->property(kWarnings);
  if (!warnings.empty()) static_cast<void>(std::fwrite(warnings.data(), 1, warnings.size(), stderr));
  return Program{.archive = &library, .script = compiled};
}

// Under version 1 of the format these were the VM's own, so even a file without OTP's libraries could call them.
const Archive* modules_for_older_file(const Archive& archive) {
  if (archive.version() > 1 || archive.has_module("inet")) return nullptr;
  if (!std::filesystem::exists(ports::system::own_executable_alias())) return nullptr;
  const Installation installation;
  if (!std::filesystem::exists(installation.library)) return nullptr;
  const Archive& library = installation.open_library();
  bytecode::ArchiveWriter writer;
  for (const char* name : {"gen_tcp", "gen_udp", "inet"}) {
    if (const auto image = library.find_module(name); image && !archive.has_module(name))
      writer.add_module(name, *image);
  }
  if (const auto image = library.find_module("inet")) complete_inet(bytecode::ModuleImage(*image));
  return &keep(writer.finish());
}

Program open_own_program(std::string_view module) {
  return {.archive = &Installation().open_library(), .script = &keep(archive_starting(module))};
}

}  // namespace clause
