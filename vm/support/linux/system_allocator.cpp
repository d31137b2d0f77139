// vm/support/linux/system_allocator.cpp: the GNU C library's malloc.
#include "vm/support/system_allocator.h"

#include <malloc.h>

namespace clause {
namespace {

constexpr int kMegabyte = 1 << 20;

}  // namespace

// By default malloc gives memory back so eagerly that buffers which come and go fault their pages in every time.
void tune_allocator() {
  mallopt(M_MMAP_THRESHOLD, 4 * kMegabyte);
  mallopt(M_TRIM_THRESHOLD, 8 * kMegabyte);
}

void keep_more_freed_memory() { mallopt(M_TRIM_THRESHOLD, 32 * kMegabyte); }

// Each further arena would reserve 64 MB.
void fit_allocator_to(size_t address_limit) {
  constexpr size_t kRoomForArenas = size_t{64} << 30;
  if (address_limit < kRoomForArenas) mallopt(M_ARENA_MAX, 1 + static_cast<int>(address_limit >> 30));
}

void trim_allocator() { malloc_trim(0); }

size_t allocator_spare_bytes() { return mallinfo2().fordblks; }

}  // namespace clause
