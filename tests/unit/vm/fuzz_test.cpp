// tests/unit/vm/fuzz_test.cpp: runs the targets of tests/fuzz on seeded mutations of their seeds. This is the quick
// slice, for any compiler; tests/fuzz/run uses libFuzzer.
#include <catch2/catch.hpp>
#include <random>

#include "tests/fuzz/seeds.h"
#include "tests/fuzz/targets.h"

namespace clause::fuzz {
namespace {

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
void run_mutations(const std::string& name, bool (*target)(bytecode::Bytes), size_t rounds) {
  const Inputs sound = make_seeds().at(name);
  REQUIRE(!sound.empty());
  std::mt19937 random(1);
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

}  // namespace

TEST_CASE("fuzz beam") { run_mutations("beam", beam, 2000); }
TEST_CASE("fuzz cbc") { run_mutations("cbc", cbc, 4000); }
TEST_CASE("fuzz external_term") { run_mutations("external_term", external_term, 100000); }
TEST_CASE("fuzz packets") { run_mutations("packets", packets, 50000); }
TEST_CASE("fuzz node_signals") { run_mutations("node_signals", node_signals, 50000); }
TEST_CASE("fuzz match_spec") { run_mutations("match_spec", match_spec, 50000); }

TEST_CASE("every seed of the targets for code, terms and signals is accepted") {
  const auto seeds = make_seeds();
  for (const std::string& seed : seeds.at("beam")) CHECK(beam(bytecode::as_bytes(seed)));
  for (const std::string& seed : seeds.at("cbc")) CHECK(cbc(bytecode::as_bytes(seed)));
  for (const std::string& seed : seeds.at("external_term")) CHECK(external_term(bytecode::as_bytes(seed)));
  for (const std::string& seed : seeds.at("node_signals")) CHECK(node_signals(bytecode::as_bytes(seed)));
}

}  // namespace clause::fuzz
