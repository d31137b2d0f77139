// tests/unit/vm/terms_test.cpp: what Erlang programs cannot easily reach: colliding hashes, and damaged encodings.
#include <catch2/catch.hpp>
#include <map>
#include <random>
#include <unordered_map>

#include "vm/data/bitstrings.h"
#include "vm/data/compare.h"
#include "vm/data/external_format.h"
#include "vm/data/hash.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"

namespace clause {
namespace {

// An atom's hash has only 32 bits, so two soon collide.
std::pair<Term, Term> colliding_atoms() {
  std::unordered_map<uint64_t, Term> seen;
  for (size_t number = 0;; ++number) {
    const Term atom = intern("collides " + std::to_string(number));
    const auto [earlier, is_new] = seen.emplace(hash_term(atom), atom);
    if (!is_new) return {earlier->second, atom};
  }
}

// In groups of 2, 4 and 64 with one hash, and a few without.
std::vector<Term> colliding_keys(Heap& heap) {
  const auto [one, other] = colliding_atoms();
  std::vector<Term> keys;
  for (const unsigned length : {1U, 2U, 6U}) {
    for (unsigned choice = 0; choice < 1U << length; ++choice) {
      ListBuilder key(heap);
      for (unsigned bit = 0; bit < length; ++bit) key.push((choice >> bit & 1) == 0 ? one : other);
      keys.push_back(key.finish());
    }
  }
  for (int64_t number = 0; number < 20; ++number) keys.push_back(Term::small(number));
  return keys;
}

TEST_CASE("maps keep keys apart whose hashes collide") {
  Heap heap;
  const std::vector<Term> keys = colliding_keys(heap);
  REQUIRE(hash_term(keys[6]) == hash_term(keys[69]));
  std::mt19937 random(1);
  std::map<size_t, Term> model;
  Term map = empty_map(heap);

  for (int64_t round = 0; round < 3000; ++round) {
    const size_t chosen = random() % keys.size();
    if (round % 100 == 0) {
      std::vector<Term> added;
      for (size_t count = random() % 80; count > 0; --count) {
        const size_t index = random() % keys.size();
        model[index] = Term::small(static_cast<int64_t>(count));
        added.insert(added.end(), {keys[index], model[index]});
      }
      map = map_merge(heap, map, map_from_pairs(heap, added));
    } else if (random() % 4 == 0) {
      model[chosen] = Term::small(round);
      map = map_put(heap, map, keys[chosen], model[chosen]);
    } else {
      model.erase(chosen);
      map = map_remove(heap, map, keys[chosen]);
    }

    std::vector<Term> expected;
    for (const auto& [index, value] : model) expected.insert(expected.end(), {keys[index], value});
    size_t visited = 0;
    for (const auto [key, value] : Map(map)) visited += map_get(map, key).same_word(value) ? 1 : 0;
    REQUIRE(visited == model.size());
    REQUIRE(map_get(map, keys[chosen]).is_none() == !model.contains(chosen));
    REQUIRE(same(map, map_from_pairs(heap, expected)));
  }
}

TEST_CASE("a damaged encoding is refused, or gives a term that survives a round trip") {
  Heap heap;
  const Term sample =
      heap.tuple(heap.list(Term::small(-5), heap.floating(1e300), make_unsigned(heap, UINT64_MAX)),
                 make_map(heap, "key"_atom, string_from_bytes(heap, "text"), heap.tuple(), Term::pid(7)),
                 make_binary(heap, std::string(70, 'x')), heap.cons(Term::port(3), "tail"_atom));
  std::vector<uint8_t> whole;
  REQUIRE(encode_external(whole, sample));
  REQUIRE(same(decode_external(heap, whole), sample));

  size_t accepted = 0;
  for (size_t position = 0; position < whole.size(); ++position) {
    for (unsigned byte = 0; byte <= UINT8_MAX; ++byte) {
      Heap scratch;
      std::vector<uint8_t> damaged = whole;
      damaged[position] = static_cast<uint8_t>(byte);
      const Term term = decode_external(scratch, damaged);
      if (term.is_none()) continue;
      ++accepted;
      std::vector<uint8_t> again;
      REQUIRE(encode_external(again, term));
      const Term copy = decode_external(scratch, again);
      REQUIRE((same(copy, term) && compare_keys(copy, term) == 0 && hash_term(copy) == hash_term(term)));
    }
  }
  CHECK(accepted > whole.size());
}

}  // namespace
}  // namespace clause
