// vm/process/spawn.cpp: making a process, and the reports that the VM itself logs, which may need one.
//
// Threads: any scheduler.
#include "vm/process/spawn.h"

#include "vm/code/services.h"
#include "vm/exec/run.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/scheduler.h"
#include "vm/term/lists.h"
#include "vm/term/maps.h"

namespace clause {

Process* create_process(Process* parent, Term module, Term function, Term arguments) {
  Process* process = allocate_process();
  if (process == nullptr) return nullptr;
  process->parent = parent == nullptr ? "undefined"_atom : parent->id;
  process->initial_module = module.atom_index();
  process->initial_function = function.atom_index();
  process->initial_arity = static_cast<uint32_t>(list_length(arguments).value_or(0));
  start_with_call(*process, module, function, copy_term(process->heap, arguments, Literals::share));

  Parcel group_leader(parent == nullptr ? process->id : group_leader_of(*parent));
  // The inbox opens now, since the parent may give out the pid before the process starts. It is not asleep, so no
  // sender will queue it.
  const LockedInbox inbox(process->inbox);
  inbox->owner = process->id;
  inbox->process = process;
  inbox->group_leader = std::move(group_leader);
  inbox->has_news.store(false, std::memory_order_relaxed);
  inbox->exit_signals.store(0, std::memory_order_relaxed);
  inbox->alarm_time = 0;
  inbox->urgent = false;
  inbox->exiting = false;
  return process;
}

void start_process(Process& process) { Scheduler::current()->enqueue(process); }

void log_error(Process& process, std::string_view format, Term arguments) {
  Heap& heap = process.heap;
  const Term origin = make_map(heap, "emulator"_atom, Term::boolean(true), "tag"_atom, "error"_atom);
  const Term metadata = make_map(heap, "error_logger"_atom, origin, "gl"_atom, group_leader_of(process), "pid"_atom,
                                 process.id, "time"_atom, Term::small(os_system_time() / 1000));
  const Term event = heap.tuple("log"_atom, "error"_atom, string_from_bytes(heap, format), arguments, metadata);
  const Term logger = find_name("logger"_atom);
  if (!is_service_name("logger"_atom) && logger.is_local_pid() && send_message(logger, event)) return;
  // The logger starts at its first use, which takes a process that can wait for it.
  Process* reporter = create_process(nullptr, "clause_process"_atom, "log"_atom, heap.list(event));
  if (reporter != nullptr) start_process(*reporter);
}

}  // namespace clause
