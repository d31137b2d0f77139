// vm/builtins/process_control.cpp: flags, group leaders, yielding, hibernation, collection and suspension.
//
// Threads: the one that is running the caller, except for the callbacks that run on another process.
#include "vm/collector/collector.h"
#include "vm/context/builtin.h"
#include "vm/context/process_hooks.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/data/lists.h"
#include "vm/process/dispatcher.h"
#include "vm/process/messages.h"
#include "vm/process/other_nodes.h"
#include "vm/process/process.h"
#include "vm/process/suspension.h"
#include "vm/scheduler/system.h"

namespace clause {
namespace {

using AnyPid = Checked<&Term::is_pid>;

// Does nothing but give a paused builtin its result.
Result identity(Context& /*context*/, Term value) { return value; }

Result pause_then_return(Context& context, Term value) {
  return context.pause_then_call("clause_process"_atom, "identity"_atom, {value});
}

Result self(Context& context) { return context.id; }

Result yield(Context& context) { return pause_then_return(context, Term::boolean(true)); }

Result bump_reductions(Context& context, Natural count) {
  context.charge(std::min(count.value, static_cast<size_t>(std::max<int64_t>(context.reductions, 0))));
  return Term::boolean(true);
}

Result hibernate(Process& process) {
  process.awaiting.store(Awaiting::wake_up, std::memory_order_relaxed);
  return pause_then_return(process, "ok"_atom);
}

Result hibernate_then_call(Process& process, Atom module, Atom function, ListElements arguments) {
  constexpr size_t kMostArguments = 256;
  if (*list_length(arguments.term()) > kMostArguments) return system_limit();
  process.awaiting.store(Awaiting::wake_up, std::memory_order_relaxed);
  return restart_with_call(process, module, function, arguments.term());
}

Result is_process_alive(Process& process, PidOfThisNode pid) {
  if (pid.same_word(process.id) || is_surely_alive(pid)) return Term::boolean(true);
  if (!LockedInbox(pid).exists()) return Term::boolean(false);
  // The answer must follow the exit signals that are on their way, and the release of what a dying process owns.
  run_on_process(pid, [caller = process.id](Context* other) { reply_to(caller, Term::boolean(other != nullptr)); });
  return await_reply(process);
}

Result processes(Context& context) {
  const std::vector<Term> pids = all_processes();
  context.charge(pids.size());
  return context.heap.list_of(pids);
}

// An iterator is the list of the pids that are still to come.
Result processes_next(Context& context, List iterator) {
  if (iterator.is_nil()) return "none"_atom;
  if (!iterator.head().is_local_pid()) return badarg();
  return context.heap.tuple(iterator.head(), iterator.tail());
}

Result group_leader(Context& context) { return group_leader_of(context); }

// The callback of a builtin that must raise badarg if the other process is gone replies with `badarg`.
Result reply_or_badarg(Context& /*context*/, Term reply, Term /*state*/) {
  return reply.same_word("badarg"_atom) ? badarg() : reply;
}

Result await_reply_or_badarg(Context& context) {
  return await_reply_then_call(context, "clause_process"_atom, "reply_or_badarg"_atom, Term::nil());
}

// Gives false if the process is gone.
bool store_group_leader(Term leader, Term pid) {
  Parcel copy(leader);
  const LockedInbox inbox(pid);
  if (!inbox.alive()) return false;
  std::swap(inbox->group_leader, copy);
  return true;
}

Result set_group_leader(Context& context, AnyPid leader, AnyPid pid) {
  if (is_of_earlier_run(pid)) return badarg();
  if (!pid.is_local_pid()) {
    if (other_nodes() != nullptr) other_nodes()->set_group_leader(context.id, leader, pid);
    return Term::boolean(true);
  }
  if (pid.same_word(context.id) || is_surely_alive(pid) || !is_alive(pid)) {
    return store_group_leader(leader, pid) ? Term::boolean(true) : badarg();
  }
  // The change must follow the exit signals that are on their way.
  run_on_process(pid, [caller = context.id, copy = std::make_shared<const Parcel>(leader)](Context* other) {
    const bool is_stored = other != nullptr && store_group_leader(copy->term(), other->id);
    reply_to(caller, is_stored ? Term::boolean(true) : "badarg"_atom);
  });
  return await_reply_or_badarg(context);
}

// The caller waits, also for itself, so that the change comes between two time slices.
Result change_saved_calls(Process& process, Term pid, Term count) {
  if (!Settings().set("save_calls"_atom, count)) return badarg();
  run_on_process(pid, [caller = process.id, count](Context* other) {
    Term old = "badarg"_atom;
    if (other != nullptr) {
      Settings& settings = Process::of(*other).rare_state().settings;
      old = settings.get(other->heap, "save_calls"_atom);
      settings.set("save_calls"_atom, count);
      trace::restart_saving_calls(*other);
    }
    reply_to(caller, old);
  });
  return await_reply_or_badarg(process);
}

Result process_flag(Process& process, Term flag, Term value) {
  if (flag.same_word("trap_exit"_atom)) {
    if (!value.is_boolean()) return badarg();
    // What has arrived is judged by the flag as it was then.
    if (!process.handle_signals()) return Context::stop();
    return Term::boolean(std::exchange(process.trap_exit, value.is_true()));
  }
  if (flag.same_word("sensitive"_atom)) {
    return value.is_boolean() ? Term::boolean(process.is_sensitive.exchange(value.is_true())) : badarg();
  }
  if (flag.same_word("priority"_atom)) {
    const auto priority = priority_named(value);
    if (!priority) return badarg();
    process.end_time_slice();
    return priority_name(std::exchange(process.priority, *priority));
  }
  if (flag.same_word("save_calls"_atom)) return change_saved_calls(process, process.id, value);
  if ((flag.is_tuple_of(2) ? Tuple(flag)[0] : flag).same_word("monitor_nodes"_atom)) {
    return process.tail_call("clause_node"_atom, "monitor_nodes"_atom, {flag, value});
  }
  const Term old = process.settings().get(process.heap, flag);
  if (old.is_none()) return process.bad_option();
  if (!process.rare_state().settings.set(flag, value)) return badarg();
  if (!flag.same_word("scheduler"_atom)) return old;
  // It moves between two time slices, and must have moved when this returns.
  reply_to(process.id, old);
  return await_reply(process);
}

Result get_default(Context& context, Term flag) {
  const Term value = default_settings().get(context.heap, flag);
  return value.is_none() ? badarg() : value;
}

Result set_default(Context& context, Term flag, Term value) {
  const Term old = change_default(context.heap, flag, value);
  return old.is_none() ? "error"_atom : context.heap.tuple("ok"_atom, old);
}

Result process_flag_of(Process& process, Term pid, Term flag, Term value) {
  if (!pid.is_local_pid() || !is_alive(pid)) return process.error_with_cause("badarg"_atom, "badtype"_atom);
  return flag.same_word("save_calls"_atom) ? change_saved_calls(process, pid, value) : badarg();
}

// Whoever asks for a full collection wants memory back, so a heap that turns out mostly empty gives up its spare room.
bool collect_on_request(Process& process, Collection collection) {
  constexpr size_t kTolerableSpareWords = 1024;
  if (!process.collect(collection)) return false;
  const size_t live = process.heap.old_words() + process.stack.used();
  const size_t tolerable = 4 * live + kTolerableSpareWords + 2 * process.settings().min_heap_size;
  if (collection != Collection::full || process.heap.capacity() + process.stack.capacity() <= tolerable) return true;
  return process.collect(Collection::compact);
}

Result collect_own(Process& process, Collection collection) {
  return collect_on_request(process, collection) ? Term::boolean(true) : Context::stop();
}

Result garbage_collect(Process& process) { return collect_own(process, Collection::full); }

Result garbage_collect_with_options(Process& process, PidOfThisNode pid, Term options) {
  Collection collection = Collection::full;
  std::shared_ptr<Parcel> request;
  for (; options.is_cons() && options.head().is_tuple_of(2); options = options.tail()) {
    const Tuple option(options.head());
    const bool minor = option[1].same_word("minor"_atom);
    if (option[0].same_word("async"_atom)) {
      request = std::make_shared<Parcel>(option[1]);
    } else if (option[0].same_word("type"_atom) && (minor || option[1].same_word("major"_atom))) {
      collection = minor ? Collection::needed : Collection::full;
    } else {
      break;
    }
  }
  if (!options.is_nil()) return process.error_with_cause("badarg"_atom, "bad_option"_atom);
  if (request == nullptr && pid.same_word(process.id)) return collect_own(process, collection);
  run_on_process(pid, [caller = process.id, collection, request](Context* other) {
    if (other != nullptr) collect_on_request(Process::of(*other), collection);
    const Term result = Term::boolean(other != nullptr);
    Heap scratch;
    if (request == nullptr) {
      reply_to(caller, result);
    } else {
      send_message(caller, scratch.tuple("garbage_collect"_atom, request->term(), result));
    }
  });
  return request == nullptr ? await_reply(process) : "async"_atom;
}

Result garbage_collect_other(Process& process, PidOfThisNode pid) {
  return garbage_collect_with_options(process, pid, Term::nil());
}

Result suspend_with_options(Process& process, LocalPid pid, Term options) {
  bool unless_suspending = false;
  bool asynchronous = false;
  std::shared_ptr<Parcel> tag;
  for (; options.is_cons(); options = options.tail()) {
    const Term option = options.head();
    if (option.is_tuple_of(2) && Tuple(option)[0].same_word("asynchronous"_atom)) {
      tag = std::make_shared<Parcel>(Tuple(option)[1]);
      asynchronous = true;
    } else if (option.same_word("asynchronous"_atom)) {
      asynchronous = true;
    } else if (option.same_word("unless_suspending"_atom)) {
      unless_suspending = true;
    } else {
      break;
    }
  }
  if (!options.is_nil()) return process.bad_option();
  const bool alive = is_alive(pid);
  if (pid.same_word(process.id) || (!asynchronous && !alive)) return badarg();

  const Term result = Term::boolean(!unless_suspending || suspension_count(process, pid) == 0);
  const auto answer = [caller = process.id, asynchronous, tag, result, alive](Context* other) {
    if (!asynchronous) reply_to(caller, other != nullptr ? result : "badarg"_atom);
    if (tag == nullptr) return;
    Heap scratch;
    const Term failure = alive ? "exited"_atom : "badarg"_atom;
    send_message(caller, scratch.tuple(tag->term(), other != nullptr ? "suspended"_atom : failure));
  };
  if (result.is_true()) begin_suspension(process, pid);
  run_on_process(pid, answer);
  return asynchronous ? result : await_reply_or_badarg(process);
}

Result suspend(Process& process, LocalPid pid) { return suspend_with_options(process, pid, Term::nil()); }

Result resume(Process& process, LocalPid pid) { return end_suspension(process, pid) ? Term::boolean(true) : badarg(); }

Result process_display(Context& context, LocalPid pid, Term type) {
  if (!type.same_word("backtrace"_atom)) return context.bad_option();
  if (!is_alive(pid)) return badarg();
  return context.tail_call("clause_process"_atom, "display_backtrace"_atom, {pid});
}

constexpr Builtin kBuiltins[] = {
    builtin<self>("erlang", "self"),
    builtin<yield>("erlang", "yield"),
    builtin<bump_reductions>("erlang", "bump_reductions"),
    builtin<hibernate>("erlang", "hibernate"),
    builtin<hibernate_then_call>("erlang", "hibernate"),
    builtin<is_process_alive>("erlang", "is_process_alive"),
    builtin<processes>("erlang", "processes"),
    builtin<processes>("erlang", "processes_iterator"),
    builtin<processes_next>("erlang", "processes_next"),
    builtin<group_leader>("erlang", "group_leader"),
    builtin<set_group_leader>("erlang", "group_leader"),
    builtin<process_flag>("erlang", "process_flag"),
    builtin<process_flag_of>("erlang", "process_flag"),
    builtin<garbage_collect>("erlang", "garbage_collect"),
    builtin<garbage_collect_other>("erlang", "garbage_collect"),
    builtin<garbage_collect_with_options>("erlang", "garbage_collect"),
    builtin<suspend>("erlang", "suspend_process"),
    builtin<suspend_with_options>("erlang", "suspend_process"),
    builtin<resume>("erlang", "resume_process"),
    builtin<process_display>("erlang", "process_display"),
    builtin<get_default>("clause_process", "get_default"),
    builtin<set_default>("clause_process", "set_default"),
    builtin<identity>("clause_process", "identity"),
    builtin<reply_or_badarg>("clause_process", "reply_or_badarg"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
