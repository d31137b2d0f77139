// vm/support/windows/machine_figures.cpp: the figures that Windows gives, with the limits of the VM's job.
#include "vm/support/machine_figures.h"

#include <windows.h>
// This needs the first.
#include <psapi.h>

#include <algorithm>
#include <bit>

namespace clause {
namespace {

PROCESS_MEMORY_COUNTERS memory_counters() {
  PROCESS_MEMORY_COUNTERS counters{};
  K32GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters;
}

}  // namespace

const SystemName kSystemName{"win32", "nt", "pc-windows"};

// The manifest names Windows 10, so this is not told an older version.
std::string system_release() {
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  GetVersionExW(&version);
  return std::to_string(version.dwMajorVersion) + '.' + std::to_string(version.dwMinorVersion) + '.' +
         std::to_string(version.dwBuildNumber);
}

std::string machine_name() { return "x86_64"; }

size_t configured_cpus() { return std::max<size_t>(GetMaximumProcessorCount(ALL_PROCESSOR_GROUPS), online_cpus()); }

size_t online_cpus() { return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

size_t allowed_cpus() {
  DWORD_PTR allowed = 0, all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  return allowed != 0 ? static_cast<size_t>(std::popcount(allowed)) : online_cpus();
}

std::optional<size_t> cpu_quota() { return std::nullopt; }

size_t allowed_memory() {
  MEMORYSTATUSEX machine{.dwLength = sizeof machine};
  GlobalMemoryStatusEx(&machine);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION job{};
  QueryInformationJobObject(nullptr, JobObjectExtendedLimitInformation, &job, sizeof job, nullptr);
  const DWORD limits = job.BasicLimitInformation.LimitFlags;
  return std::min({machine.ullTotalPhys, (limits & JOB_OBJECT_LIMIT_JOB_MEMORY) != 0 ? job.JobMemoryLimit : SIZE_MAX,
                   (limits & JOB_OBJECT_LIMIT_PROCESS_MEMORY) != 0 ? job.ProcessMemoryLimit : SIZE_MAX});
}

uint64_t cpu_milliseconds() {
  FILETIME created{}, ended{}, kernel{}, user{};
  GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
  return (std::bit_cast<uint64_t>(kernel) + std::bit_cast<uint64_t>(user)) / 10'000;
}

void open_memory_figures() {}

// The working set has mapped files in it, and what is committed has pages that were never touched.
MemoryUse memory_use() {
  const PROCESS_MEMORY_COUNTERS counters = memory_counters();
  return {std::min(counters.WorkingSetSize, counters.PagefileUsage), counters.PagefileUsage};
}

size_t peak_resident_bytes() { return memory_counters().PeakWorkingSetSize; }

}  // namespace clause
