// tests/unit/vm/fuzz_test.cpp: runs the targets of tests/fuzz on seeded mutations of sound inputs.
//
// CLAUSE_FUZZ_SEED changes the mutations, and CLAUSE_FUZZ_SCALE multiplies their number. CLAUSE_FUZZ_CORPUS names a
// folder that gets the sound inputs, for libFuzzer to start from.
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <random>

#include "bytecode/archive_writer.h"
#include "bytecode/module_image.h"
#include "stdlib/embedded.h"
#include "tests/fuzz/targets.h"

namespace clause::fuzz {
namespace {

using namespace std::string_literals;
using bytecode::as_bytes;
using bytecode::as_text;
using Inputs = std::vector<std::string>;

constexpr size_t kLargestModule = 6000;

size_t setting(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): the tests have one thread.
  return text == nullptr ? 1 : std::stoul(text);
}

void save_corpus(const std::string& target, const Inputs& inputs) {
  const char* root = std::getenv("CLAUSE_FUZZ_CORPUS");  // NOLINT(concurrency-mt-unsafe)
  if (root == nullptr) return;
  const std::filesystem::path folder = std::filesystem::path(root) / target;
  std::filesystem::create_directories(folder);
  for (size_t index = 0; index < inputs.size(); ++index) std::ofstream(folder / std::to_string(index)) << inputs[index];
}

void mutate(std::string& input, const std::string& other, std::mt19937& random) {
  if (input.empty()) return;
  const size_t position = random() % input.size();
  const size_t length = 1 + random() % 8;
  const std::string piece = other.substr(random() % other.size(), length);
  switch (random() % 12) {
    case 0: input.resize(position); break;
    case 1: input.erase(position, length); break;
    case 2: input.insert(position, piece); break;
    case 3:
    case 4: input.replace(position, piece.size(), piece); break;
    case 5: input.replace(position, length % 5, length % 5, random() % 2 == 0 ? '\0' : '\xff'); break;
    case 6:
    case 7: input[position] = static_cast<char>(input[position] ^ 1 << random() % 8); break;
    case 8:
    case 9: input[position] = static_cast<char>(input[position] + (random() % 2 == 0 ? 1 : -1)); break;
    default: input[position] = static_cast<char>(random());
  }
}

// A target aborts at a broken promise. What is checked here is that the mutations reach both of its outcomes.
void run_mutations(const std::string& name, bool (*target)(bytecode::Bytes), const Inputs& sound, size_t rounds) {
  REQUIRE(!sound.empty());
  save_corpus(name, sound);
  std::mt19937 random(setting("CLAUSE_FUZZ_SEED"));
  rounds *= setting("CLAUSE_FUZZ_SCALE");
  size_t accepted = 0;
  for (size_t round = 0; round < rounds; ++round) {
    std::string input = sound[random() % sound.size()];
    for (size_t count = 0; count <= round % 3; ++count) mutate(input, sound[random() % sound.size()], random);
    const std::vector<uint8_t> exact(input.begin(), input.end());  // so that a sanitizer sees a read past the end
    accepted += target(exact) ? 1 : 0;
  }
  CHECK(accepted > rounds / 100);
  CHECK(accepted < rounds);
}

Inputs library_images() {
  const bytecode::Archive library(embedded_library());
  Inputs images;
  for (const std::string_view name : library.module_names()) {
    images.emplace_back(as_text(library.find_module(name).value_or(bytecode::Bytes())));
  }
  return images;
}

}  // namespace

TEST_CASE("fuzz beam") {
  Inputs beams;
  for (const std::string_view name : bytecode::Archive(embedded_library()).module_names()) {
    const bytecode::MappedFile file(CLAUSE_LIBRARY_BEAMS "/" + std::string(name) + ".beam");
    if (file.bytes().size() <= kLargestModule) beams.emplace_back(as_text(file.bytes()));
  }
  run_mutations("beam", beam, beams, 2000);
}

TEST_CASE("fuzz cbc") {
  Inputs inputs = library_images();
  std::erase_if(inputs, [](const std::string& image) { return image.size() > kLargestModule; });
  bytecode::ArchiveWriter writer;
  writer.set_property("main", "first");
  writer.add_module("first", as_bytes(inputs.at(0)), "kit");
  writer.add_application({"kit", "lib/kit"});
  writer.add_file("lib/kit/priv/a", {as_bytes("text"), false});
  inputs.emplace_back(as_text(writer.finish()));
  run_mutations("cbc", cbc, inputs, 4000);
}

TEST_CASE("fuzz external_term") {
  // What literals lack: identities, funs, bits, big integers, a float as text, and compression.
  Inputs terms{"\x83h\3Xw\1n\0\0\0\1\0\0\0\2\0\0\0\3Z\0\1w\1n\0\0\0\1\0\0\0\2Yw\1n\0\0\0\1\0\0\0\2"s,
               "\x83l\0\0\0\2qw\1mw\1fa\1M\0\0\0\2\3\xff\xe0n\x09\1zzzzzzzzz"s,
               "\x83p\0\0\0\x3a\1sixteen-byte-sum\0\0\0\0\0\0\0\1w\1ma\0a\1Xw\1n\0\0\0\1\0\0\0\2\0\0\0\3a\1"s,
               "\x83\x63"s + "1.50000000000000000000e+00\0\0\0\0\0"s, "\x83P\0\0\0\2\x78\x9c\x4b\x64\4\0\0\xc5\0\x63"s};
  const size_t written = terms.size();
  for (const std::string& image : library_images()) {
    for (const bytecode::Bytes literal : bytecode::ModuleImage(as_bytes(image)).literals) {
      terms.emplace_back(as_text(literal));
      terms.push_back(terms[terms.size() % written]);
    }
  }
  run_mutations("external_term", external_term, terms, 100000);
}

TEST_CASE("fuzz packets") {
  const Inputs streams{"\3\0\0\0\0\2ab\0\0\0\0"s,
                       "\4\0\x30\x82\0\2ab\x1f\x81\1\1a"s,
                       "\5\0GIOP\1\0\0\0\0\0\0\1a"s,
                       "\6\0\x80\0\0\1a"s,
                       "\7\0\1\1\0\1\0\1\1\0ab"s,
                       "\x08\0\3\0\0\5a"s,
                       "\x09\0\x16\3\1\0\1a\x80\4\1\3\1a"s,
                       "\x0a\4one\r\nlonger\n"s,
                       "\x0b\0GET http://host:80/a HTTP/1.1\r\nHTTP/1.0 200 OK\r\nOPTIONS *\n"s,
                       "\x0c\0Content-Length: 1\r\nx-folded : a\r\n b\r\n\r\n"s};
  run_mutations("packets", packets, streams, 50000);
}

TEST_CASE("fuzz match_spec") {
  std::mt19937 random(setting("CLAUSE_FUZZ_SEED"));
  Inputs choices(1000, std::string(80, '\0'));
  for (std::string& input : choices) std::generate(input.begin(), input.end(), std::ref(random));
  run_mutations("match_spec", match_spec, choices, 50000);
}

}  // namespace clause::fuzz
