// vm/support/address_space.cpp: reserves addresses, and ends the VM in words when there is no memory.
#include "vm/support/address_space.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "vm/support/refusal.h"

namespace clause {

constexpr rlim_t kRoomForArenas = rlim_t{64} << 30;

void* reserve_address_space(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) out_of_memory(bytes);
  return start;
}

size_t address_limit() {
  static const size_t limit = [] {
    rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
    rlimit data = addresses;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t least = std::min(addresses.rlim_cur, data.rlim_cur);
    // Each further arena of malloc would reserve 64 MB.
    if (least < kRoomForArenas) mallopt(M_ARENA_MAX, 1 + static_cast<int>(least >> 30));
    return least;
  }();
  return limit;
}

size_t affordable_count(size_t wanted, size_t element_bytes, size_t percent) {
  return std::min(wanted, address_limit() / 100 * percent / element_bytes);
}

bool discard_pages(void* start, size_t bytes) {
  const auto page = static_cast<uintptr_t>(getpagesize());
  const uintptr_t first = (reinterpret_cast<uintptr_t>(start) + page - 1) & ~(page - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(start) + bytes) & ~(page - 1);
  return first >= end || madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED) == 0;
}

void out_of_memory(size_t bytes) {
  if (bytes >= kLargeAllocationBytes && RefusalScope::allows_refusals()) throw Refusal::of_memory(bytes);
  std::fprintf(stderr, "clause-vm: cannot allocate %zu bytes of memory\n", bytes);
  _exit(1);
}

void* allocate_bytes(size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) out_of_memory(bytes);
  return memory;
}

}  // namespace clause
