// vm/memory/refusable.h: containers for a builtin's working data, whose size the program chooses.
//
// Growing one may throw a Refusal, which ends the process (vm/support/refusal.h). So each must be a local variable, or
// belong to that process alone.
// Threads: as for the standard containers.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "vm/memory/memory_limit.h"
#include "vm/support/address_space.h"

namespace clause {

template <class Item>
struct RefusableAllocator {
  using value_type = Item;

  RefusableAllocator() = default;
  template <class Other>
  explicit RefusableAllocator(const RefusableAllocator<Other>& /*other*/) {}

  Item* allocate(size_t count) {
    claim_memory(count * sizeof(Item));
    return static_cast<Item*>(allocate_bytes(count * sizeof(Item)));
  }
  void deallocate(Item* items, size_t /*count*/) { std::free(items); }
  bool operator==(const RefusableAllocator&) const = default;
};

template <class Item>
using RefusableVector = std::vector<Item, RefusableAllocator<Item>>;

// For a plain string that is about to get that many more bytes.
inline void reserve_or_refuse(std::string& text, size_t more) {
  if (more <= text.capacity() - text.size()) return;
  const size_t capacity = std::max(text.size() + more, 2 * text.capacity());
  claim_memory(capacity);
  text.reserve(capacity);
}

}  // namespace clause
