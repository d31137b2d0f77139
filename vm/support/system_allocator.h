// vm/support/system_allocator.h: what can be asked of malloc, where the system's has a way to ask.
//
// Threads: any.
#pragma once

#include <cstddef>

namespace clause {

// Called once, at the start.
void tune_allocator();
// For a VM that takes in streams of long binaries, which a collection frees many at a time.
void keep_more_freed_memory();
// For a VM whose addresses are limited to this many bytes.
void fit_allocator_to(size_t address_limit);

// malloc(), which also lets trim_allocator() reach all that this thread has taken from the system.
void* allocate_trimmable(size_t bytes);
// Gives what is free back to the system.
void trim_allocator();
// Addresses that it has freed but keeps.
size_t allocator_spare_bytes();

}  // namespace clause
