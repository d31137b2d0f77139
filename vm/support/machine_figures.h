// vm/support/machine_figures.h: what the system says of the machine, and of the VM's use of it.
//
// Threads: any. Each system has its implementation in a folder of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clause {

// As os:type/0 has them, and as the end of a triple such as x86_64-pc-linux-gnu.
struct SystemName {
  std::string_view family;
  std::string_view name;
  std::string_view platform;
};
extern const SystemName kSystemName;

std::string system_release();
std::string machine_name();  // such as x86_64

size_t configured_cpus();
size_t online_cpus();
size_t allowed_cpus();              // by affinity
std::optional<size_t> cpu_quota();  // the cgroup's, in whole CPUs

size_t allowed_memory();  // the machine's or the cgroup's, in bytes

uint64_t cpu_milliseconds();

// In bytes; zero before open_memory_figures(), or if the system does not say.
struct MemoryUse {
  size_t resident;  // without mapped files
  size_t mapped;
};
MemoryUse memory_use();
// Called at the start, since memory and descriptors tend to run out together.
void open_memory_figures();
size_t peak_resident_bytes();

}  // namespace clause
