// vm/ets/key_ranges.cpp: chooses the ranges of an ordered_set's shards, and finds a key's.
//
// Threads: see the header.
#include "vm/ets/key_ranges.h"

#include <algorithm>

#include "vm/data/compare.h"
#include "vm/ets/key_order.h"
#include "vm/support/refusal.h"

namespace clause::ets {

KeyRanges::KeyRanges(std::span<Shard> shards, size_t key_index) {
  const RefusalScope scope(Refusals::forbidden);  // stopping halfway would lose rows
  std::vector<Index*> indexes;
  for (const Shard& shard : shards) indexes.push_back(shard.index.get());
  const std::vector<size_t> sizes = deal_evenly(indexes);
  for (size_t number = 0; number < shards.size(); ++number) {
    shards[number].set_rows(sizes[number]);
    Row* first = nullptr;
    if (number > 0 && indexes[number]->collect({}, {&first, 1}) == 1) starts_.emplace_back(first->key(key_index));
  }
}

size_t KeyRanges::shard_number(Term key) const {
  const auto is_passed = [key](const Parcel& start) { return compare(start.term(), key) <= 0; };
  return static_cast<size_t>(std::ranges::partition_point(starts_, is_passed) - starts_.begin());
}

size_t KeyRanges::shard_at_edge(Term pattern, bool at_end) const {
  const auto is_passed = [=](const Parcel& start) {
    return compare_with_range(start.term(), pattern) < (at_end ? 1 : 0);
  };
  return static_cast<size_t>(std::ranges::partition_point(starts_, is_passed) - starts_.begin());
}

}  // namespace clause::ets
