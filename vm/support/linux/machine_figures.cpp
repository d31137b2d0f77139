// vm/support/linux/machine_figures.cpp: reads Linux's figures, and the limits of both versions of cgroups.
//
// Threads: any.
#include "vm/support/machine_figures.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "ports/affinity.h"

namespace clause {
namespace {

constexpr size_t kUnlimited = SIZE_MAX;
constexpr const char* kCgroupRoot = "/sys/fs/cgroup";

int statm = -1;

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

size_t bytes_of_limit(const std::string& text) {
  const size_t bytes = std::strtoull(text.c_str(), nullptr, 10);
  return bytes > 0 ? bytes : kUnlimited;
}

// Any of the enclosing groups may set the tightest limit. `line` starts at the group's path.
size_t tightest_limit(const std::string& root, const std::string& line, const char* file,
                      size_t (*parse)(const std::string&)) {
  std::string group = line.substr(0, line.find('\n'));
  if (group == "/") group.clear();
  size_t limit = kUnlimited;
  for (;; group.resize(group.rfind('/'))) {
    limit = std::min(limit, parse(read_small_file(root + group + file)));
    if (!group.starts_with('/')) return limit;
  }
}

size_t cgroup_cpus() {
  const std::string root = kCgroupRoot;
  const std::string groups = read_small_file("/proc/self/cgroup");
  if (groups.starts_with("0::")) return tightest_limit(root, groups.substr(3), "/cpu.max", cpus_of_quota);
  // The first version of cgroups, as a container sees it.
  return cpus_of_quota(read_small_file(root + "/cpu/cpu.cfs_quota_us") +
                       read_small_file(root + "/cpu/cpu.cfs_period_us"));
}

size_t cgroup_memory() {
  const std::string root = kCgroupRoot;
  const std::string groups = read_small_file("/proc/self/cgroup");
  if (groups.starts_with("0::")) return tightest_limit(root, groups.substr(3), "/memory.max", bytes_of_limit);
  constexpr std::string_view kController = ":memory:";
  const size_t found = groups.find(kController);
  if (found == std::string::npos) return kUnlimited;
  return tightest_limit(root + "/memory", groups.substr(found + kController.size()), "/memory.limit_in_bytes",
                        bytes_of_limit);
}

}  // namespace

const SystemName kSystemName{"unix", "linux", "pc-linux-gnu"};

std::optional<size_t> cpu_quota() {
  const size_t cpus = cgroup_cpus();
  return cpus != kUnlimited ? std::optional(cpus) : std::nullopt;
}

size_t allowed_memory() {
  return std::min(static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(getpagesize()), cgroup_memory());
}

size_t allowed_cpus() {
  const size_t count = ports::allowed_processors().size();
  return count != 0 ? count : online_cpus();
}

void open_memory_figures() { statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC); }

MemoryUse memory_use() {
  std::array<char, 128> text{};
  if (pread(statm, text.data(), text.size() - 1, 0) <= 0) return {};
  // The fields count pages: all, resident, and those of the resident that files back.
  char* rest = text.data();
  std::array<size_t, 3> pages{};
  for (size_t& field : pages) field = std::strtoull(rest, &rest, 10);
  const auto page_bytes = static_cast<size_t>(getpagesize());
  return {(pages[1] - pages[2]) * page_bytes, pages[0] * page_bytes};
}

size_t peak_resident_bytes() {
  rusage figures{};
  getrusage(RUSAGE_SELF, &figures);
  return static_cast<size_t>(figures.ru_maxrss) * 1024;
}

}  // namespace clause
