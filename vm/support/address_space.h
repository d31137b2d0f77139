// vm/support/address_space.h: ranges of addresses that cost no memory until they are touched. Any thread.
#pragma once

#include <cstddef>

namespace clause {

// Zeroed, readable and writable, and kept for the life of the VM. See out_of_memory() if the system refuses.
void* reserve_address_space(size_t bytes);

// The lesser of ulimit -v and ulimit -d, in bytes; SIZE_MAX if there is neither.
size_t address_limit();

// How many elements a table may reserve: as many as wanted, unless the address space is limited and they would take
// more than that percentage of it.
size_t affordable_count(size_t wanted, size_t element_bytes, size_t percent);

// Gives the whole pages within a range back to the system; they read as zero afterwards, unless this gives false.
bool discard_pages(void* start, size_t bytes);

// Throws a Refusal if that is allowed. Otherwise ends the VM, with one line on standard error.
[[noreturn]] void out_of_memory(size_t bytes);

// malloc that never gives null.
void* allocate_bytes(size_t bytes);

}  // namespace clause
