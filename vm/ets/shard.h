// vm/ets/shard.h: the rows of a table that share one lock.
//
// Threads: the holders of `lock`, except that any thread may read the counts.
#pragma once

#include "vm/ets/index.h"
#include "vm/ets/shard_lock.h"

namespace clause::ets {

enum class TableType : uint8_t { set, ordered_set, bag, duplicate_bag };

class alignas(64) Shard {
public:
  // The key's ring, or null.
  Row* find(Key key) const {
    Row** place = index->find(key);
    return place ? *place : nullptr;
  }

  // Returns the row that is left over, if any: the one that was replaced, or a bag's duplicate.
  OwnedRing insert(TableType type, Key key, OwnedRing row);
  OwnedRing take(Key key);
  // Puts in place of each of the key's rows, in order, a successor: itself, a new row, or null for nothing.
  void rewrite(Key key, std::span<Row* const> successors);
  // Returns the index that held the rows.
  std::unique_ptr<Index> clear(std::unique_ptr<Index> empty);

  size_t rows() const { return rows_.load(std::memory_order_acquire); }
  // Rows may move between shards without their words, so only the sum over a table means anything.
  size_t row_words() const { return row_words_.load(std::memory_order_relaxed); }
  void set_rows(size_t rows) { rows_.store(rows, std::memory_order_relaxed); }

  ShardLock lock;
  std::unique_ptr<Index> index;  // null once the table is deleted
  size_t waits = 0;              // of writers, since an ordered_set's keys were last dealt out

private:
  void count(const Row& row, int sign);
  void count_replacement(const Row& old, const Row& successor);

  std::atomic<size_t> rows_{0};
  std::atomic<size_t> row_words_{0};
};

}  // namespace clause::ets
