// vm/support/linux/system_allocator.cpp: the GNU C library's malloc.
//
// malloc_trim() leaves the free end of every arena but the main one, so a thread would keep the most that it has ever
// used. That end is trimmed only when a large block of the same arena is freed. So one block is kept in each arena, and
// growing and shrinking it frees such a block, whichever thread does that.
// Threads: any; the anchors are under their mutex.
#include "vm/support/system_allocator.h"

#include <malloc.h>

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

namespace clause {
namespace {

constexpr int kMegabyte = 1 << 20;
constexpr size_t kArenaBytes = size_t{64} << 20;  // and their alignment
constexpr size_t kAnchorBytes = 2048;             // too large for a thread's cache, which mixes arenas
constexpr size_t kGrownAnchorBytes = size_t{128} << 10;

constinit std::atomic<int> trim_threshold{8 * kMegabyte};

struct Anchors {
  std::mutex mutex;
  std::map<uintptr_t, void*> by_arena;
};

// Never destroyed, since other threads are still running when the VM exits.
Anchors& anchors() {
  static auto* const instance = new Anchors;
  return *instance;
}

[[gnu::noinline]] void anchor_own_arena() {
  void* const anchor = malloc(kAnchorBytes);
  if (anchor == nullptr) return;
  const std::lock_guard lock(anchors().mutex);
  if (!anchors().by_arena.try_emplace(reinterpret_cast<uintptr_t>(anchor) / kArenaBytes, anchor).second) free(anchor);
}

void resize(void*& anchor, size_t bytes) {
  if (void* const resized = realloc(anchor, bytes)) anchor = resized;
}

}  // namespace

// By default malloc gives memory back so eagerly that buffers which come and go fault their pages in every time.
void tune_allocator() {
  mallopt(M_MMAP_THRESHOLD, 4 * kMegabyte);
  mallopt(M_TRIM_THRESHOLD, trim_threshold);
}

void keep_more_freed_memory() { mallopt(M_TRIM_THRESHOLD, trim_threshold = 32 * kMegabyte); }

// Each further arena would reserve its addresses.
void fit_allocator_to(size_t address_limit) {
  constexpr size_t kRoomForArenas = size_t{64} << 30;
  if (address_limit < kRoomForArenas) mallopt(M_ARENA_MAX, 1 + static_cast<int>(address_limit >> 30));
}

void* allocate_trimmable(size_t bytes) {
  static constinit thread_local bool has_anchor = false;
  if (!std::exchange(has_anchor, true)) anchor_own_arena();
  return malloc(bytes);
}

void trim_allocator() {
  const std::lock_guard lock(anchors().mutex);
  mallopt(M_TRIM_THRESHOLD, 0);
  for (auto& [arena, anchor] : anchors().by_arena) {
    resize(anchor, kGrownAnchorBytes);
    resize(anchor, kAnchorBytes);
  }
  mallopt(M_TRIM_THRESHOLD, trim_threshold);
  malloc_trim(0);
}

size_t allocator_spare_bytes() { return mallinfo2().fordblks; }

}  // namespace clause
