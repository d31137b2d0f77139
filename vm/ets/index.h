// vm/ets/index.h: what finds a table's rings of rows by key: a hash index or an ordered one.
//
// Both keep their keys in an order that no insertion, deletion or resizing disturbs. A traversal therefore needs no
// state but the last key that it saw, and meets each key that stays in the table exactly once.
// Threads: any number of readers, or one writer.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "vm/data/hash.h"
#include "vm/ets/row.h"

namespace clause::ets {

// A code's leading bits choose the key's shard. A hash index orders keys by their codes first, so that most steps of a
// search look at no term; an ordered one ignores them.
struct Key {
  Term term;
  uint64_t code;
};

// The low bit is cleared to leave the greatest code free for empty slots.
inline Key hashed_key(Term term) { return {term, hash_term(term) & ~uint64_t{1}}; }

// Where a traversal begins, and which way it goes. A hash index only goes forwards.
struct Start {
  enum class At : uint8_t {
    edge,
    after_key,
    code,     // in a hash index: the first key whose code is at least the key's
    pattern,  // in an ordered index: the first key that the pattern in `key.term` might match
    rank,     // in an ordered index: after as many keys as `key.code` says
  };
  At at = At::edge;
  Key key{};
  bool reverse = false;
  uint64_t last_code = UINT64_MAX;  // in a hash index: where to stop
};

// Owns the rings in it.
class Index {
public:
  virtual ~Index() = default;

  // Where the key's ring is kept, until the next claim() or erase(); null if the key is absent.
  virtual Row** find(Key key) = 0;
  // The same, but a missing key is added. Its place then holds null, and must get a ring before any other call.
  virtual Row*& claim(Key key) = 0;
  // A hint that the key will soon be claimed.
  virtual void prefetch(Key /*key*/) const {}
  // Gives the key's ring to the caller; null if the key is absent.
  virtual Row* erase(Key key) = 0;
  // Fills `rings` and returns how many there were; fewer than would fit means that there are no more.
  virtual size_t collect(const Start& start, std::span<Row*> rings) const = 0;
  // The memory of the index itself.
  virtual size_t words() const = 0;
};

// Every code that a hash index is given has the same first `shared_bits` bits.
std::unique_ptr<Index> make_hash_index(size_t key_index, int shared_bits);
std::unique_ptr<Index> make_ordered_index(size_t key_index);

// Takes ordered indexes whose keys follow one another, and gives each about as many, still in order. Those that get
// none come last. Gives the number of keys in each.
std::vector<size_t> deal_evenly(std::span<Index* const> indexes);

}  // namespace clause::ets
