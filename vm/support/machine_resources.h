// vm/support/machine_resources.h: how much of the machine the VM may use, and how much it does. Any thread.
#pragma once

#include <cstddef>
#include <optional>

namespace clause {

std::optional<size_t> cpu_quota();  // the cgroup's, in whole CPUs

size_t available_cpus();    // by affinity and the cgroup's quota
size_t available_memory();  // in bytes: the machine's, or the cgroup's limit
size_t resident_memory();   // in bytes, without mapped files; zero if the system does not say

}  // namespace clause
