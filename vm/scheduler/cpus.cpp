// vm/scheduler/cpus.cpp: how many CPUs the VM may keep busy.
//
// Threads: any.
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "vm/scheduler/system.h"

namespace clause {
namespace {

constexpr size_t kUnlimited = SIZE_MAX;

// The start of a file, or nothing if it cannot be read.
std::string read_small_file(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::array<char, 4096> buffer;
  const size_t size = std::fread(buffer.data(), 1, buffer.size(), file);
  std::fclose(file);
  return {buffer.data(), size};
}

// The text is "QUOTA PERIOD", where a quota of "max" or -1 means that there is none.
size_t cpus_of_quota(const std::string& text) {
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<size_t>((quota + period - 1) / period) : kUnlimited;
}

size_t cgroup_cpus() {
  const std::string root = "/sys/fs/cgroup";
  const std::string groups = read_small_file("/proc/self/cgroup");
  if (!groups.starts_with("0::")) {
    // The first version of cgroups, as a container sees it.
    return cpus_of_quota(read_small_file(root + "/cpu/cpu.cfs_quota_us") +
                         read_small_file(root + "/cpu/cpu.cfs_period_us"));
  }
  // Any of the enclosing groups may set the tightest quota.
  std::string group = groups.substr(3, groups.find('\n') - 3);
  if (group == "/") group.clear();
  size_t cpus = kUnlimited;
  for (;; group.resize(group.rfind('/'))) {
    cpus = std::min(cpus, cpus_of_quota(read_small_file(root + group + "/cpu.max")));
    if (!group.starts_with('/')) return cpus;
  }
}

size_t affinity_cpus() {
  cpu_set_t allowed;
  const long count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<size_t>(std::max(count, 1L));
}

}  // namespace

size_t available_cpus() {
  static const size_t cpus = std::min(affinity_cpus(), cgroup_cpus());
  return cpus;
}

}  // namespace clause
