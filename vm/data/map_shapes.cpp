// vm/data/map_shapes.cpp: counts sequences of keys, gives the frequent ones a shape, and makes maps by it.
//
// Threads: see the header. One mutex guards the adding of shapes.
#include "vm/data/map_shapes.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/memory/literals.h"
#include "vm/support/insert_only_index.h"
#include "vm/support/short_copies.h"

namespace clause {
namespace {

constexpr size_t kLongestSequence = 2 * FlatMap::kMaxSize;
constexpr uint16_t kSightingsNeeded = 32;
constexpr size_t kMostBytes = size_t{2} << 20;

// What the keys of a base and those added to it make. The tuples are literals, one for each set of keys.
struct Shape {
  uint64_t hash;
  Term base_keys;  // or [] for none
  Term keys;
  std::vector<Term> added;
  std::array<uint8_t, kLongestSequence> positions;  // among `keys`, of the base's keys and then of those added
};

constinit std::mutex adding;
constinit InsertOnlyIndex<const Shape*> shapes;
constinit std::atomic<size_t> used_bytes{0};

// Of a tuple, or of [].
std::span<const Term> keys_in(Term keys) { return keys.is_nil() ? std::span<const Term>() : Tuple(keys).elements(); }

[[gnu::always_inline]] inline uint64_t hash_of(Term base_keys, const EntryRow& added) {
  // The base is sorted, so its order says nothing.
  uint64_t hash = 0;
  for (const Term key : keys_in(base_keys)) hash += key.bits() * key.bits();
  for (size_t index = 0; index < added.size; ++index) hash = std::rotl(hash, 11) + added.key(index).bits();
  return mix_bits(hash);
}

[[gnu::always_inline]] inline const Shape* find_shape(uint64_t hash, Term base_keys, const EntryRow& added) {
  return shapes.find(hash, [&](const Shape* shape) __attribute__((always_inline)) {
    if (shape->hash != hash || shape->added.size() != added.size || !same(shape->base_keys, base_keys)) return false;
    uint64_t difference = 0;
    for (size_t index = 0; index < added.size; ++index)
      difference |= added.key(index).bits() ^ shape->added[index].bits();
    return difference == 0;
  });
}

// A sequence takes over the counter of any other that has the same place, so those that are seen now and then, as
// when a map serves as a set, never count far.
bool is_frequent(uint64_t hash) {
  struct Counter {
    uint16_t tag, sightings;
  };
  thread_local constinit std::array<Counter, 512> counters{};
  Counter& counter = counters[hash % counters.size()];
  const auto tag = static_cast<uint16_t>(hash >> 48);
  if (counter.tag != tag) counter = {tag, 0};
  return ++counter.sightings == kSightingsNeeded;
}

bool precedes(Term left, Term right) { return compare_atoms(left, right) < 0; }

// These two need the mutex.
const Shape& add_shape(Term base_keys, const EntryRow& added, Term keys) {
  auto shape = std::make_unique<Shape>(Shape{hash_of(base_keys, added), base_keys, keys});
  const std::span<const Term> sorted = Tuple(keys).elements();
  auto* position = shape->positions.data();
  const auto place = [&](Term key) {
    *position++ = static_cast<uint8_t>(std::ranges::lower_bound(sorted, key, precedes) - sorted.begin());
  };
  std::ranges::for_each(keys_in(base_keys), place);
  for (size_t index = 0; index < added.size; ++index) place(shape->added.emplace_back(added.key(index)));
  used_bytes += 2 * sizeof(Shape) + 3 * added.size * sizeof(Term);
  shapes.insert(shape.get(), [](const Shape* other) { return other->hash; });
  return *shape.release();
}

Term shared_tuple(Heap& heap, std::span<const Term> sorted) {
  const EntryRow row{sorted.data(), sorted.data(), sorted.size(), 1};
  if (const Shape* known = find_shape(hash_of(Term::nil(), row), Term::nil(), row)) return known->keys;
  return add_shape(Term::nil(), row, make_literal(heap.tuple_of(sorted))).keys;
}

[[gnu::noinline]] void learn_shape(Heap& heap, Term base_keys, const EntryRow& added) {
  if (used_bytes.load(std::memory_order_relaxed) > kMostBytes) return;
  const std::span<const Term> base = keys_in(base_keys);
  std::vector<Term> keys(base.begin(), base.end());
  for (size_t index = 0; index < added.size; ++index) keys.push_back(added.key(index));
  if (keys.size() > kLongestSequence || !std::ranges::all_of(keys, &Term::is_atom)) return;
  std::ranges::sort(keys, precedes);
  keys.erase(std::ranges::unique(keys, {}, &Term::bits).begin(), keys.end());
  if (keys.size() > FlatMap::kMaxSize) return;

  const std::lock_guard lock(adding);
  const Term shared_keys = shared_tuple(heap, keys);
  const Term shared_base = base.empty() ? Term::nil() : shared_tuple(heap, base);
  if (find_shape(hash_of(base_keys, added), base_keys, added) == nullptr) add_shape(shared_base, added, shared_keys);
}

}  // namespace

Term map_of_atom_keys(Heap& heap, FlatMap* base, const EntryRow& added) {
  const size_t base_size = base != nullptr ? base->size() : 0;
  const Term base_keys = base_size > 0 ? base->keys : Term::nil();
  const EntryRow row{added.keys, added.values, added.size, added.stride};  // a copy, which no store can change
  const uint64_t hash = hash_of(base_keys, row);
  const Shape* shape = find_shape(hash, base_keys, row);
  if (shape == nullptr) {
    if (is_frequent(hash)) learn_shape(heap, base_keys, added);
    return Term::none();
  }

  const size_t size = Tuple(shape->keys).arity();
  const Term map = Term::object(heap.object(Kind::flat_map, size + 1));
  Term* const values = map.as<FlatMap>().values();
  const uint8_t* const positions = shape->positions.data();
  if (base != nullptr && size == base_size) {
    map.as<FlatMap>().keys = base_keys;
    copy_words(values, base->values(), size);
  } else {
    map.as<FlatMap>().keys = shape->keys;
    for (size_t index = 0; index < base_size; ++index) values[positions[index]] = base->values()[index];
  }
  for (size_t index = 0; index < row.size; ++index) values[positions[base_size + index]] = row.value(index);
  return map;
}

}  // namespace clause
