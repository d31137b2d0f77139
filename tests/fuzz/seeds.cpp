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
  for (const char* path : {"lib/kit/ebin/kit.app", "lib/kit/priv/a", "lib/kit/priv/b/c"}) {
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
          {"match_spec", choices()}};
}

}  // namespace clause::fuzz
