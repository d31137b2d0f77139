// vm/support/pages.h: memory straight from the system. It starts as zeros, and takes no room until it is touched.
//
// Threads: any. Each system has its implementation in a folder of its own.
#pragma once

#include <cstddef>

namespace clause {

size_t page_bytes();

// Null if the system refuses.
void* map_pages(size_t bytes);
void unmap_pages(void* start, size_t bytes);
// Exchanges a mapping for a larger one that has its pages. Null where the system cannot, and then the old one stays.
void* grow_pages(void* start, size_t bytes, size_t new_bytes);
// Gives back the end of a mapping, which from then on has the smaller size.
void trim_pages(void* start, size_t bytes, size_t kept_bytes);
void advise_huge_pages(void* start, size_t bytes, bool wanted);
// Gives whole pages their memory, as writing to them would, while other threads may be using them. Gives false where
// the system cannot, even for no pages.
bool populate_pages(void* start, size_t bytes);

// Windows counts all that is mapped against the machine's memory. Reserved pages count only once they are committed,
// and must not be touched before. Elsewhere, reserving is mapping.
void* reserve_pages(size_t bytes);
bool commit_pages(void* start, size_t bytes);

// For whole pages, which stay readable throughout. They are zeros afterwards; or, if this gives false, as they were.
bool clear_pages(void* start, size_t bytes);
// The same where the contents no longer matter, which every system can do.
void forget_pages(void* start, size_t bytes);

// The lesser of ulimit -v and ulimit -d, in bytes; SIZE_MAX if there is neither.
size_t read_address_limit();

}  // namespace clause
