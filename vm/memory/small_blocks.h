// vm/memory/small_blocks.h: the memory of signals, and of the heaps and stacks of small processes. These come and go in
// bursts far longer than malloc's own cache, so each scheduler keeps some that it has freed.
//
// Threads: any. A block may be freed by another thread than its maker.
#pragma once

#include <cstdlib>
#include <utility>

#include "vm/support/address_space.h"

namespace clause {

class SmallBlocks {
public:
  static constexpr size_t kMostBytes = 2304;

  // For threads that last as long as the VM; any other would leak what it kept.
  static void keep_on_this_thread() {
#ifndef __SANITIZE_ADDRESS__  // which needs to see every free
    spare_.room = size_t{1} << 20;
#endif
  }

  static void* allocate(size_t bytes) {
    if (bytes > kMostBytes) return allocate_bytes(bytes);
    const size_t size_class = class_of(bytes);
    Link*& first = spare_.first[size_class];
    if (first == nullptr) return allocate_bytes(size_class * kStep + kSlack);
    spare_.room += size_class * kStep;
    return std::exchange(first, first->next);
  }

  // With the size that was asked for.
  static void free(void* block, size_t bytes) {
    const size_t size_class = class_of(bytes);
    if (bytes > kMostBytes || spare_.room <= size_class * kStep) return std::free(block);
    spare_.room -= size_class * kStep;
    auto* link = static_cast<Link*>(block);
    link->next = std::exchange(spare_.first[size_class], link);
  }

private:
  static size_t class_of(size_t bytes) { return (bytes + kStep - 1 - kSlack) / kStep; }

  static constexpr size_t kStep = 16;
  static constexpr size_t kSlack = 8;  // that malloc gives with a multiple of the step, at no cost

  struct Link {
    Link* next;
  };
  struct Spare {
    Link* first[kMostBytes / kStep + 1];
    size_t room;
  };
  static inline constinit thread_local Spare spare_{};
};

}  // namespace clause
