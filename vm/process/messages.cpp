// vm/process/messages.cpp: sending to every kind of destination, and waiting for a reply or a busy port.
//
// Threads: as messages.h says.
#include "vm/process/messages.h"

#include "vm/code/services.h"
#include "vm/context/builtin.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/process/attempt.h"
#include "vm/process/names.h"
#include "vm/process/other_nodes.h"
#include "vm/process/port_signals.h"
#include "vm/process/process.h"

namespace clause {
namespace {

// For `remote`, the caller has yet to send it.
enum class Delivery : uint8_t {
  done,
  bad_destination,
  busy,
  not_connected,
  service_not_started,
  sender_killed,
  remote
};

// No copy is needed, but the message must not overtake what is in the inbox.
Delivery deliver_to_self(Process& process, Term message) {
  if (!process.handle_signals()) return Delivery::sender_killed;
  Signal* signal = Signal::create(Signal::Kind::message);
  signal->content = message;
  process.mailbox.append(signal);
  if (trace::watches(process.id)) trace::attach_token(process.id, process.id, signal);
  if (trace::watches(process.id, trace::kMessages)) trace::message_arrived(process, process.id, *signal);
  return Delivery::done;
}

// Charges for the copy.
void post_from(Process& sender, Term pid, Signal* signal) {
  constexpr size_t kBytesPerReduction = 64;
  sender.charge(signal->bytes() / kBytesPerReduction);
  signal->from = sender.id;
  if (trace::watches(sender.id)) trace::attach_token(sender.id, pid, signal);
  post(pid, signal);
}

Delivery deliver_locally(Process& sender, Term receiver, Term message, SendOptions options) {
  if (receiver.same_word(sender.id)) return deliver_to_self(sender, message);
  if (receiver.is_local_pid()) {
    post_from(sender, receiver, Signal::message(message));
    return Delivery::done;
  }
  const bool taken = port_signal_target().send(receiver, options.may_suspend ? sender.id : Term::none(), message);
  return taken ? Delivery::done : Delivery::busy;
}

Delivery deliver_by_name(Process& sender, Term name, Term message, SendOptions options, Delivery if_absent) {
  const Term receiver = find_name(name);
  if (!receiver.is_none()) return deliver_locally(sender, receiver, message, options);
  return is_service_name(name) ? Delivery::service_not_started : if_absent;
}

Delivery deliver_remotely(SendOptions options) {
  if (other_nodes() == nullptr) return options.may_connect ? Delivery::done : Delivery::not_connected;
  return Delivery::remote;
}

Result send_remotely(Process& sender, Term destination, Term message, SendOptions options, SendResults results) {
  const bool by_name = destination.is_tuple();
  return other_nodes()->send(sender, by_name ? Tuple(destination)[1] : node_of(destination),
                             by_name ? Tuple(destination)[0] : destination, message, options, results);
}

Delivery deliver(Process& sender, Term destination, Term message, SendOptions options) {
  if (trace::watches(sender.id)) trace::sending(sender, destination, message);
  if (destination.is_local_pid() || destination.is_local_port()) {
    return deliver_locally(sender, destination, message, options);
  }
  if (destination.is_atom()) return deliver_by_name(sender, destination, message, options, Delivery::bad_destination);
  if (destination.is_local_reference()) {
    const Term owner = destination.is(Kind::reference) ? destination.as<Reference>().owner : Term::nil();
    if (owner.is_local_pid()) {
      Signal* signal = Signal::create(Signal::Kind::alias_message, sender.id, reference_number(destination), message);
      signal->priority = options.priority;
      post_from(sender, owner, signal);
      // A receive would not look in the inbox until it had seen the messages that this one must overtake.
      if (options.priority && owner.same_word(sender.id) && !sender.handle_signals()) return Delivery::sender_killed;
    }
    return Delivery::done;
  }
  if (destination.is_tuple_of(2)) {
    const Tuple address(destination);
    if (!address[0].is_atom() || !address[1].is_atom()) return Delivery::bad_destination;
    if (address[1].same_word(local_node())) {
      return deliver_by_name(sender, address[0], message, options, Delivery::done);
    }
  } else if (!destination.is_between(Kind::external_pid, Kind::external_reference)) {
    return Delivery::bad_destination;
  }
  return is_of_earlier_run(destination) ? Delivery::done : deliver_remotely(options);
}

// For a send that did not happen. The function of module erlang and its arguments are for another try.
Result retry_or_fail(Process& sender, Delivery delivery, Term function, std::initializer_list<Term> arguments) {
  if (delivery == Delivery::sender_killed) return Context::stop();
  if (delivery == Delivery::busy) return suspend_sender(sender, "erlang"_atom, function, arguments);
  if (delivery != Delivery::service_not_started) return badarg();
  const Term destination = *arguments.begin();
  const Term name = destination.is_atom() ? destination : Tuple(destination)[0];
  return start_service_then(sender, name, function, sender.heap.list_of(arguments));
}

bool parse_send_options(Term list, SendOptions& options) {
  for (; list.is_cons(); list = list.tail()) {
    if (list.head().same_word("noconnect"_atom)) {
      options.may_connect = false;
    } else if (list.head().same_word("nosuspend"_atom)) {
      options.may_suspend = false;
    } else if (list.head().same_word("priority"_atom)) {
      options.priority = true;
    } else {
      return false;
    }
  }
  return list.is_nil();
}

Result send_with_options(Process& sender, Term destination, Term message, Term option_list) {
  SendOptions options;
  if (!parse_send_options(option_list, options)) return sender.bad_option();
  const Delivery delivery = deliver(sender, destination, message, options);
  if (delivery == Delivery::done) return "ok"_atom;
  if (delivery == Delivery::remote) {
    return send_remotely(sender, destination, message, options, {"ok"_atom, "nosuspend"_atom, "noconnect"_atom});
  }
  if (delivery == Delivery::not_connected) return "noconnect"_atom;
  if (delivery == Delivery::busy && !options.may_suspend) return "nosuspend"_atom;
  return retry_or_fail(sender, delivery, "send"_atom, {destination, message, option_list});
}

Result send_nosuspend_with_options(Process& sender, Term destination, Term message, Term option_list) {
  SendOptions options{.may_suspend = false};
  if (!parse_send_options(option_list, options)) return sender.bad_option();
  const Delivery delivery = deliver(sender, destination, message, options);
  if (delivery == Delivery::done) return Term::boolean(true);
  if (delivery == Delivery::remote) return send_remotely(sender, destination, message, options, {Term::boolean(true)});
  if (delivery == Delivery::busy || delivery == Delivery::not_connected) return Term::boolean(false);
  return retry_or_fail(sender, delivery, "send_nosuspend"_atom, {destination, message, option_list});
}

Result send_nosuspend(Process& sender, Term destination, Term message) {
  return send_nosuspend_with_options(sender, destination, message, Term::nil());
}

Result return_reply(Process& process) { return process.held == nullptr ? badarg() : take_reply(process); }

Result take_reply_then_call(Process& process, Atom module, Atom function, Term state) {
  return process.held == nullptr ? badarg() : process.tail_call(module, function, {take_reply(process), state});
}

// Where a process that was preempted after a builtin goes on. It is free, or the profiler would change a seeded run.
Result resume_with(Context& context, Term result) {
  ++context.reductions;
  return result;
}

constexpr Builtin kBuiltins[] = {
    builtin<resume_with>("clause_process", "resume_with"),
    builtin<send>("erlang", "send"),
    builtin<send>("erlang", "!"),
    builtin<send_with_options>("erlang", "send"),
    builtin<send_nosuspend>("erlang", "send_nosuspend"),
    builtin<send_nosuspend_with_options>("erlang", "send_nosuspend"),
    builtin<return_reply>("clause_process", "take_reply"),
    builtin<take_reply_then_call>("clause_process", "take_reply"),
};
const BuiltinTable table(kBuiltins);

}  // namespace

bool send_message(Term pid, Term message) { return post(pid, Signal::message(message)); }

bool is_alive(Term pid) { return LockedInbox(pid).alive(); }

Result send(Context& sender, Term destination, Term message) {
  if (destination.is_local_pid() && !destination.same_word(sender.id) && !trace::watches(sender.id)) [[likely]] {
    post_from(Process::of(sender), destination, Signal::message(message));
    return message;
  }
  const Delivery delivery = deliver(Process::of(sender), destination, message, {});
  if (delivery == Delivery::done) return message;
  if (delivery == Delivery::remote) return send_remotely(Process::of(sender), destination, message, {}, {message});
  return retry_or_fail(Process::of(sender), delivery, "send"_atom, {destination, message});
}

Result await_reply(Context& context) {
  Process::of(context).awaiting.store(Awaiting::reply, std::memory_order_relaxed);
  return context.pause_then_call("clause_process"_atom, "take_reply"_atom, {});
}

Result await_reply_then_call(Context& context, Term module, Term function, Term state) {
  Process::of(context).awaiting.store(Awaiting::reply, std::memory_order_relaxed);
  return context.pause_then_call("clause_process"_atom, "take_reply"_atom, {module, function, state});
}

Result await_reply_then_continue(Context& context, const Callable& continuation, Term state) {
  Process::of(context).awaiting.store(Awaiting::reply, std::memory_order_relaxed);
  return context.pause_then_call(continuation, {&state, 1});
}

Term take_reply(Context& context) {
  Process& process = Process::of(context);
  const Term reply = process.held->unpack(process.heap);
  std::exchange(process.held, nullptr)->destroy();
  return reply;
}

// A reply that is too large is the fault of the one who asked.
bool reply_to(Term pid, Term reply) {
  Signal* signal = nullptr;
  try {
    const RefusalScope scope(Refusals::allowed);
    signal = Signal::create(Signal::Kind::reply, Term::nil(), Term::nil(), reply, Literals::copy);
  } catch (const Refusal& refusal) {
    kill_for(pid, refusal.what());
    return false;
  }
  return post(pid, signal);
}

Result suspend_sender(Context& context, Term module, Term function, std::initializer_list<Term> arguments) {
  if (arguments.size() != 0) trace::port_is_busy(context.id, *arguments.begin());
  Process::of(context).awaiting.store(Awaiting::busy_port, std::memory_order_relaxed);
  return context.pause_then_call(module, function, arguments);
}

void resume_sender(Term pid) { post(pid, Signal::create(Signal::Kind::resume)); }

}  // namespace clause
