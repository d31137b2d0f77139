// vm/support/insert_only_index.h: a hash index of things that are never removed, such as atoms and exports.
//
// Threads: find() takes no lock; the user serialises insert(). A table that is outgrown stays allocated, since a reader
// may still be in it; together those take less than the current one.
#pragma once

#include <atomic>
#include <cstdint>

namespace clause {

// A Value is a pointer or an integer; zero is an empty slot. Usable from static initialisers.
template <class Value>
class InsertOnlyIndex {
public:
  template <class Matches>
  Value find(uint64_t hash, Matches matches) const {
    const Table* table = table_.load(std::memory_order_acquire);
    if (table == nullptr) return {};
    for (size_t position = hash;; ++position) {
      const Value value = table->slots[position & table->mask].load(std::memory_order_acquire);
      if (value == Value{} || matches(value)) return value;
    }
  }

  template <class HashOf>
  void insert(Value value, HashOf hash_of) {
    const Table* table = table_.load(std::memory_order_relaxed);
    if (table == nullptr || ++count_ * 2 > table->mask) {
      const size_t size = table == nullptr ? kFirstSize : (table->mask + 1) * 2;
      table = new Table{size - 1, new std::atomic<Value>[size](), table};
      each([&](Value old) { place(*table, old, hash_of(old)); });
      table_.store(table, std::memory_order_release);
    }
    place(*table, value, hash_of(value));
  }

  template <class Visit>
  void each(Visit visit) const {
    const Table* table = table_.load(std::memory_order_acquire);
    for (size_t position = 0; table != nullptr && position <= table->mask; ++position) {
      const Value value = table->slots[position].load(std::memory_order_acquire);
      if (value != Value{}) visit(value);
    }
  }

private:
  static constexpr size_t kFirstSize = 4096;

  struct Table {
    size_t mask;
    std::atomic<Value>* slots;
    const Table* outgrown;
  };

  static void place(const Table& table, Value value, size_t position) {
    while (table.slots[position & table.mask].load(std::memory_order_relaxed) != Value{}) ++position;
    table.slots[position & table.mask].store(value, std::memory_order_release);
  }

  std::atomic<const Table*> table_{nullptr};
  size_t count_ = 0;
};

}  // namespace clause
