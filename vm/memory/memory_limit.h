// vm/memory/memory_limit.h: keeps the VM under a limit by killing the process that runs away. docs/limits.md has the
// rules.
//
// Nothing counts allocations. The schedulers ask the system how much is resident, the more often the less is left.
// Threads: any, once the limit is set.
#pragma once

#include "vm/term/result.h"

namespace clause {

class Context;

// Zero for a little less than the cgroup or the machine has.
void set_memory_limit(size_t bytes);

// For a scheduler between time slices, with the reductions that it has run since the last call.
void watch_memory(int64_t reductions);

// What is smaller than this is paid for in reductions, and so need not be noted or asked for.
inline constexpr size_t kLargeAllocationBytes = size_t{64} << 10;

// Brings the next look forward.
void note_large_allocation(size_t bytes);

// For code that is about to fill one block whose size the program chose.
bool large_allocation_fits(size_t bytes);
inline bool allocation_fits(size_t bytes) { return bytes < kLargeAllocationBytes || large_allocation_fits(bytes); }

// A builtin returns this if the block does not fit.
Result kill_for_allocation(Context& context, size_t bytes);

}  // namespace clause
