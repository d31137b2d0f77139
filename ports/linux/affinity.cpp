// ports/linux/affinity.cpp: Linux's masks of processors.
//
// Threads: any. The program's mask is that of its main thread, and so is saved before any thread is bound.
#include "ports/affinity.h"

#include <sched.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

namespace clause::ports {
namespace {

cpu_set_t saved_mask;
constinit std::atomic<bool> has_saved_mask{false};

cpu_set_t mask_of_program() {
  if (has_saved_mask) return saved_mask;
  cpu_set_t mask{};
  sched_getaffinity(getpid(), sizeof mask, &mask);
  return mask;
}

}  // namespace

std::vector<uint32_t> allowed_processors() {
  const cpu_set_t mask = mask_of_program();
  const auto count = static_cast<size_t>(CPU_COUNT(&mask));
  std::vector<uint32_t> processors;
  for (uint32_t number = 0; processors.size() < count; ++number) {
    if (CPU_ISSET(number, &mask)) processors.push_back(number);
  }
  return processors;
}

int64_t this_thread_id() { return gettid(); }

bool bind_thread(int64_t thread_id, std::optional<uint32_t> processor) {
  static std::once_flag saving;
  std::call_once(saving, [] {
    saved_mask = mask_of_program();
    has_saved_mask = true;
  });
  cpu_set_t mask = saved_mask;
  if (processor) {
    CPU_ZERO(&mask);
    CPU_SET(*processor, &mask);
  }
  return sched_setaffinity(static_cast<pid_t>(thread_id), sizeof mask, &mask) == 0;
}

void shed_inherited_binding() {
  if (has_saved_mask) sched_setaffinity(0, sizeof saved_mask, &saved_mask);
}

}  // namespace clause::ports
