// vm/scheduler/system.cpp: ending the VM.
//
// Threads: any.
#include "vm/scheduler/system.h"

#include <array>
#include <thread>
#include <utility>

#include "ports/this_program.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

// Needs no constructor, so that static initialisers can add to it, and no lock to be read.
class HookList {
public:
  void add(void (*hook)()) { hooks_.at(count_++) = hook; }
  void run() const {
    for (size_t index = 0; index < count_; ++index) {
      if (const auto hook = hooks_[index].load()) hook();
    }
  }

private:
  std::array<std::atomic<void (*)()>, 16> hooks_{};
  std::atomic<size_t> count_{0};
};

constinit bool halt_failed = false;  // The halting thread's.
constinit HookList idle_hooks;
constinit HookList spare_memory_hooks;
constinit std::array<HookList, static_cast<size_t>(HaltStage::last) + 1> halt_hooks;

}  // namespace

void prepare_to_halt() {
  static constinit std::atomic<bool> halting{false};
  static constinit thread_local bool halting_here = false;
  if (std::exchange(halting_here, true)) return;  // a hook is ending the VM in its own way
  if (halting.exchange(true)) sleep_for_ever();
  Scheduler::stop_all();
  for (const HookList& stage : halt_hooks) stage.run();
}

void halt_system(int status) {
  prepare_to_halt();
  ports::system::exit_at_once(status == 0 && halt_failed ? 1 : status);
}

void fail_halt() { halt_failed = true; }

void sleep_for_ever() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(24));
}

void add_halt_hook(HaltStage stage, void (*hook)()) { halt_hooks[static_cast<size_t>(stage)].add(hook); }

void add_idle_hook(void (*hook)()) { idle_hooks.add(hook); }

void run_idle_hooks() { idle_hooks.run(); }

void add_spare_memory_hook(void (*hook)()) { spare_memory_hooks.add(hook); }

void run_spare_memory_hooks() { spare_memory_hooks.run(); }

size_t scheduler_count() { return Scheduler::all().size(); }

size_t current_scheduler() {
  if (Scheduler::current() == nullptr) return 0;
  return Scheduler::current()->index() % Scheduler::online().size() + 1;
}

SchedulerFigures scheduler_figures(size_t index) {
  const std::span<const Scheduler> schedulers = Scheduler::with_spares();
  SchedulerFigures sum = schedulers[index].figures();
  for (size_t spare = index + scheduler_count(); spare < schedulers.size(); spare += scheduler_count()) {
    const SchedulerFigures figures = schedulers[spare].figures();
    sum.reductions += figures.reductions;
    sum.context_switches += figures.context_switches;
    sum.queued += figures.queued;
  }
  return sum;
}

}  // namespace clause
