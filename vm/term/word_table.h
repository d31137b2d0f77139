// vm/term/word_table.h: a hash table keyed by an immediate term, which takes two words while it is empty.
//
// Threads: one at a time.
#pragma once

#include <memory>
#include <utility>

#include "vm/term/term.h"

namespace clause {

// Entry is movable and has a `Term key`, which is none() in a new one. Entries are probed linearly and move at every
// insert() and erase().
template <class Entry>
class WordTable {
public:
  size_t size() const { return size_; }
  size_t bytes() const { return capacity_ * sizeof(Entry); }

  Entry* find(Term key) const {
    if (size_ == 0) return nullptr;
    Entry& entry = probe(key);
    return entry.key.is_none() ? nullptr : &entry;
  }

  // The key must be absent.
  Entry& insert(Term key) {
    if (size_ >= capacity_ * size_t{3} / 4) resize(capacity_ == 0 ? 2 : capacity_ * 2);
    Entry& entry = probe(key);
    assert(entry.key.is_none());
    entry.key = key;
    ++size_;
    return entry;
  }

  void erase(Entry& entry) {
    const size_t mask = capacity_ - 1;
    auto hole = static_cast<size_t>(&entry - entries_.get());
    for (size_t next = (hole + 1) & mask; !entries_[next].key.is_none(); next = (next + 1) & mask) {
      const bool passed_hole = ((next - home(entries_[next].key)) & mask) >= ((next - hole) & mask);
      if (!passed_hole) continue;
      entries_[hole] = std::move(entries_[next]);
      hole = next;
    }
    entries_[hole] = Entry{};
    --size_;
    if (capacity_ > kNeverShrunk && size_ < capacity_ / 16) resize(capacity_ / 4);
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (size_t index = 0; index < capacity_; ++index) {
      if (!entries_[index].key.is_none()) visit(entries_[index]);
    }
  }

private:
  static constexpr uint32_t kNeverShrunk = 64;

  // Keys are mostly consecutive numbers, which the golden ratio spreads evenly.
  size_t home(Term key) const {
    const uint64_t number = key.is_small() ? key.bits() >> Term::kTagBits : key.identity_number();
    return ((number * 0x9e3779b97f4a7c15) >> 32) * capacity_ >> 32;
  }

  Entry& probe(Term key) const {
    size_t index = home(key);
    while (!entries_[index].key.is_none() && !entries_[index].key.same_word(key)) index = (index + 1) & (capacity_ - 1);
    return entries_[index];
  }

  void resize(uint32_t capacity) {
    const auto old = std::exchange(entries_, std::make_unique<Entry[]>(capacity));
    const uint32_t old_capacity = std::exchange(capacity_, capacity);
    for (size_t index = 0; index < old_capacity; ++index) {
      if (!old[index].key.is_none()) probe(old[index].key) = std::move(old[index]);
    }
  }

  std::unique_ptr<Entry[]> entries_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
};

}  // namespace clause
