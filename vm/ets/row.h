// vm/ets/row.h: one object of a table, in a single block of memory.
//
// The rows that share a key form a ring, in the order they were inserted. A ring is known by its last row, whose `next`
// is the first, so that appending takes no walk. In a set every ring is one row.
// Threads: as the lock of the shard that holds the row allows.
#pragma once

#include <memory>
#include <new>

#include "vm/memory/parcel.h"

namespace clause::ets {

class Row {
public:
  static Row* create(Term tuple) {
    const StagedTerm staged(tuple, Literals::copy);
    return new (::operator new(sizeof(Row) + PackedObject::words_for(staged) * sizeof(Term))) Row(staged);
  }

  static void destroy_ring(Row* last) {
    Row* row = last->next;
    while (row != last) std::exchange(row, row->next)->destroy();
    last->destroy();
  }

  void destroy() {
    const size_t bytes = words() * sizeof(Term);
    this->~Row();
    ::operator delete(this, bytes);
  }

  // Few rows lie within one line of the cache.
  void prefetch() const {
    constexpr size_t kCacheLine = 64;
    __builtin_prefetch(this);
    __builtin_prefetch(reinterpret_cast<const char*>(this) + kCacheLine);
  }

  Term term() const { return packed_.term(); }
  Term key(size_t key_index) const { return Tuple(term())[key_index]; }
  Term copy_to(Heap& heap) const { return packed_.copy_to(heap); }
  const Handle* handles() const { return packed_.handles(); }
  size_t words() const { return sizeof(Row) / sizeof(Term) + packed_.words(); }

  Row* next = this;

private:
  explicit Row(const StagedTerm& tuple) : packed_(tuple) {}
  PackedObject packed_;  // last, since its words follow it
};

struct RingDeleter {
  void operator()(Row* last) const { Row::destroy_ring(last); }
};
using OwnedRing = std::unique_ptr<Row, RingDeleter>;

// `for (Row* row : Ring(last))` visits the rows from first to last; none if `last` is null.
class Ring {
public:
  struct Iterator {
    Row* row;
    Row* last;
    bool operator==(std::nullptr_t) const { return row == nullptr; }
    Row* operator*() const { return row; }
    void operator++() { row = row == last ? nullptr : row->next; }
  };

  explicit Ring(Row* last) : last_(last) {}
  Iterator begin() const { return {last_ ? last_->next : nullptr, last_}; }
  static std::nullptr_t end() { return nullptr; }

private:
  Row* last_;
};

}  // namespace clause::ets
