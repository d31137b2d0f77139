// vm/memory/small_blocks.h: a cache in front of malloc, for signals, small heaps, binaries and whatever `new` makes.
// These come and go in bursts far longer than malloc's own cache, and are often freed by another thread than their
// maker. Each block is one of malloc's, so std::free() may take it too.
//
// Threads: any. Each scheduler has free blocks of its own, and trades whole batches of them with a common depot.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "vm/support/address_space.h"
#include "vm/support/system_allocator.h"

namespace clause {

class SmallBlocks {
public:
  static constexpr size_t kMostBytes = 4424;

  // For threads that last as long as the VM; any other would leak what it kept.
  static void keep_on_this_thread();
  // Frees the blocks in the depot.
  static void release_spare();

  static void* allocate(size_t bytes) {
    void* const block = try_allocate(bytes);
    if (block == nullptr) [[unlikely]] {
      out_of_memory(bytes);
    }
    return block;
  }

  // Gives null if there is no memory.
  static void* try_allocate(size_t bytes) {
    if (bytes > kMostBytes) return allocate_trimmable(bytes);
    const size_t size_class = class_of(bytes);
    Bin& bin = bins_[size_class];
    Link* const block = bin.first;
    if (block == nullptr) [[unlikely]] {
      return refill_and_allocate(size_class);
    }
    bin.first = block->next;
    __builtin_prefetch(bin.first, /*for writing*/ 1);  // a batch from the depot lies anywhere, and is in no cache
    ++bin.room;
    return block;
  }

  // With the size that was asked for.
  static void free(void* block, size_t bytes) {
    if (bytes > kMostBytes) return std::free(block);
    const size_t size_class = class_of(bytes);
    Bin& bin = bins_[size_class];
    if (bin.room == 0) [[unlikely]] {
      return make_room_and_free(block, size_class);
    }
    --bin.room;
    bin.first = new (block) Link{bin.first};
  }

private:
  friend class Depot;

  // Sizes go up in fine steps, and then in coarse ones.
  static constexpr size_t kFineStep = 16, kCoarseStep = 64, kFineClasses = 32;
  static constexpr size_t kSlack = 8;  // that malloc gives with a multiple of the step, at no cost
  static constexpr size_t kMostFineBytes = kFineClasses * kFineStep + kSlack;
  static constexpr size_t kClasses = kFineClasses + 1 + (kMostBytes - kMostFineBytes) / kCoarseStep;
  static_assert((kMostBytes - kMostFineBytes) % kCoarseStep == 0);

  static size_t class_of(size_t bytes) {
    if (bytes <= kMostFineBytes) return (bytes + kFineStep - 1 - kSlack) / kFineStep;
    return kFineClasses + (bytes - kMostFineBytes + kCoarseStep - 1) / kCoarseStep;
  }
  static size_t bytes_of(size_t size_class) {
    if (size_class <= kFineClasses) return size_class * kFineStep + kSlack;
    return kMostFineBytes + (size_class - kFineClasses) * kCoarseStep;
  }

  struct Link {
    Link* next;
  };
  struct Bin {
    Link* first;
    size_t room;  // for more blocks, before these are a full batch
  };

  static size_t blocks_in_batch(size_t size_class);
  static void* refill_and_allocate(size_t size_class);
  static void make_room_and_free(void* block, size_t size_class);

  static inline constinit thread_local Bin bins_[kClasses]{};
  static inline constinit thread_local Link* full_batches_[kClasses]{};
  static inline constinit thread_local bool keeps_ = false;
};

}  // namespace clause
