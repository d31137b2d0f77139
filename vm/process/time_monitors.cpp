// vm/process/time_monitors.cpp: tells the processes that monitor the time offset when it has changed.
//
// That is rare, so nothing lists those processes: each is asked to look at its own monitors.
// Threads: any.
#include "vm/process/time_monitors.h"

#include "vm/data/integers.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/scheduler/clock.h"

namespace clause {
namespace {

constinit std::atomic<bool> has_had_monitor{false};

void report_offset(Context& context) {
  for (const Relation* monitor : relations_of_kind(Process::of(context), Relation::Kind::monitor)) {
    if (!monitor->peer.same_word("clock_service"_atom)) continue;
    Heap scratch;
    const Term tag = monitor->tag.term().is_none() ? "CHANGE"_atom : monitor->tag.term();
    const Term owner = monitor->alias == AliasMode::none ? Term::nil() : context.id;
    send_message(context.id, scratch.tuple(tag, reference_with_number(scratch, monitor->key, owner), "time_offset"_atom,
                                           monitor->peer, make_integer(scratch, time_offset())));
  }
}

}  // namespace

Term monitor_time_offset(Process& process, const MonitorOptions& options) {
  has_had_monitor = true;
  return record_monitor(process, next_reference_number(), "clock_service"_atom, options);
}

void announce_time_warp() {
  if (has_had_monitor) run_on_every_process(report_offset, nullptr);
}

}  // namespace clause
