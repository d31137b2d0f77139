// vm/support/linux/page_extensions.cpp: growing and clearing mappings, and huge pages.
#include <sys/mman.h>

#include "vm/support/pages.h"

namespace clause {

// ThreadSanitizer does not see mremap(), so it would take the next owner of the old addresses for a racing thread.
#ifdef __SANITIZE_THREAD__
constexpr bool kMayRemap = false;
#else
constexpr bool kMayRemap = true;
#endif

void* grow_pages(void* start, size_t bytes, size_t new_bytes) {
  void* moved = kMayRemap ? mremap(start, bytes, new_bytes, MREMAP_MAYMOVE) : MAP_FAILED;
  return moved != MAP_FAILED ? moved : nullptr;
}

void advise_huge_pages(void* start, size_t bytes, bool wanted) {
  madvise(start, bytes, wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

bool populate_pages(void* start, size_t bytes) {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, of Linux 5.14
  return madvise(start, bytes, kPopulateWrite) == 0;
}

bool clear_pages(void* start, size_t bytes) { return madvise(start, bytes, MADV_DONTNEED) == 0; }

}  // namespace clause
