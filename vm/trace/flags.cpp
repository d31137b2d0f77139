// vm/trace/flags.cpp: erlang:trace/3 and trace_info/2, and their forms for sessions.
//
// Threads: as sessions.h says.
#include "vm/data/lists.h"
#include "vm/exec/process_hooks.h"
#include "vm/process/messages.h"
#include "vm/term/shorthands.h"
#include "vm/trace/monitoring.h"
#include "vm/trace/patterns.h"

namespace clause::trace {
namespace {

bool is_among(Term term, std::initializer_list<Term> atoms) {
  for (const Term atom : atoms) {
    if (term.same_word(atom)) return true;
  }
  return false;
}

bool names_new_processes(Term term) { return is_among(term, {"new"_atom, "new_processes"_atom}); }

// Gives the reason for refusing the option, or none().
Term parse_option(Term option, const Session& session, bool turns_on, Subscription& wanted) {
  if (is_tagged_tuple(option, "tracer"_atom, 3)) return "notsup"_atom;
  if (is_tagged_pair(option, "tracer"_atom)) {
    wanted.tracer = Tuple(option)[1];
    const bool is_valid = wanted.tracer.is_local_pid() || wanted.tracer.is_local_port();
    return session.is_legacy() && is_valid ? Term::none() : "badarg"_atom;
  }
  wanted.flags |= flags_named(option);
  // The first two mean nothing to a process. OTP refuses the last in the same way where it has no such clock.
  const bool is_idle =
      is_among(option, {"ports"_atom, "running_ports"_atom}) || (option.same_word("cpu_timestamp"_atom) && !turns_on);
  return is_idle || flags_named(option) != 0 ? Term::none() : "badarg"_atom;
}

// Gives false if the process is gone, or is to be traced and has another tracer.
bool change_process(Session& session, Term pid, bool turns_on, Subscription wanted) {
  if (!turns_on) return session.change_flags(pid, wanted.tracer, wanted.flags, 0);
  const Tracee* tracee = session.find_live_tracee(pid);
  if (tracee != nullptr && !tracee->tracer.same_word(wanted.tracer)) return false;
  return session.change_flags(pid, wanted.tracer, 0, wanted.flags);
}

Result set_flags(Context& context, Session& session, Term subject, bool turns_on, ListElements options) {
  Subscription wanted{session.is_legacy() ? context.id : session.tracer};
  for (const Term option : options) {
    const Term refusal = parse_option(option, session, turns_on, wanted);
    if (!refusal.is_none()) return context.error_with_cause(refusal, "badopt"_atom);
  }
  if (subject.is_local_pid()) {
    return change_process(session, subject, turns_on, wanted) ? finish_change(context, Term::small(1)) : badarg();
  }
  if (subject.is_local_port()) return turns_on ? fail("notsup"_atom) : Term::small(1);
  // dbg asks for these along with all processes. The count says that no port is traced.
  if (is_among(subject, {"ports"_atom, "existing_ports"_atom, "new_ports"_atom})) return Term::small(0);

  const bool is_all = is_among(subject, {"all"_atom, "processes"_atom});
  const bool has_existing = is_all || is_among(subject, {"existing"_atom, "existing_processes"_atom});
  if (!has_existing && !names_new_processes(subject)) return badarg();
  if (is_all || !has_existing) {
    Subscription& defaults = session.new_processes;
    if (!is_live_tracer(defaults.tracer)) defaults = {};
    defaults.flags = turns_on ? defaults.flags | wanted.flags : defaults.flags & ~wanted.flags;
    if (turns_on) defaults.tracer = wanted.tracer;
    publish_interests();
  }
  int64_t count = 0;
  if (has_existing) {
    for (const Term pid : all_processes()) count += change_process(session, pid, turns_on, wanted) ? 1 : 0;
  }
  return finish_change(context, Term::small(count));
}

Subscription subscription_of(Session& session, Term subject) {
  if (names_new_processes(subject)) {
    const Subscription& defaults = session.new_processes;
    return defaults.flags != 0 && is_live_tracer(defaults.tracer) ? defaults : Subscription{};
  }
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
  return heap.tuple(item, item.same_word("flags"_atom) ? names_of_flags(heap, found.flags) : found.tracer);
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

Result set_legacy_flags(Context& context, Term subject, Boolean turns_on, ListElements options) {
  const std::lock_guard lock(mutex);
  return set_flags(context, *sessions().front(), subject, turns_on.value, options);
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
