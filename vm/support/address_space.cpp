#include "vm/support/address_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

namespace clause {

void* reserve_address_space(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) out_of_memory(bytes);
  return start;
}

void discard_pages(void* start, size_t bytes) {
  const auto page = static_cast<uintptr_t>(getpagesize());
  const uintptr_t first = (reinterpret_cast<uintptr_t>(start) + page - 1) & ~(page - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(start) + bytes) & ~(page - 1);
  if (first < end) madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
}

void out_of_memory(size_t bytes) {
  std::fprintf(stderr, "clause-vm: cannot allocate %zu bytes of memory\n", bytes);
  _exit(1);
}

void* allocate_bytes(size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) out_of_memory(bytes);
  return memory;
}

}  // namespace clause
