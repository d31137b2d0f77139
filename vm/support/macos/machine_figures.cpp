// vm/support/macos/machine_figures.cpp: the figures that Mach gives.
#include "vm/support/machine_figures.h"

#include <mach/mach.h>
#include <unistd.h>

namespace clause {
namespace {

task_vm_info figures_of_task() {
  task_vm_info figures{};
  mach_msg_type_number_t size = TASK_VM_INFO_COUNT;
  task_info(mach_task_self(), TASK_VM_INFO, reinterpret_cast<task_info_t>(&figures), &size);
  return figures;
}

}  // namespace

const SystemName kSystemName{"unix", "darwin", "apple-darwin"};

size_t allowed_cpus() { return online_cpus(); }

std::optional<size_t> cpu_quota() { return std::nullopt; }

size_t allowed_memory() { return static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<size_t>(getpagesize()); }

void open_memory_figures() {}

// The footprint leaves out mapped files, and counts pages that have been compressed.
MemoryUse memory_use() {
  const task_vm_info figures = figures_of_task();
  return {figures.phys_footprint, figures.virtual_size};
}

size_t peak_resident_bytes() { return figures_of_task().resident_size_peak; }

}  // namespace clause
