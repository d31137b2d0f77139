// vm/support/machine_resources.h: how much of the machine the VM may use. Any thread.
#pragma once

#include "vm/support/machine_figures.h"

namespace clause {

size_t available_cpus();  // by affinity and the cgroup's quota
// Asks the system again, and gives whether the number has changed.
bool recount_available_cpus();

// Zero for a little less than the cgroup or the machine has. Set before any process runs.
void set_memory_limit(size_t bytes);
// In bytes. A limit on addresses lowers it.
size_t memory_limit();

}  // namespace clause
