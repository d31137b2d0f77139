// tests/fuzz/seeds.cpp: takes code and terms from the stored files, which have every instruction as OTP 25 and 29
// write it, and from the VM's own library. The rest is written out here.
#include "tests/fuzz/seeds.h"

#include <algorithm>
#include <filesystem>
#include <random>

#include "bytecode/archive_writer.h"
#include "bytecode/module_image.h"
#include "ports/mapped_file.h"
#include "stdlib/embedded.h"

namespace clause::fuzz {
namespace {

using namespace std::string_literals;
using bytecode::Archive, bytecode::as_bytes, bytecode::as_text;

constexpr size_t kLargestLibraryImage = 3000;

struct Modules {
  Inputs beams, images;

  void add(const Archive& archive, size_t largest_image) {
    for (const std::string_view name : archive.module_names()) {
      const bytecode::Bytes image = archive.find_module(name).value_or(bytecode::Bytes());
      if (image.size() <= largest_image) images.emplace_back(as_text(image));
      if (const auto beam = archive.find_beam(name)) beams.emplace_back(as_text(*beam));
    }
  }
};

Modules sound_modules() {
  std::vector<std::filesystem::path> paths(std::filesystem::directory_iterator(CLAUSE_STORED_FILES), {});
  std::ranges::sort(paths);
  Modules modules;
  for (const std::filesystem::path& path : paths) {
    if (path.extension() == ".cbc") modules.add(Archive(ports::MappedFile(path).bytes()), SIZE_MAX);
  }
  modules.add(Archive(embedded_library()), kLargestLibraryImage);
  return modules;
}

Inputs images_and_archive(Inputs images) {
  const auto size_of = [](const std::string& image) { return image.size(); };
  bytecode::ArchiveWriter writer;
  writer.set_property("main", "first");
  writer.add_module("first", as_bytes(*std::ranges::min_element(images, {}, size_of)), "kit");
  writer.add_beam("first", as_bytes("FOR1"));
  writer.add_application({"kit", "lib/kit"});
  for (const char* path : {"lib/kit/ebin/kit.app", "lib/kit/priv/a", "lib/kit/priv/b/c", "lib/kit/priv/d/"}) {
    writer.add_file(path, {as_bytes("text"), false});
  }
  const std::string archive(as_text(writer.finish()));
  images.push_back(archive);
  images.push_back(archive + std::string(as_text(bytecode::ArchiveWriter::trailer(archive.size()))));
  return images;
}

Inputs terms(const Inputs& images) {
  // What literals lack: identities, funs, bits, a float as text, compression, and a native record.
  Inputs terms{"\x83h\3Xw\1n\0\0\0\1\0\0\0\2\0\0\0\3Z\0\1w\1n\0\0\0\1\0\0\0\2Yw\1n\0\0\0\1\0\0\0\2"s,
               "\x83h\2Xw\15nonode@nohost\0\0\0\1\0\0\0\0\0\0\0\0Z\0\5w\15nonode@nohost"s + std::string(24, '\0'),
               "\x83l\0\0\0\2qw\1mw\1fa\1M\0\0\0\2\3\xff\xe0n\x09\1zzzzzzzzz"s,
               "\x83p\0\0\0\x3a\1sixteen-byte-sum\0\0\0\0\0\0\0\1w\1ma\0a\1Xw\1n\0\0\0\1\0\0\0\2\0\0\0\3a\1"s,
               "\x83\x63"s + "1.50000000000000000000e+00\0\0\0\0\0"s,
               "\x83P\0\0\0\2\x78\x9c\x4b\x64\4\0\0\xc5\0\x63"s,
               "\x83\x43\0\0\0\2\1w\1mw\1rw\1xw\1ya\1a\2"s};
  const size_t written = terms.size();
  for (const std::string& image : images) {
    for (const bytecode::Bytes literal : bytecode::ModuleImage(as_bytes(image)).literals) {
      terms.emplace_back(as_text(literal));
      terms.push_back(terms[terms.size() % written]);
    }
  }
  return terms;
}

Inputs streams() {
  return {"\3\0\0\0\0\2ab\0\0\0\0"s,
          "\4\0\x30\x82\0\2ab\x1f\x81\1\1a"s,
          "\5\0GIOP\1\0\0\0\0\0\0\1a"s,
          "\6\0\x80\0\0\1a"s,
          "\7\0\1\1\0\1\0\1\1\0ab"s,
          "\x08\0\3\0\0\5a"s,
          "\x09\0\x16\3\1\0\1a\x80\4\1\3\1a"s,
          "\x0a\4one\r\nlonger\n"s,
          "\x0b\0GET http://host:80/a HTTP/1.1\r\nHTTP/1.0 200 OK\r\nOPTIONS *\n"s,
          "\x0c\0Content-Length: 1\r\nx-folded : a\r\n b\r\n\r\n"s};
}

std::string framed(const std::string& packet) { return "\0"s + static_cast<char>(packet.size()) + packet; }

std::string fragment(char kind, char sequence, char number, const std::string& bytes) {
  const std::string zeros(7, '\0');
  return framed("\x83"s + kind + zeros + sequence + zeros + number + bytes);
}

// Each kind of signal, without a header and with one. Then a tick, an atom cache in use, and interleaved fragments.
Inputs connections() {
  const std::string pid = "Xw\3a@b\0\0\0\1\0\0\0\2\0\0\0\3"s;
  const std::string reference = "Z\0\1w\3a@b\0\0\0\3\0\0\0\2"s;
  const std::string atom = "w\1x";
  const std::string token = "h\5a\1a\2a\3" + pid + "a\4";
  const std::string message = "h\2m\0\0\0\2hil\0\0\0\1"s + atom + 'j';
  const std::pair<std::string, std::string> signals[] = {
      {"h\3a\1" + pid + pid, ""},
      {"h\3a\2" + atom + pid, message},
      {"h\4a\3" + pid + pid + atom, ""},
      {"h\4a\6" + pid + atom + atom, message},
      {"h\3a\7" + pid + pid, ""},
      {"h\5a\22" + pid + pid + token + atom, ""},
      {"h\4a\23" + pid + atom + reference, ""},
      {"h\4a\34" + pid + pid + reference, message},
      {"h\6a\35" + reference + pid + pid + "h\3" + atom + atom + "a\0j"s, "j"},
      {"h\5a\37" + reference + pid + "a\3" + pid, ""},
      {"h\3a\41" + pid + reference, message},
      {"h\4a\43a\1" + pid + pid, ""},
      {"h\5a\45a\7" + pid + reference + token, message}};
  Inputs inputs;
  for (const auto& [control, payload] : signals) {
    inputs.push_back(framed("p\x83" + control + (payload.empty() ? "" : '\x83' + payload)));
    inputs.push_back(framed("\x83\x44\0"s.append(control).append(payload)));
  }
  const std::string send = "h\3a\2R\0"s + pid;
  const std::string sets_slot = "\1\x09\5\2ok" + send;
  const std::string uses_slot = "\1\1\5" + send;
  inputs.push_back(framed("") + framed("\x83\x44" + sets_slot + message) + framed("\x83\x44" + uses_slot + "R\0"s));
  inputs.push_back(fragment('E', 1, 3, sets_slot + "h\2") + fragment('E', 2, 2, uses_slot) + fragment('F', 1, 2, atom) +
                   fragment('F', 2, 1, message) + fragment('F', 1, 1, message));
  return inputs;
}

Inputs choices() {
  std::mt19937 random(1);
  Inputs choices(1000, std::string(80, '\0'));
  for (std::string& input : choices) std::generate(input.begin(), input.end(), std::ref(random));
  return choices;
}

}  // namespace

std::map<std::string, Inputs> make_seeds() {
  const Modules modules = sound_modules();
  return {{"beam", modules.beams},
          {"cbc", images_and_archive(modules.images)},
          {"external_term", terms(modules.images)},
          {"packets", streams()},
          {"node_signals", connections()},
          {"match_spec", choices()}};
}

}  // namespace clause::fuzz
