// vm/support/address_space.h: ranges of addresses that cost no memory until they are touched. Any thread.
#pragma once

#include <cstddef>

namespace clause {

// Zeroed, readable and writable, and kept for the life of the VM. Ends the VM if the system refuses.
void* reserve_address_space(size_t bytes);

// How many elements a table may reserve: as many as wanted, unless the address space is limited (ulimit -v) and they
// would take more than that percentage of it.
size_t affordable_count(size_t wanted, size_t element_bytes, size_t percent);

// Gives the whole pages within a range back to the system; they read as zero afterwards.
void discard_pages(void* start, size_t bytes);

// Ends the VM with one line on standard error.
[[noreturn]] void out_of_memory(size_t bytes);

// malloc that cannot fail.
void* allocate_bytes(size_t bytes);

}  // namespace clause
