// vm/data/map_shapes.cpp: counts sequences of keys, gives the frequent ones a shape, and makes maps by it.
//
// Threads: see the header. One mutex guards the adding of shapes.
#include "vm/data/map_shapes.h"

#include <algorithm>
#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "vm/data/hash.h"
#include "vm/memory/literals.h"
#include "vm/support/insert_only_index.h"

namespace clause {
namespace {

constexpr size_t kLongestSequence = 2 * FlatMap::kMaxSize;
constexpr uint16_t kSightingsNeeded = 32;
constexpr size_t kMostBytes = size_t{2} << 20;

struct Placement {
  Term key;
  size_t position;  // among the sorted keys
};

struct Shape {
  uint64_t hash;
  Term keys;  // a literal tuple, which all the sequences of the same keys share
  std::vector<Placement> sequence;
};

constinit std::mutex adding;
constinit InsertOnlyIndex<const Shape*> shapes;
constinit std::atomic<size_t> used_bytes{0};

// The keys of a map, if there is one, and then those that are added to it.
class Sequence {
public:
  Sequence(std::span<const Term> first, const EntryRow& added) : first_(first), added_(added) {
    for_each([this](Term key) {
      hash_ = std::rotl(hash_, 11) + key.bits();
      other_tags_ |= key.bits() ^ Term::kAtomTag;
    });
    hash_ = mix_bits(hash_);
  }

  size_t size() const { return first_.size() + added_.size; }
  uint64_t hash() const { return hash_; }
  bool has_only_atoms() const { return (other_tags_ & Term::kTagMask) == 0; }

  template <class Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    for (const Term key : first_) visit(key);
    for (size_t index = 0; index < added_.size; ++index) visit(added_.key(index));
  }

  [[gnu::always_inline]] const Shape* find_shape() const {
    return shapes.find(hash_, [this](const Shape* shape) {
      if (shape->hash != hash_ || shape->sequence.size() != size()) return false;
      const Placement* next = shape->sequence.data();
      uint64_t difference = 0;
      for_each([&](Term key) { difference |= key.bits() ^ next++->key.bits(); });
      return difference == 0;
    });
  }

private:
  std::span<const Term> first_;
  const EntryRow& added_;
  uint64_t hash_ = 0;
  uint64_t other_tags_ = 0;
};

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

// Needs the mutex. `keys` is the tuple of the sorted keys.
const Shape& add_shape(const Sequence& sequence, Term keys) {
  auto shape = std::make_unique<Shape>(Shape{sequence.hash(), keys, {}});
  const std::span<const Term> sorted = Tuple(keys).elements();
  shape->sequence.reserve(sequence.size());
  sequence.for_each([&](Term key) {
    shape->sequence.push_back(
        {key, static_cast<size_t>(std::ranges::lower_bound(sorted, key, precedes) - sorted.begin())});
  });
  used_bytes += 2 * sizeof(Shape) + sequence.size() * (sizeof(Placement) + sizeof(Term));
  shapes.insert(shape.get(), [](const Shape* other) { return other->hash; });
  return *shape.release();
}

[[gnu::noinline]] void learn_shape(Heap& heap, std::span<const Term> first, const EntryRow& added) {
  if (used_bytes.load(std::memory_order_relaxed) > kMostBytes) return;
  const Sequence sequence(first, added);
  std::vector<Term> keys;
  sequence.for_each([&](Term key) { keys.push_back(key); });
  std::ranges::sort(keys, precedes);
  keys.erase(std::ranges::unique(keys, {}, &Term::bits).begin(), keys.end());
  if (keys.size() > FlatMap::kMaxSize) return;

  const std::lock_guard lock(adding);
  const EntryRow none{};
  const Sequence in_order(keys, none);
  const Shape* sorted = in_order.find_shape();
  if (sorted == nullptr) sorted = &add_shape(in_order, make_literal(heap.tuple_of(keys)));
  if (sequence.find_shape() == nullptr) add_shape(sequence, sorted->keys);
}

}  // namespace

Term map_of_known_shape(Heap& heap, FlatMap* base, const EntryRow& added) {
  const size_t base_size = base != nullptr ? base->size() : 0;
  if (!added.key(0).is_atom() || base_size + added.size > kLongestSequence) return Term::none();
  const std::span<const Term> base_keys(base != nullptr ? base->keys.words() + 1 : nullptr, base_size);
  const Sequence sequence(base_keys, added);
  if (!sequence.has_only_atoms()) return Term::none();
  const Shape* shape = sequence.find_shape();
  if (shape == nullptr) {
    if (is_frequent(sequence.hash())) learn_shape(heap, base_keys, added);
    return Term::none();
  }

  const size_t size = Tuple(shape->keys).arity();
  const Term map = Term::object(heap.object(Kind::flat_map, size + 1));
  map.as<FlatMap>().keys = base != nullptr && size == base_size ? base->keys : shape->keys;
  Term* values = map.as<FlatMap>().values();
  const Placement* next = shape->sequence.data();
  for (size_t index = 0; index < base_size; ++index) values[next++->position] = base->values()[index];
  const EntryRow row = added;  // a copy, which the stores cannot change
  for (size_t index = 0; index < row.size; ++index) values[next++->position] = row.value(index);
  return map;
}

}  // namespace clause
