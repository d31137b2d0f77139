// vm/crypto/name_table.h: algorithms by the atoms that OTP names them with.
//
// Threads: any.
#pragma once

#include <mutex>
#include <unordered_map>
#include <vector>

#include "vm/crypto/library.h"
#include "vm/data/lists.h"

namespace clause::crypto {

// A row has a `name`, and a method load(), which asks libcrypto for the algorithm at its first use and tells whether
// there is one. Make a table with `new`: the pool's threads outlive main().
template <class Row>
class NameTable {
public:
  explicit NameTable(std::span<const Row> rows) : entries_(rows.size()) {
    for (size_t index = 0; index < rows.size(); ++index) {
      Entry& entry = entries_[index];
      entry.row = rows[index];
      entry.atom = intern(entry.row.name);
      by_atom_[entry.atom.bits()] = &entry;
    }
  }

  // Null for an unknown name. Fails with `notsup` for an algorithm that this libcrypto lacks.
  const Row* find(Term name) {
    const auto found = by_atom_.find(name.bits());
    if (found == by_atom_.end()) return nullptr;
    if (!found->second->is_available()) fail_with("notsup"_atom, "This libcrypto lacks the algorithm");
    return &found->second->row;
  }

  template <class Filter>
  Term available(Heap& heap, Filter is_wanted) {
    ListBuilder names(heap);
    for (Entry& entry : entries_) {
      if (is_wanted(entry.row) && entry.is_available()) names.push(entry.atom);
    }
    return names.finish();
  }
  Term available(Heap& heap) {
    return available(heap, [](const Row& /*row*/) { return true; });
  }

private:
  struct Entry {
    bool is_available() {
      if (!is_loaded.load(std::memory_order_acquire)) {
        std::call_once(loading, [&] { was_found = passed(row.load() ? 1 : 0); });
        is_loaded.store(true, std::memory_order_release);
      }
      return was_found;
    }

    Row row;
    Term atom;
    std::once_flag loading;
    std::atomic<bool> is_loaded = false;  // saves the call that call_once() always makes
    bool was_found = false;
  };

  std::vector<Entry> entries_;
  std::unordered_map<uint64_t, Entry*> by_atom_;
};

}  // namespace clause::crypto
