// vm/collector/nursery_size.cpp: one rule for a process that computes, and another for a server: one that has waited
// since its last collection.
//
// Threads: see the header.
#include "vm/collector/nursery_size.h"

#include <algorithm>
#include <bit>

#include "vm/context/process_hooks.h"

namespace clause {
namespace {

constexpr size_t kLeastWaitingNursery = 2048;
constexpr size_t kAllWaitingNurseries = size_t{2} << 20;
constexpr size_t kManyProcesses = 256;
constexpr size_t kFixedCost = 32;  // of a collection, as the words that could be moved in that time

// A process may wait for long, so it keeps only its share of a common allowance, or what is small beside its old terms.
size_t largest_waiting_nursery(const Heap& heap) {
  const size_t share = kAllWaitingNurseries / std::max<size_t>(rough_process_count(), 1);
  return std::bit_floor(std::max(std::clamp(share, kLeastWaitingNursery, kCacheNursery),
                                 std::min(heap.old_words() / 2, kLargestNursery)));
}

size_t size_for_server(const Heap& heap, const NurseryUse& use) {
  const size_t size = heap.nursery_size;
  // Among many servers, one that allocates little for each message has too little to gain.
  if (rough_process_count() > kManyProcesses && heap.waits >= 8) return heap.waits > 32 ? size / 2 : size;
  const size_t cost = kFixedCost + use.survived + use.roots / 4;
  if (cost > size / 16) return 4 * size;
  if (cost > size / 64) return 2 * size;
  return cost < size / 512 ? size / 2 : size;
}

size_t size_for_computing(const Heap& heap, const NurseryUse& use) {
  const size_t size = heap.nursery_size;
  if (size < kCacheNursery) return use.allocated >= size / 2 ? std::min(4 * size, kCacheNursery) : size;
  if (use.survived > size / 16) return std::min(2 * size, kLargestNursery);  // gives terms more time to die
  return use.survived < size / 256 ? std::max(size / 2, kCacheNursery) : size;
}

}  // namespace

size_t next_nursery_size(const Context& context, const NurseryUse& use, bool is_about_to_wait) {
  if (collect_at_every_allocation) return 0;
  const Heap& heap = context.heap;
  size_t size = 0;
  if (heap.nursery_size == 0) {
    size = std::min(std::bit_floor(use.survived), kLeastWaitingNursery);
  } else if (heap.waits > 0 || is_about_to_wait) {
    size = std::min(size_for_server(heap, use), largest_waiting_nursery(heap));
  } else {
    size = size_for_computing(heap, use);
  }
  const Context::NurseryBounds bounds = context.nursery_bounds();
  size = std::max({size, kSmallestNursery, bounds.minimum});
  // Allocation must pay for scanning the roots.
  if (size < use.roots) size = std::bit_ceil(use.roots);
  return std::min({size, bounds.maximum, size_t{UINT32_MAX}});
}

bool is_too_large_for_waiting(const Context& context) {
  const size_t size = context.heap.nursery_size;
  return size > kLeastWaitingNursery && size > largest_waiting_nursery(context.heap) &&
         size > context.nursery_bounds().minimum;
}

}  // namespace clause
