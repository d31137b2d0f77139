// vm/support/posix/page_extensions.cpp: growing and clearing mappings, in plain POSIX.
#include <sys/mman.h>

#include "vm/support/pages.h"

namespace clause {

void* grow_pages(void* /*start*/, size_t /*bytes*/, size_t /*new_bytes*/) { return nullptr; }

void advise_huge_pages(void* /*start*/, size_t /*bytes*/, bool /*wanted*/) {}

bool populate_pages(void* /*start*/, size_t /*bytes*/) { return false; }

bool clear_pages(void* start, size_t bytes) {
  constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED;
  return mmap(start, bytes, PROT_READ | PROT_WRITE, kFlags, -1, 0) != MAP_FAILED;
}

}  // namespace clause
