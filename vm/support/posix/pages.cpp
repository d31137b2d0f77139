// vm/support/posix/pages.cpp: anonymous mappings. page_extensions.cpp has what Linux does better.
#include "vm/support/pages.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace clause {

size_t page_bytes() { return static_cast<size_t>(getpagesize()); }

void* map_pages(size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start != MAP_FAILED ? start : nullptr;
}

void unmap_pages(void* start, size_t bytes) { munmap(start, bytes); }

void trim_pages(void* start, size_t bytes, size_t kept_bytes) {
  munmap(static_cast<char*>(start) + kept_bytes, bytes - kept_bytes);
}

void* reserve_pages(size_t bytes) { return map_pages(bytes); }

bool commit_pages(void* /*start*/, size_t /*bytes*/) { return true; }

void forget_pages(void* start, size_t bytes) { clear_pages(start, bytes); }

size_t read_address_limit() {
  rlimit addresses{RLIM_INFINITY, RLIM_INFINITY};
  rlimit data = addresses;
  getrlimit(RLIMIT_AS, &addresses);
  getrlimit(RLIMIT_DATA, &data);
  const rlim_t least = std::min(addresses.rlim_cur, data.rlim_cur);
  return least == RLIM_INFINITY ? SIZE_MAX : least;
}

}  // namespace clause
