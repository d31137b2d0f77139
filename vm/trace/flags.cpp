// vm/trace/flags.cpp: erlang:trace/3 and trace_info/2, and their forms for sessions.
//
// Threads: as sessions.h says.
#include "vm/context/process_hooks.h"
#include "vm/data/lists.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/process/messages.h"
#include "vm/scheduler/epochs.h"
#include "vm/term/shorthands.h"
#include "vm/trace/monitoring.h"
#include "vm/trace/patterns.h"
#include "vm/trace/port_events.h"

namespace clause::trace {
namespace {

bool is_among(Term term, std::initializer_list<Term> atoms) {
  for (const Term atom : atoms) {
    if (term.same_word(atom)) return true;
  }
  return false;
}

bool names_new_processes(Term term) { return is_among(term, {"new"_atom, "new_processes"_atom}); }

bool parse_option(Heap& heap, Term option, const Session& session, bool turns_on, Subscription& wanted) {
  if (option.is_tuple()) {
    wanted.tracer = tracer_in_option(heap, option, "tracer"_atom);
    return !session.has_one_tracer() && !wanted.tracer.is_none();
  }
  wanted.flags |= flags_named(option);
  // OTP refuses this flag in the same way where it has no such clock.
  return flags_named(option) != 0 || (option.same_word("cpu_timestamp"_atom) && !turns_on);
}

// Gives false if the process is gone, or is to be traced and has another tracer.
bool change_process(Session& session, Term pid, bool turns_on, Subscription wanted) {
  if (!turns_on) return session.change_flags(pid, wanted.tracer, wanted.flags, 0);
  const Tracee* tracee = session.find_live_tracee(pid);
  if (tracee != nullptr && !tracee->tracer.same_word(wanted.tracer)) return false;
  return session.change_flags(pid, wanted.tracer, 0, wanted.flags);
}

// A name of many processes or ports, such as `existing_ports`.
struct Group {
  explicit Group(Term name) {
    const bool is_all = name.same_word("all"_atom);
    const auto has = [&](Term age, Term kind, Term both) { return is_all || is_among(name, {age, kind, both}); };
    new_processes = has("new"_atom, "processes"_atom, "new_processes"_atom);
    new_ports = has("new"_atom, "ports"_atom, "new_ports"_atom);
    existing_processes = has("existing"_atom, "processes"_atom, "existing_processes"_atom);
    existing_ports = has("existing"_atom, "ports"_atom, "existing_ports"_atom);
  }
  bool is_empty() const { return !new_processes && !new_ports && !existing_processes && !existing_ports; }

  bool new_processes, new_ports, existing_processes, existing_ports;
};

// Gives how many existing ones it has changed.
int64_t change_group(Session& session, Group group, bool turns_on, Subscription wanted) {
  if (group.new_processes) {
    Subscription& defaults = session.new_processes;
    if (!is_live_tracer(defaults.tracer)) defaults = {};
    defaults.flags = turns_on ? defaults.flags | wanted.flags : defaults.flags & ~wanted.flags;
    if (turns_on) defaults.tracer = wanted.tracer;
  }
  if (group.new_ports) change_port_flags(session, "new_ports"_atom, turns_on, wanted);
  // First, so that none is missed that is made meanwhile.
  if (group.new_processes || group.new_ports) publish_interests();
  int64_t count = 0;
  if (group.existing_processes) {
    for (const Term pid : all_processes()) count += change_process(session, pid, turns_on, wanted) ? 1 : 0;
  }
  if (group.existing_ports) {
    for (const Term port : all_ports()) count += change_port_flags(session, port, turns_on, wanted) ? 1 : 0;
  }
  return count;
}

// The process first reports the signals that it was sent before.
Result clear_after_signals(Context& context, const Session& session, Term pid, uint32_t flags) {
  // Not from here, since the callback may run at once, and this thread holds the lock.
  retire([caller = context.id, number = session.number, pid, flags] {
    run_on_process(pid, [=](Context* process) {
      if (process != nullptr) {
        const std::lock_guard lock(mutex);
        if (Session* current = session_numbered(number)) current->change_flags(pid, Term::nil(), flags, 0);
      }
      reply_to(caller, Term::small(1));
    });
  });
  return await_reply(context);
}

Result set_flags(Context& context, Session& session, Term subject, bool turns_on, ListElements options) {
  Subscription wanted{session.has_one_tracer() ? session.tracer : context.id};
  for (const Term option : options) {
    if (!parse_option(context.heap, option, session, turns_on, wanted)) return context.bad_option();
  }
  if (!turns_on && subject.is_local_pid() && !subject.same_word(context.id) && is_alive(subject)) {
    return clear_after_signals(context, session, subject, wanted.flags);
  }
  if (subject.is_local_pid() || subject.is_local_port()) {
    const bool is_changed = subject.is_local_pid() ? change_process(session, subject, turns_on, wanted)
                                                   : change_port_flags(session, subject, turns_on, wanted);
    return is_changed ? finish_change(context, Term::small(1)) : badarg();
  }
  const Group group(subject);
  return group.is_empty() ? badarg()
                          : finish_change(context, Term::small(change_group(session, group, turns_on, wanted)));
}

Subscription subscription_of(Session& session, Term subject) {
  if (names_new_processes(subject)) {
    const Subscription& defaults = session.new_processes;
    return defaults.flags != 0 && is_live_tracer(defaults.tracer) ? defaults : Subscription{};
  }
  if (!subject.is_local_pid()) return port_subscription(session, subject);
  const Tracee* tracee = session.find_live_tracee(subject);
  if (tracee == nullptr) return {};
  return {tracee->tracer, tracee->flags};
}

bool is_identity(Term subject) { return subject.is_local_pid() || subject.is_local_port(); }

bool has_flags(Term subject) {
  return is_identity(subject) || names_new_processes(subject) || subject.same_word("new_ports"_atom);
}

bool has_ended(Term subject) { return is_identity(subject) && !is_live_tracer(subject); }

Result info(Heap& heap, Session& session, Term subject, Term item) {
  if (subject.same_word("system"_atom) && item.same_word("all"_atom)) {
    return heap.tuple(subject, describe_monitoring(heap, session.monitoring));
  }
  if (!has_flags(subject)) return pattern_info(heap, session, subject, item);
  if (!is_among(item, {"flags"_atom, "tracer"_atom})) return badarg();
  if (has_ended(subject)) return "undefined"_atom;
  const Subscription found = subscription_of(session, subject);
  return heap.tuple(
      item, item.same_word("flags"_atom) ? names_of_flags(heap, found.flags) : describe_tracer(heap, found.tracer));
}

Result list_sessions(Heap& heap, Term subject) {
  if (has_ended(subject)) return "undefined"_atom;
  ListBuilder found(heap);
  for (const auto& session : sessions()) {
    const bool is_affected =
        has_flags(subject) ? subscription_of(*session, subject).flags != 0 : has_pattern_for(*session, subject);
    if (is_affected || subject.same_word("any"_atom)) found.push(weak_reference_to(heap, *session));
  }
  return heap.tuple("session"_atom, found.finish());
}

Result set_legacy_flags(Context& context, Term subject, Boolean turns_on, Term options) {
  if (!ListElements::accepts(options)) return badarg();
  if (const Term module = tracer_module_to_load(options); !module.is_none()) {
    return load_tracer_then(context, module, "erlang"_atom, "trace"_atom,
                            {subject, Term::boolean(turns_on.value), options});
  }
  const std::lock_guard lock(mutex);
  return set_flags(context, *sessions().front(), subject, turns_on.value, ListElements(options));
}

Result set_session_flags(Context& context, Term handle, Term subject, Boolean turns_on, ListElements options) {
  const std::lock_guard lock(mutex);
  Session* session = session_of(handle);
  return session == nullptr ? badarg() : set_flags(context, *session, subject, turns_on.value, options);
}

Result legacy_info(Context& context, Term subject, Term item) {
  const std::lock_guard lock(mutex);
  return info(context.heap, *sessions().front(), subject, item);
}

Result session_info(Context& context, Term handle, Term subject, Term item) {
  const std::lock_guard lock(mutex);
  if (handle.same_word("any"_atom) && item.same_word("session"_atom)) return list_sessions(context.heap, subject);
  Session* session = session_of(handle);
  return session == nullptr ? badarg() : info(context.heap, *session, subject, item);
}

constexpr Builtin kBuiltins[] = {
    builtin<set_legacy_flags>("erlang", "trace"),         builtin<set_legacy_flags>("erts_internal", "trace"),
    builtin<set_session_flags>("erts_internal", "trace"), builtin<legacy_info>("erlang", "trace_info"),
    builtin<session_info>("erts_internal", "trace_info"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause::trace
