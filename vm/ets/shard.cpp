// vm/ets/shard.cpp: adding, replacing and removing the rows of a shard.
//
// Threads: the one that holds the shard's lock for writing.
#include "vm/ets/shard.h"

#include "vm/data/compare.h"

namespace clause::ets {
namespace {

void append(Row*& last, Row* row) {
  row->next = last ? std::exchange(last->next, row) : row;
  last = row;
}

}  // namespace

// There is one writer, so a plain load and store will do.
inline void Shard::count(const Row& row, int sign) {
  rows_.store(rows() + sign, std::memory_order_relaxed);
  row_words_.store(row_words() + sign * row.words(), std::memory_order_relaxed);
}

// The number of rows must not dip meanwhile, since it is read without the lock.
inline void Shard::count_replacement(const Row& old, const Row& successor) {
  row_words_.store(row_words() + successor.words() - old.words(), std::memory_order_relaxed);
}

OwnedRing Shard::insert(TableType type, Key key, OwnedRing row) {
  Row*& ring = index->claim(key);
  OwnedRing replaced;
  if (type == TableType::bag) {
    for (const Row* other : Ring(ring)) {
      if (same(other->term(), row->term())) return row;
    }
  } else if (ring && type != TableType::duplicate_bag) {
    replaced.reset(std::exchange(ring, nullptr));
  }
  replaced ? count_replacement(*replaced, *row) : count(*row, 1);
  append(ring, row.release());
  return replaced;
}

OwnedRing Shard::take(Key key) {
  OwnedRing ring(index->erase(key));
  for (const Row* row : Ring(ring.get())) count(*row, -1);
  return ring;
}

void Shard::rewrite(Key key, std::span<Row* const> successors) {
  Row** place = index->find(key);
  Row* kept = nullptr;
  Row* dropped = nullptr;  // freed last, since the key may lie in one of them
  Row* next = (*place)->next;
  for (Row* successor : successors) {
    Row* row = std::exchange(next, next->next);
    if (successor != row) {
      successor != nullptr ? count_replacement(*row, *successor) : count(*row, -1);
      append(dropped, row);
    }
    if (successor) append(kept, successor);
  }
  if (kept) {
    *place = kept;
  } else {
    index->erase(key);
  }
  if (dropped) Row::destroy_ring(dropped);
}

std::unique_ptr<Index> Shard::clear(std::unique_ptr<Index> empty) {
  rows_.store(0, std::memory_order_release);  // whoever sees this also sees if the table was deleted
  row_words_.store(0, std::memory_order_relaxed);
  return std::exchange(index, std::move(empty));
}

}  // namespace clause::ets
