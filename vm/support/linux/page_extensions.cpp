// vm/support/linux/page_extensions.cpp: growing and clearing mappings, and huge pages.
#include <sys/mman.h>

#include "vm/support/pages.h"

namespace clause {

void* grow_pages(void* start, size_t bytes, size_t new_bytes) {
  void* moved = mremap(start, bytes, new_bytes, MREMAP_MAYMOVE);
  if (moved != MAP_FAILED) return moved;
  unmap_pages(start, bytes);
  return nullptr;
}

void advise_huge_pages(void* start, size_t bytes, bool wanted) {
  madvise(start, bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

bool clear_pages(void* start, size_t bytes) { return madvise(start, bytes, MADV_DONTNEED) == 0; }

}  // namespace clause
