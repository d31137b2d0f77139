// vm/process/spawn.cpp: making a process.
//
// Threads: any scheduler.
#include "vm/process/spawn.h"

#include "vm/code/services.h"
#include "vm/data/lists.h"
#include "vm/memory/memory_limit.h"
#include "vm/process/dispatcher.h"
#include "vm/process/process.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

struct Discard {
  void operator()(Process* process) const {
    release_pid(process->id);
    free_process(*process);
  }
};

}  // namespace

Process* create_process(Process* parent, Term module, Term function, Term arguments) {
  if (processes_fill_memory()) return nullptr;
  std::unique_ptr<Process, Discard> process(allocate_process());  // the copy of the arguments may be refused
  if (process == nullptr) return nullptr;
  process->parent = parent == nullptr ? "undefined"_atom : parent->id;
  process->initial_module = module.atom_index();
  process->initial_function = function.atom_index();
  process->initial_arity = static_cast<uint16_t>(list_length(arguments).value_or(0));
  if (const Settings* defaults = changed_defaults()) process->rare_state().settings = *defaults;
  start_with_call(*process, module, function, copy_term(process->heap, arguments, Literals::share));

  Parcel group_leader(parent == nullptr ? process->id : group_leader_of(*parent));
  // The inbox opens now, since the parent may give out the pid before the process starts. It is not asleep, so no
  // sender will queue it.
  const LockedInbox inbox(process->inbox);
  inbox->process = process.get();
  inbox->group_leader = std::move(group_leader);
  inbox->has_news.store(false, std::memory_order_relaxed);
  inbox->exit_signals.store(0, std::memory_order_relaxed);
  inbox.pass_reference_time();
  inbox->alarm_time = 0;
  inbox->urgent = false;
  inbox->exiting.store(false, std::memory_order_release);
  inbox->owner.store(process->id, std::memory_order_release);
  return process.release();
}

void start_process(Process& process) { Scheduler::current()->enqueue(process); }

}  // namespace clause
