// vm/support/windows/pages.cpp: VirtualAlloc.
#include "vm/support/pages.h"

#include <windows.h>

#include <cstdint>

namespace clause {

size_t page_bytes() { return 4096; }

void* map_pages(size_t bytes) { return VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE); }

void unmap_pages(void* start, size_t /*bytes*/) { VirtualFree(start, 0, MEM_RELEASE); }

void* grow_pages(void* /*start*/, size_t /*bytes*/, size_t /*new_bytes*/) { return nullptr; }

// The addresses go with the rest.
void trim_pages(void* start, size_t bytes, size_t kept_bytes) {
  VirtualFree(static_cast<char*>(start) + kept_bytes, bytes - kept_bytes, MEM_DECOMMIT);
}

// Large pages take a privilege, and can never be paged out.
void advise_huge_pages(void* /*start*/, size_t /*bytes*/, bool /*wanted*/) {}

bool populate_pages(void* /*start*/, size_t /*bytes*/) { return false; }

void* reserve_pages(size_t bytes) { return VirtualAlloc(nullptr, bytes, MEM_RESERVE, PAGE_READWRITE); }

bool commit_pages(void* start, size_t bytes) {
  return VirtualAlloc(start, bytes, MEM_COMMIT, PAGE_READWRITE) != nullptr;
}

// They could be made zeros only by being unreadable for a moment.
bool clear_pages(void* /*start*/, size_t /*bytes*/) { return false; }

void forget_pages(void* start, size_t bytes) { VirtualAlloc(start, bytes, MEM_RESET, PAGE_READWRITE); }

size_t read_address_limit() { return SIZE_MAX; }

}  // namespace clause
