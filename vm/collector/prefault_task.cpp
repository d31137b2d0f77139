// vm/collector/prefault_task.cpp: the task that takes page faults.
//
// Threads: see the header.
#include "vm/collector/prefault_task.h"

#include "vm/memory/prefaulting.h"
#include "vm/scheduler/port_task.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

class PrefaultTask final : public PortTask {
  bool run() override {
    prefault_some();
    return is_prefaulting_pending();
  }
};

}  // namespace

bool has_scheduler_for_prefaulting() { return can_prefault() && Scheduler::find_idle() != nullptr; }

void start_prefaulting() {
  static auto* const task = new PrefaultTask;
  if (is_prefaulting_pending()) task->schedule_on_idle_scheduler();
}

}  // namespace clause
