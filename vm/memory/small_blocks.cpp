// vm/memory/small_blocks.cpp: the depot, through which batches of free blocks pass from one scheduler to another.
//
// Threads: any. Each size has its own lock, under which nothing else is locked or allocated.
#include "vm/memory/small_blocks.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "vm/support/spin_lock.h"

namespace clause {
namespace {

constexpr size_t kBatchBytes = size_t{16} << 10;
constexpr size_t kMostBlocksInBatch = 128;
constexpr size_t kMostBatchesInDepot = 512;

}  // namespace

class Depot {
public:
  using Link = SmallBlocks::Link;

  static void put(size_t size_class, Link* batch) {
    // A block of the smallest size has no room for a second link.
    if (size_class == 0 || batches_.load(std::memory_order_relaxed) >= kMostBatchesInDepot) return free_all(batch);
    batches_.fetch_add(1, std::memory_order_relaxed);
    Pile& pile = piles_[size_class];
    const std::lock_guard lock(pile.lock);
    batch[1].next = pile.top.load(std::memory_order_relaxed);
    pile.top.store(batch, std::memory_order_relaxed);
  }

  // Gives null if there is none.
  static Link* take(size_t size_class) {
    Pile& pile = piles_[size_class];
    if (pile.top.load(std::memory_order_relaxed) == nullptr) return nullptr;
    const std::lock_guard lock(pile.lock);
    Link* const batch = pile.top.load(std::memory_order_relaxed);
    if (batch == nullptr) return nullptr;
    pile.top.store(batch[1].next, std::memory_order_relaxed);
    batches_.fetch_sub(1, std::memory_order_relaxed);
    return batch;
  }

  static void free_all(Link* block) {
    while (block != nullptr) std::free(std::exchange(block, block->next));
  }

private:
  // The second word of a batch's first block leads to the next batch.
  struct alignas(64) Pile {
    SpinLock lock;
    std::atomic<Link*> top;
  };

  static inline constinit std::array<Pile, SmallBlocks::kClasses> piles_{};
  alignas(64) static inline constinit std::atomic<size_t> batches_{0};
};

void SmallBlocks::keep_on_this_thread() {
#ifndef __SANITIZE_ADDRESS__  // which needs to see every free
  keeps_ = true;
#endif
}

void SmallBlocks::release_spare() {
  for (size_t size_class = 0; size_class < kClasses; ++size_class) {
    for (size_t left = kMostBatchesInDepot; left > 0; --left) {
      Link* const batch = Depot::take(size_class);
      if (batch == nullptr) break;
      Depot::free_all(batch);
    }
  }
}

size_t SmallBlocks::blocks_in_batch(size_t size_class) {
  return std::min(kBatchBytes / bytes_of(size_class), kMostBlocksInBatch);
}

void* SmallBlocks::refill_and_allocate(size_t size_class) {
  Link* batch = std::exchange(full_batches_[size_class], nullptr);
  if (batch == nullptr && keeps_) batch = Depot::take(size_class);
  if (batch == nullptr) return std::malloc(bytes_of(size_class));
  bins_[size_class] = {.first = batch->next, .room = 1};
  return batch;
}

void SmallBlocks::make_room_and_free(void* block, size_t size_class) {
  if (!keeps_) return std::free(block);
  Bin& bin = bins_[size_class];
  if (bin.first != nullptr) {
    if (Link* const older = std::exchange(full_batches_[size_class], bin.first)) Depot::put(size_class, older);
  }
  bin = {.first = new (block) Link{nullptr}, .room = blocks_in_batch(size_class) - 1};
}

}  // namespace clause
