// vm/ets/key_ranges.h: how an ordered_set with write_concurrency divides its keys among its shards.
//
// All keys lie in the first shard until writers have often had to wait. They are then dealt out evenly, in order, and
// again whenever the waiting has gone on for long enough to pay for it.
// Threads: any. Ranges never change; a table replaces them while every shard is locked for writing.
#pragma once

#include <span>
#include <vector>

#include "vm/ets/shard.h"

namespace clause::ets {

class KeyRanges {
public:
  // Moves the rows of the shards, which are all locked for writing, to where these ranges say.
  KeyRanges(std::span<Shard> shards, size_t key_index);

  size_t count() const { return starts_.size() + 1; }
  size_t shard_number(Term key) const;
  // The shard in which the range of a pattern (key_order.h) begins, or else ends.
  size_t shard_at_edge(Term pattern, bool at_end) const;

private:
  std::vector<Parcel> starts_;  // the least key of each range but the first
};

}  // namespace clause::ets
