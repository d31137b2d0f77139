// vm/memory/memory_limit.h: whether there is room for more under --max-memory. docs/limits.md has the rules.
//
// Nothing counts what is held. One who is about to take much asks here, and may be refused (vm/support/refusal.h).
// Slow growth is found by the schedulers, which ask the system how much is in use (vm/observe/runaways.cpp).
// Threads: any, once the limit is set.
#pragma once

#include "vm/support/machine_resources.h"
#include "vm/support/refusal.h"

namespace clause {

// The unit in which growth is watched.
inline size_t memory_step() { return memory_limit() / 32; }
// By how much the limit may be passed for a moment.
inline size_t memory_grace() { return 4 * memory_step(); }

// What is resident or, if addresses are scarcer, as much as leaves the same room.
size_t memory_in_use();
bool has_room_for(size_t bytes);

// For code that has an error to give. One who asks for little is not the one to blame, even when nothing is left.
bool allocation_fits(size_t bytes);

// For any other code that is about to fill a block whose size the program chose. May throw a Refusal.
// `copied` is what the next collection will have to move because of it.
void claim_large_memory(size_t bytes, size_t copied);
inline void claim_memory(size_t bytes, size_t copied = 0) {
  if (bytes >= kLargeAllocationBytes) claim_large_memory(bytes, copied);
}

// Each distinct fun leaves a record that is never freed, so together they may take only a part of the limit. May throw
// a Refusal.
void claim_memory_for_new_fun();

// Under ulimit -v, refuses a large mapping that would leave too few addresses for everything else.
void claim_addresses(size_t bytes);

// A malloc for libraries that can report its failure. Gives null unless the allocation fits.
void* allocate_if_fits(size_t bytes);

// The most that one call may decompress.
size_t decompression_limit();

// Large claims and reductions use up an allowance; when none is left, it is time to look at the memory in use.
void use_allowance(size_t bytes);
bool allowance_is_used_up();
void renew_allowance(size_t bytes);

// For a scheduler between time slices, with the reductions that it has run since the last call.
void watch_memory(int64_t reductions);

// Whether very many processes have taken the VM past the limit, so that no more may be made.
bool processes_fill_memory();

}  // namespace clause
