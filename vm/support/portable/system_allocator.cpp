// vm/support/portable/system_allocator.cpp: for a malloc that gives freed memory back by itself.
#include "vm/support/system_allocator.h"

#include <cstdlib>

namespace clause {

void tune_allocator() {}
void keep_more_freed_memory() {}
void fit_allocator_to(size_t /*address_limit*/) {}
void* allocate_trimmable(size_t bytes) { return std::malloc(bytes); }
void trim_allocator() {}
size_t allocator_spare_bytes() { return 0; }

}  // namespace clause
