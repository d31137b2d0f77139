// vm/trace/events.cpp: the events of messages, of a process's life, of scheduling and of collections.
//
// Threads: as sessions.h says.
#include <algorithm>

#include "vm/context/process_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/scheduler/clock.h"
#include "vm/term/shorthands.h"
#include "vm/trace/monitoring.h"
#include "vm/trace/profiles.h"
#include "vm/trace/saved_calls.h"
#include "vm/trace/scheduling.h"
#include "vm/trace/specs.h"
#include "vm/trace/tokens.h"

namespace clause::trace {
namespace {

constexpr uint32_t kAnyFlag = UINT32_MAX;

// Of the process that this thread is running.
struct TimeSlice {
  bool is_under_way = false;
  int64_t start = 0;
  Term first_function[3] = {};  // if it is to be reported
  bool has_first_function = false;
  int64_t collection_start = 0;
  int64_t collection_time = 0;
};
constinit thread_local TimeSlice slice;

void report(Term pid, uint32_t flags, const Event& event) {
  for_each_tracee(pid, flags, [&](Session&, Tracee& tracee) { send_event(tracee, pid, flags, event); });
}

void report_scheduling(Context& context, Term tag) {
  for_each_tracee(context.id, kRunning | kRunningProcs, [&](Session&, Tracee& tracee) {
    Heap scratch;
    send_event(tracee, context.id, kRunning, {tag, current_function(context, scratch, Term::small(0))});
  });
}

void report_collection(Context& context, Term tag) {
  for_each_tracee(context.id, kGarbageCollection, [&](Session&, Tracee& tracee) {
    Heap scratch;
    const Term binaries = scratch.tuple("bin_vheap_size"_atom, natural(context.heap.shared_bytes() / sizeof(Term)));
    send_event(tracee, context.id, kGarbageCollection, {tag, heap_sizes(scratch, context, scratch.list(binaries))});
  });
}

void stop_all_measuring(Context& context) {
  for_each_tracee(context.id, kCall,
                  [&](Session& session, Tracee& tracee) { stop_measuring(context, session, tracee); });
}

void start_all_measuring(Context& context) {
  for_each_tracee(context.id, kCall, [&](Session&, Tracee& tracee) { start_measuring(context, tracee); });
}

// The flag `silent` mutes only what a specification has matched, which may itself have set the flag.
bool is_muted(Session& session, const Filter& filter, Term pid) {
  const Tracee* tracee = session.find_tracee(pid);
  return filter.spec != nullptr && tracee != nullptr && (tracee->flags & kSilent) != 0;
}

void report_receive(Context& context, Term node, Term sender, Term message) {
  if (is_sensitive(context.id)) return;
  for_each_tracee(context.id, kReceive, [&](Session& session, Tracee& tracee) {
    Heap scratch;
    const Subscription to = tracee;
    const Match match = run_filter(context, session, session.receives, scratch.list(node, sender, message));
    if (!match.is_wanted() || is_muted(session, session.receives, context.id)) return;
    send_event(to, context.id, kReceive, {"receive"_atom, message, Term::none(), match.extra()});
  });
}

// The flag `once` is used up, and not passed on.
void pass_flags_on(Term from, Term to, Flag always, Flag once) {
  for_each_tracee(from, always | once, [&](Session& session, Tracee& tracee) {
    if ((tracee.flags & once) != 0) tracee.flags &= ~(always | once);
    const Tracee* heir = session.find_live_tracee(to);
    if (heir == nullptr || heir->tracer.same_word(tracee.tracer))
      session.change_flags(to, tracee.tracer, 0, tracee.flags);
  });
}

void give_flags_of_new_processes(Term pid) {
  for (const auto& session : sessions()) {
    const Subscription& defaults = session->new_processes;
    if (defaults.flags != 0 && is_live_tracer(defaults.tracer, pid)) {
      session->change_flags(pid, defaults.tracer, 0, defaults.flags);
    }
  }
}

}  // namespace

void woken(Context& context) { profile_runnable(context); }

bool scheduled_in(Context& context) {
  profile_running(context);
  slice = {.is_under_way = true, .start = monotonic_time()};
  if (!watches(context.id) && !sessions_watch_slices) return false;
  const std::lock_guard lock(mutex);
  bool traces_calls = saves_calls(context);
  bool is_timed = false;
  for (const auto& session : sessions()) {
    const Tracee* tracee = session->find_live_tracee(context.id);
    const bool has_flag = tracee != nullptr && (tracee->flags & kCall) != 0;
    traces_calls |= session->traces_every_process || (session->has_patterns && has_flag);
    is_timed |= session->monitoring.long_schedule != 0;
  }
  if (is_timed) {
    Heap scratch;
    const Term function = current_function(context, scratch, Term::nil());
    slice.has_first_function = function.is_tuple();
    if (function.is_tuple()) std::ranges::copy(Tuple(function).elements(), slice.first_function);
  }
  report_scheduling(context, "in"_atom);
  start_all_measuring(context);
  return traces_calls;
}

void scheduled_out(Context& context, bool has_ended) {
  const int64_t time = monotonic_time() - slice.start;
  slice.is_under_way = false;
  account_for(Work::process, time - slice.collection_time);
  profile_stopped(context, has_ended);
  if (!watches(context.id) && !sessions_watch_slices) return;
  const std::lock_guard lock(mutex);
  stop_all_measuring(context);
  if (has_ended) return;
  report_scheduling(context, "out"_atom);
  Heap scratch;
  monitor_time_slice(context, time,
                     slice.has_first_function ? scratch.tuple_of(slice.first_function) : "undefined"_atom);
}

void scheduled_on_dirty_thread(Context& context, Term tag) {
  const std::lock_guard lock(mutex);
  report_scheduling(context, tag);
}

void collection_starts(Context& context, bool is_full) {
  const std::lock_guard lock(mutex);
  if (slice.is_under_way) stop_all_measuring(context);
  report_collection(context, is_full ? "gc_major_start"_atom : "gc_minor_start"_atom);
  slice.collection_start = monotonic_time();
}

void collection_ended(Context& context, bool is_full) {
  const int64_t time = monotonic_time() - slice.collection_start;
  slice.collection_time += time;
  account_for(Work::collection, time);
  const std::lock_guard lock(mutex);
  report_collection(context, is_full ? "gc_major_end"_atom : "gc_minor_end"_atom);
  monitor_collection(context, time);
  start_all_measuring(context);
}

void sending(Context& sender, Term destination, Term message, bool was_alive) {
  const bool is_destination = destination.is_pid() || destination.is_port() || destination.is_reference() ||
                              destination.is_tuple_of(2) || destination.is_atom();
  if (!is_destination) return;
  save_event(sender, "send"_atom);
  const std::lock_guard lock(mutex);
  if (!destination.is_atom() || !find_name(destination).is_none()) token_sent(sender.id, destination, message);
  if (is_sensitive(sender.id)) return;
  for_each_tracee(sender.id, kSend, [&](Session& session, Tracee& tracee) {
    Heap scratch;
    const Subscription to = tracee;
    const Match match = run_filter(sender, session, session.sends, scratch.list(destination, message));
    if (!match.is_wanted() || is_muted(session, session.sends, sender.id)) return;
    const bool is_gone = !was_alive && destination.is_local_pid() && !is_alive(destination);
    const Term tag = is_gone ? "send_to_non_existing_process"_atom : "send"_atom;
    send_event(to, sender.id, kSend, {tag, message, destination, match.extra()});
  });
}

void message_arrived(Context& context, Term from, const Signal& message) {
  Heap scratch;
  Term sender = message_queued(scratch, context.id, message, from.is_local_port());
  if (sender.is_none()) sender = from.is_local_pid() || from.is_local_port() ? from : "undefined"_atom;
  const std::lock_guard lock(mutex);
  report_receive(context, node_of(sender), sender, message.content);
  monitor_queue(context.id, Process::of(context).mailbox.length());
}

Term peeking(Context& context) {
  const size_t words_before = context.heap.young_words();
  const Term message = Process::of(context).mailbox.peek(context.heap);
  const size_t words = context.heap.young_words() - words_before;
  const std::lock_guard lock(mutex);
  for_each_tracee(context.id, kCall, [&](Session&, Tracee& tracee) { tracee.start_words += words; });
  return message;
}

void receiving(Context& context) {
  save_event(context, "receive"_atom);
  const std::lock_guard lock(mutex);
  for_each_tracee(context.id, kCall, [&](Session&, Tracee& tracee) {
    if (tracee.profiled.module.is_nil()) return;
    tracee.start_words -= copied_size(Process::of(context).mailbox.peeked().content, Literals::copy);
  });
  token_received(context);
  monitor_queue(context.id, Process::of(context).mailbox.length() - 1);
}

void receive_timed_out(Context& context) {
  save_event(context, "timeout"_atom);
  const std::lock_guard lock(mutex);
  report_receive(context, "clock_service"_atom, "undefined"_atom, "timeout"_atom);
}

void spawned(Context& parent, Term child, const Spawn& spawn) {
  const std::lock_guard lock(mutex);
  give_flags_of_new_processes(child);
  pass_flags_on(parent.id, child, kSetOnSpawn, kSetOnFirstSpawn);
  if (spawn.is_linked) pass_flags_on(parent.id, child, kSetOnLink, kSetOnFirstLink);
  token_inherited(parent, child, spawn);
  Heap scratch;
  const Term call = scratch.tuple(spawn.module, spawn.function, spawn.arguments);
  report(parent.id, kProcs, {"spawn"_atom, child, call});
  report(child, kProcs, {"spawned"_atom, parent.id, call});
  if (!spawn.is_linked) return;
  report(parent.id, kProcs, {"link"_atom, child});
  report(child, kProcs, {"getting_linked"_atom, parent.id});
}

void spawned_by_node(Context& child, Term parent, Term call, bool is_linked) {
  const std::lock_guard lock(mutex);
  give_flags_of_new_processes(child.id);
  report(child.id, kProcs, {"spawned"_atom, parent, call});
  if (is_linked) report(child.id, kProcs, {"getting_linked"_atom, parent});
}

void linking(Term pid, Term peer) {
  if (!watches(pid) || !peer.is_local_pid()) return;
  const std::lock_guard lock(mutex);
  pass_flags_on(pid, peer, kSetOnLink, kSetOnFirstLink);
}

void link_changed(Term pid, Term tag, Term peer) {
  process_event(pid, tag, peer);
  // Such a signal does not by itself wake its receiver.
  if (peer.is_local_pid() && watches(peer)) run_on_process(peer, [](Context*) {});
}

void process_event(Term pid, Term tag, Term detail, Term extra) {
  if (!watches(pid)) return;
  const std::lock_guard lock(mutex);
  report(pid, kProcs, {tag, detail, extra});
}

void exited(Context& context, Term reason, Term name) {
  profile_stopped(context, /*has_ended=*/true);
  const std::lock_guard lock(mutex);
  report(context.id, kProcs, {"exit"_atom, reason});
  if (!name.is_none()) report(context.id, kProcs, {"unregister"_atom, name});
  report(context.id, kExiting, {"out_exited"_atom, Term::small(0)});
  for (const auto& session : sessions()) {
    session->tracees.erase(context.id.bits());
    session->monitoring.long_queues.erase(context.id.bits());
  }
}

Term flag_bits_of(Term pid) {
  if (!watches(pid)) return Term::small(0);
  const std::lock_guard lock(mutex);
  uint32_t flags = 0;
  for_each_tracee(pid, kAnyFlag, [&](Session&, Tracee& tracee) { flags |= tracee.flags; });
  return Term::small(flags);
}

}  // namespace clause::trace
