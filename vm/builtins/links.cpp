// vm/builtins/links.cpp: links, monitors, aliases, exit signals and registered names.
//
// Threads: the one that is running the caller.
#include "vm/code/services.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/other_nodes.h"
#include "vm/process/port_signals.h"
#include "vm/process/process.h"
#include "vm/process/time_monitors.h"

namespace clause {
namespace {

using AnyReference = Checked<&Term::is_reference>;

// Gives `result`, unless a signal that came earlier kills the process.
Result tell_self(Process& process, Term message, Term result) {
  const Result sent = send(process, process.id, message);
  return sent.ok() ? result : sent;
}

bool is_reachable_pid(Term term) { return other_nodes() != nullptr && is_pid_of_other_node(term); }

bool is_reachable_alias(Term term) {
  return other_nodes() != nullptr && term.is(Kind::external_reference) && !is_of_earlier_run(term);
}

Result link_with_options(Process& process, Term peer, Term options) {
  if (!peer.is_pid() && !peer.is_port()) return badarg();
  bool priority = false;
  if (!parse_priority_option(options, priority)) return process.bad_option();
  // An unlink or an exit of the peer may be waiting, which would undo a link that only seems to be there.
  if (!process.handle_signals()) return Context::stop();
  if (peer.is_immediate() && link(process, peer, priority)) return Term::boolean(true);
  if (is_reachable_pid(peer) && other_nodes()->link(process.id, peer, priority)) return Term::boolean(true);
  const bool local = node_of(peer).same_word(local_node());
  const Term reason = local ? "noproc"_atom : "noconnection"_atom;
  if (process.trap_exit) return tell_self(process, process.heap.tuple("EXIT"_atom, peer, reason), Term::boolean(true));
  if (local) return fail(reason);
  process.kill(reason);
  return Context::stop();
}

Result link_to(Process& process, Term peer) { return link_with_options(process, peer, Term::nil()); }

Result unlink_from(Process& process, Term peer) {
  if (!peer.is_pid() && !peer.is_port()) return badarg();
  // An exit that another node's link has already sent takes effect below, before this returns.
  if (is_reachable_pid(peer)) other_nodes()->unlink(process.id, peer);
  // A link that the peer has made may be waiting.
  if (!process.handle_signals()) return Context::stop();
  if (peer.is_immediate()) unlink(process, peer);
  return Term::boolean(true);
}

// The name in Name or {Name, Node} for this node; else none().
Term local_name(Term item) {
  if (item.is_tuple_of(2) && Tuple(item)[1].same_word(local_node())) item = Tuple(item)[0];
  return item.is_atom() ? item : Term::none();
}

bool is_name_and_node(Term item) { return item.is_tuple_of(2) && Tuple(item)[0].is_atom() && Tuple(item)[1].is_atom(); }

// Gives the reference, or none() unless the item is a process on another node and this one is alive.
Term monitor_remotely(Process& process, Term item, MonitorOptions options) {
  const bool by_name = is_name_and_node(item);
  if (other_nodes() == nullptr || !(by_name || is_pid_of_other_node(item))) return Term::none();
  const Term node = by_name ? Tuple(item)[1] : node_of(item);
  const Term number = next_reference_number();
  if (!other_nodes()->monitor(process.id, number, node, by_name ? Tuple(item)[0] : item)) return Term::none();
  options.is_remote = true;
  return record_monitor(process, number, node, options);
}

Term make_alias(Process& process, AliasMode mode, bool priority) {
  const Term number = next_reference_number();
  process.relations.insert(number) = {
      .key = number, .kind = Relation::Kind::alias, .alias = mode, .priority = priority};
  return reference_with_number(process.heap, number, process.id);
}

Result monitor_with_options(Process& process, Term type, Term item, Term option_list) {
  MonitorOptions options;
  if (!parse_monitor_options(option_list, options)) return process.bad_option();
  if (type.same_word("time_offset"_atom)) {
    return item.same_word("clock_service"_atom) ? monitor_time_offset(process, options) : badarg();
  }
  const bool of_port = type.same_word("port"_atom);
  if (!of_port && !type.same_word("process"_atom)) return process.error_with_cause("badarg"_atom, "badtype"_atom);

  const Term name = item.is_local_pid() ? Term::none() : local_name(item);
  Term peer = name.is_none() ? item : find_name(name);
  if (peer.is_none() && is_service_name(name)) {
    return start_service_then(process, name, "monitor"_atom, process.heap.list(type, item, option_list));
  }
  if (!(of_port ? peer.is_local_port() : peer.is_local_pid())) {
    if (!of_port && name.is_none()) {
      if (const Term reference = monitor_remotely(process, item, options); !reference.is_none()) return reference;
    }
    const bool has_ended = is_of_earlier_run(item);
    const bool is_unreachable =
        item.is(Kind::external_pid) || (name.is_none() && is_name_and_node(item) && awaits_name());
    if (of_port ? item.is_port() && has_ended : is_unreachable) {
      const bool has_alias = options.alias == AliasMode::until_unalias;  // any other ends with the monitor
      const Term reference = has_alias ? make_alias(process, options.alias, false) : make_reference(process.heap);
      const Term tag = options.tag.is_none() ? "DOWN"_atom : options.tag;
      const Term reason = has_ended ? "noproc"_atom : "noconnection"_atom;
      return tell_self(process, process.heap.tuple(tag, reference, type, item, reason), reference);
    }
    if (name.is_none()) return badarg();
    peer = Term::nil();
  }
  if (peer.same_word(process.id)) return make_reference(process.heap);  // it would never hear of its own end

  const Term number = next_reference_number();
  options.name = name;
  options.of_port = of_port;
  const Term reference = record_monitor(process, number, peer, options);
  attach_monitor(process, number, peer);
  return reference;
}

Result monitor(Process& process, Term type, Term item) {
  return monitor_with_options(process, type, item, Term::nil());
}

Result demonitor_with_options(Process& process, AnyReference reference, Term options) {
  bool flush = false;
  bool info = false;
  for (; options.is_cons(); options = options.tail()) {
    const bool is_flush = options.head().same_word("flush"_atom);
    if (!is_flush && !options.head().same_word("info"_atom)) return badarg();
    (is_flush ? flush : info) = true;
  }
  if (options.is_nil() && is_of_earlier_run(reference)) return Term::boolean(!info);
  if (!options.is_nil() || !reference.is_local_reference()) return badarg();
  const Term number = reference_number(reference);
  const Term peer = demonitor(process, number);
  const bool was_active = !peer.is_none();
  // Only a monitor of the time offset stays after it has fired.
  if (flush && (!was_active || peer.same_word("clock_service"_atom))) {
    if (!process.handle_signals()) return Context::stop();
    process.charge(process.mailbox.flush_monitor_message(number));
  }
  return Term::boolean(was_active || !info);
}

Result demonitor_plainly(Process& process, AnyReference reference) {
  return demonitor_with_options(process, reference, Term::nil());
}

Result alias_with_options(Process& process, Term options) {
  AliasMode mode = AliasMode::until_unalias;
  bool priority = false;
  for (; options.is_cons(); options = options.tail()) {
    if (options.head().same_word("priority"_atom)) {
      priority = true;
    } else if (options.head().same_word("reply"_atom)) {
      mode = AliasMode::until_reply;
    } else if (options.head().same_word("explicit_unalias"_atom)) {
      mode = AliasMode::until_unalias;
    } else {
      return badarg();
    }
  }
  return options.is_nil() ? make_alias(process, mode, priority) : badarg();
}

Result alias(Process& process) { return alias_with_options(process, Term::nil()); }

// Signals are not handled first: what is still on its way to the alias is dropped, as in OTP.
Result end_alias(Process& process, AnyReference reference) {
  return Term::boolean(reference.is_local_reference() && unalias(process, reference_number(reference)));
}

Result exit_signal_with_options(Process& process, Term destination, Term reason, Term options) {
  bool priority = false;
  if (!parse_priority_option(options, priority)) return process.bad_option();
  if (destination.is_local_pid()) {
    Signal* signal = Signal::create(Signal::Kind::exit, process.id, Term::nil(), reason);
    if (trace::watches(process.id)) trace::attach_exit_token(destination, signal);
    post(destination, signal);
  } else if (destination.is_local_port()) {
    port_signal_target().exit(destination, process.id, reason);
  } else if (destination.is(Kind::reference) && destination.as<Reference>().owner.is_local_pid()) {
    Signal* signal = Signal::create(Signal::Kind::exit, process.id, reference_number(destination), reason);
    signal->priority = priority;
    post(destination.as<Reference>().owner, signal);
  } else if (is_reachable_pid(destination) || is_reachable_alias(destination)) {
    other_nodes()->exit(process.id, destination, reason, priority);
    return other_nodes()->await_room(process, node_of(destination), Term::boolean(true));
  } else if (!destination.is_between(Kind::external_pid, Kind::resource)) {
    return badarg();
  }
  // A signal to the caller itself acts at once.
  return process.handle_signals() ? Term::boolean(true) : Context::stop();
}

Result exit_signal(Process& process, Term destination, Term reason) {
  return exit_signal_with_options(process, destination, reason, Term::nil());
}

// Unlike exit_signal, this lets a process end itself with the reason `normal`.
Result exit_with_options(Process& process, Term destination, Term reason, Term options) {
  const Result result = exit_signal_with_options(process, destination, reason, options);
  if (!result.ok() || !destination.same_word(process.id) || process.trap_exit) return result;
  process.kill(reason);
  return Context::stop();
}

Result exit_other(Process& process, Term destination, Term reason) {
  return exit_with_options(process, destination, reason, Term::nil());
}

// Gives the cause of a failure, or none().
Term register_process(Term name, Term pid) {
  const LockedInbox inbox(pid);
  if (!inbox.alive()) return "notalive"_atom;
  if (!inbox->name.is_none()) return "registered_name"_atom;
  if (!claim_name(name, pid)) return "none"_atom;
  inbox->name = name;
  return Term::none();
}

Result register_name(Context& context, Term name, Term holder) {
  Term cause = "none"_atom;
  if (name.is_atom() && !name.same_word("undefined"_atom)) {
    if (holder.is_local_pid()) cause = register_process(name, holder);
    if (holder.is_local_port() && port_signal_target().register_name(holder, name)) cause = Term::none();
  }
  if (cause.is_none() && holder.is_local_pid()) trace::process_event(holder, "register"_atom, name);
  return cause.is_none() ? Term::boolean(true) : context.error_with_cause("badarg"_atom, cause);
}

bool unregister_process(Term name, Term pid) {
  const LockedInbox inbox(pid);
  if (!inbox.exists() || !inbox->name.same_word(name)) return false;
  release_name(std::exchange(inbox->name, Term::none()));
  return true;
}

Result unregister_name(Context& context, Atom name) {
  const Term holder = find_name(name);
  if (holder.is_local_pid() && unregister_process(name, holder)) {
    trace::process_event(holder, "unregister"_atom, name);
    return Term::boolean(true);
  }
  if (holder.is_local_port() && port_signal_target().unregister_name(holder, name)) return Term::boolean(true);
  if (!holder.is_none() || !is_service_name(name)) return badarg();
  return start_service_then(context, name, "unregister"_atom, context.heap.list(name.term()));
}

Result whereis(Context& context, Atom name) {
  const Term holder = find_name(name);
  if (!holder.is_none()) return holder;
  if (!is_service_name(name)) return "undefined"_atom;
  return start_service_then(context, name, "whereis"_atom, context.heap.list(name.term()));
}

Result registered(Context& context) { return context.heap.list_of(registered_names()); }

constexpr Builtin kBuiltins[] = {
    builtin<link_to>("erlang", "link"),
    builtin<link_with_options>("erlang", "link"),
    builtin<unlink_from>("erlang", "unlink"),
    builtin<monitor>("erlang", "monitor"),
    builtin<monitor_with_options>("erlang", "monitor"),
    builtin<demonitor_plainly>("erlang", "demonitor"),
    builtin<demonitor_with_options>("erlang", "demonitor"),
    builtin<alias>("erlang", "alias"),
    builtin<alias_with_options>("erlang", "alias"),
    builtin<end_alias>("erlang", "unalias"),
    builtin<exit_other>("erlang", "exit"),
    builtin<exit_with_options>("erlang", "exit"),
    builtin<exit_signal>("erlang", "exit_signal"),
    builtin<exit_signal_with_options>("erlang", "exit_signal"),
    builtin<register_name>("erlang", "register"),
    builtin<unregister_name>("erlang", "unregister"),
    builtin<whereis>("erlang", "whereis"),
    builtin<registered>("erlang", "registered"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
