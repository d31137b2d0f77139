// vm/process/reports.cpp: the reports that the VM itself logs about a process.
//
// Threads: any scheduler.
#include "vm/code/services.h"
#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/process/spawn.h"
#include "vm/scheduler/clock.h"

namespace clause {
namespace {

// Those that wait for logger to start, which the VM's end waits for in turn.
constinit std::atomic<int64_t> unsent{0};

// A pid, `logger` or `undefined`; none() until logger starts, when its proxy puts itself here.
constinit std::atomic<Term> system_logger{Term::none()};

Term shown(Term holder) { return holder.is_none() ? "logger"_atom : holder; }

Result get_system_logger(Context& /*context*/) { return shown(system_logger); }

Result swap_system_logger(Context& /*context*/, Term holder) {
  const bool is_name = holder.same_word("logger"_atom) || holder.same_word("undefined"_atom);
  if (!is_name && !holder.is_local_pid()) return badarg();
  return shown(system_logger.exchange(holder));
}

Result pending_reports(Context& /*context*/) { return Term::small(unsent.load()); }

Result report_sent(Context& /*context*/) {
  --unsent;
  return "ok"_atom;
}

constexpr Builtin kBuiltins[] = {
    builtin<get_system_logger>("clause_system", "system_logger"),
    builtin<swap_system_logger>("clause_system", "swap_system_logger"),
    builtin<pending_reports>("clause_process", "pending_reports"),
    builtin<report_sent>("clause_process", "report_sent"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

void log_error(Process& process, std::string_view format, Term arguments) {
  Heap& heap = process.heap;
  const Term origin = make_map(heap, "emulator"_atom, Term::boolean(true), "tag"_atom, "error"_atom);
  const Term metadata = make_map(heap, "error_logger"_atom, origin, "gl"_atom, group_leader_of(process), "pid"_atom,
                                 process.id, "time"_atom, Term::small(os_system_time() / 1000));
  const Term event = heap.tuple("log"_atom, "error"_atom, string_from_bytes(heap, format), arguments, metadata);
  const Term holder = system_logger;
  if (holder.same_word("undefined"_atom)) return;
  if (holder.is_local_pid() && !is_service_name("logger"_atom) && send_message(holder, event)) return;
  // Logger starts at its first use, which takes a process that can wait for it.
  Process* reporter = create_process(&process, "clause_process"_atom, "log"_atom, heap.list(event));
  if (reporter == nullptr) return;
  ++unsent;
  start_process(*reporter);
}

}  // namespace clause
