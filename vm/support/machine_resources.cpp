// vm/support/machine_resources.cpp: takes the VM's share of what the system offers.
#include "vm/support/machine_resources.h"

#include <algorithm>
#include <atomic>

#include "vm/support/address_space.h"

namespace clause {
namespace {

constexpr size_t kPercentOfMemory = 85;
constexpr size_t kPercentOfAddresses = 60;  // the tables that are reserved at the start take most of the rest

size_t chosen_memory_limit = 0;

size_t count_available_cpus() { return std::min(allowed_cpus(), cpu_quota().value_or(SIZE_MAX)); }

std::atomic<size_t>& latest_cpu_count() {
  static std::atomic<size_t> count = count_available_cpus();
  return count;
}

}  // namespace

size_t available_cpus() { return latest_cpu_count(); }

bool recount_available_cpus() {
  const size_t count = count_available_cpus();
  return latest_cpu_count().exchange(count) != count;
}

void set_memory_limit(size_t bytes) { chosen_memory_limit = bytes; }

size_t memory_limit() {
  static const size_t bytes = [] {
    const size_t wanted = chosen_memory_limit != 0 ? chosen_memory_limit : allowed_memory() / 100 * kPercentOfMemory;
    return affordable_count(wanted, 1, kPercentOfAddresses);
  }();
  return bytes;
}

}  // namespace clause
