// tests/unit/vm/process_tables_test.cpp: hash tables and ranges, against simple models, as they grow and shrink.
#include <catch2/catch.hpp>
#include <map>
#include <random>
#include <string>

#include "vm/context/dictionary.h"
#include "vm/support/range_allocator.h"
#include "vm/term/word_table.h"

namespace clause {
namespace {

struct Entry {
  Term key = Term::none();
  int64_t value = 0;
};

// Calls change(key, wanted) with random keys: in turns mostly wanting them present, and all wanting them absent.
template <class Change>
void churn(Change change) {
  std::mt19937 random(1);
  for (const unsigned keys : {3U, 40U, 3000U}) {
    for (unsigned step = 0; step < 40 * keys; ++step) {
      const bool filling = step / (10 * keys) % 2 == 0;
      change(static_cast<int64_t>(random() % keys), filling && random() % 4 != 0);
    }
  }
}

}  // namespace

TEST_CASE("a word table finds what was inserted and not what was erased") {
  WordTable<Entry> table;
  std::map<int64_t, int64_t> model;
  size_t disagreements = 0;
  int64_t serial = 0;
  churn([&](int64_t key, bool wanted) {
    Entry* entry = table.find(Term::small(key));
    if ((entry == nullptr ? 0 : entry->value) != (model.contains(key) ? model[key] : 0)) ++disagreements;
    if (wanted && entry == nullptr) table.insert(Term::small(key)).value = model[key] = ++serial;
    if (!wanted && entry != nullptr) table.erase(*entry);
    if (!wanted) model.erase(key);
    if (table.size() != model.size()) ++disagreements;
  });
  CHECK(disagreements == 0);
  CHECK(table.bytes() <= 64 * sizeof(Entry));
}

TEST_CASE("a dictionary gives back the value that each key had") {
  Dictionary dictionary;
  std::map<int64_t, Term> model;
  size_t disagreements = 0;
  int64_t serial = 0;
  churn([&](int64_t number, bool wanted) {
    const Term key = Term::small(number);
    const Term value = Term::small(++serial);
    const Term expected = model.contains(number) ? model[number] : Term::none();
    if (!dictionary.get(key).same_word(expected)) ++disagreements;
    if (!(wanted ? dictionary.put(key, value) : dictionary.erase(key)).same_word(expected)) ++disagreements;
    model.erase(number);
    if (wanted) model[number] = value;
  });
  CHECK(disagreements == 0);
  CHECK(dictionary.slots().size() <= 64);
}

TEST_CASE("a range allocator gives only free bytes, and refuses only when no free run is long enough") {
  constexpr size_t kSize = 600;
  RangeAllocator allocator(kSize);
  std::string model(kSize, '.');
  std::map<int64_t, std::pair<size_t, size_t>> held;
  size_t disagreements = 0;
  size_t refusals = 0;
  churn([&](int64_t key, bool wanted) {
    if (const auto earlier = held.extract(key)) {
      const auto [offset, bytes] = earlier.mapped();
      allocator.free(offset, bytes);
      model.replace(offset, bytes, bytes, '.');
    }
    if (!wanted) return;
    const std::string run(static_cast<size_t>(1 + key % 23), '.');
    const std::optional<size_t> offset = allocator.allocate(run.size());
    if (!offset) {
      ++refusals;
      if (model.find(run) != std::string::npos) ++disagreements;
      return;
    }
    if (model.compare(*offset, run.size(), run) != 0) ++disagreements;
    model.replace(*offset, run.size(), run.size(), '#');
    held[key] = {*offset, run.size()};
  });
  CHECK(disagreements == 0);
  CHECK(refusals > 0);
  for (const auto& [key, part] : held) allocator.free(part.first, part.second);
  CHECK(allocator.allocate(kSize) == 0);
  CHECK_FALSE(allocator.allocate(1));
}

}  // namespace clause
