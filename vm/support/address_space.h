// vm/support/address_space.h: ranges of addresses that cost no memory until they are touched. Any thread.
#pragma once

#include <cstddef>

namespace clause {

// Zeroed, readable and writable, and kept for the life of the VM. Ends the VM if the system refuses.
void* reserve_address_space(size_t bytes);

// Gives the whole pages within a range back to the system; they read as zero afterwards.
void discard_pages(void* start, size_t bytes);

// Ends the VM with one line on standard error.
[[noreturn]] void out_of_memory(size_t bytes);

// malloc that cannot fail.
void* allocate_bytes(size_t bytes);

}  // namespace clause
