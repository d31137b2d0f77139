// vm/memory/huge_pages.h: decides which mappings get huge pages.
//
// Threads: any.
#pragma once

#include <cstddef>

#include "vm/memory/mappings.h"

namespace clause {

inline constexpr size_t kHugePage = size_t{2} << 20;

// For a mapping that was just made or enlarged. Its first `old_bytes` may hold data; the rest must be untouched.
void choose_page_size(void* start, size_t bytes, size_t old_bytes, MappingUse use);

// Huge pages are quicker, but with many heaps they take memory in leaps. Very large mappings have them regardless.
void use_huge_pages(bool wanted);

}  // namespace clause
