// vm/support/machine_resources.h: how much of the machine the VM may use, and how much it does. Any thread.
#pragma once

#include <cstddef>
#include <optional>

namespace clause {

std::optional<size_t> cpu_quota();  // the cgroup's, in whole CPUs

size_t available_cpus();  // by affinity and the cgroup's quota

// Zero for a little less than the cgroup or the machine has. Set before any process runs.
void set_memory_limit(size_t bytes);
// In bytes. A limit on addresses lowers it.
size_t memory_limit();

// In bytes; zero before open_memory_figures(), or if the system does not say.
struct MemoryUse {
  size_t resident;  // without mapped files
  size_t mapped;
};
MemoryUse memory_use();
// Called at the start, since memory and descriptors tend to run out together.
void open_memory_figures();

}  // namespace clause
