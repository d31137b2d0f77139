// vm/distribution/remote_signals.cpp: finds the connection for each signal to another node, and holds back a sender
// that is faster than its connection.
//
// Threads: the one that is running the sender. A message is encoded there, before any lock is taken.
#include "vm/distribution/remote_signals.h"

#include "vm/context/trace_hooks.h"
#include "vm/context/yielding.h"
#include "vm/data/lists.h"
#include "vm/distribution/nodes.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/support/refusal.h"
#include "vm/term/shorthands.h"

namespace clause::distribution {
namespace {

using State = Connection::State;

constexpr size_t kSignalReductions = 10;

void charge_for(Process& sender, const Payload& payload) {
  constexpr size_t kCopiedBytesPerStep = 16;
  sender.charge(kSignalReductions);
  charge_steps(sender, payload.encoder.work() + std::min(payload.encoder.size(), kFragmentBytes) / kCopiedBytesPerStep);
}

// A stream of messages to one node then touches no lock or count that other threads use.
Connection* connection_for_sending(Term node, bool may_connect) {
  static constinit thread_local std::shared_ptr<Connection> latest;
  if (latest == nullptr || !latest->node.same_word(node) || latest->is_closed()) {
    latest = may_connect ? demand_connection(node) : find_connection(node);
  }
  return latest.get();
}

void push_message(Outbox& outbox, Term sender, Term destination, Payload& message, bool priority) {
  Heap& heap = message.heap;
  const Term token = trace::watches(sender) ? trace::token_of(heap, sender) : Term::nil();
  const auto push = [&](Condition condition, Operation operation, auto... fields) {
    outbox.push(sender, control_message(heap, operation, token, fields...), &message, condition);
  };
  if (destination.is_atom()) return push({}, Operation::send_to_name, sender, ""_atom, destination);
  if (destination.is_pid()) {
    if (outbox.has_flag(flags::kSendSender)) return push({}, Operation::send_with_sender, sender, destination);
    return push({}, Operation::send, ""_atom, destination);
  }
  // Before the handshake both forms are queued, and one of them is dropped.
  if (const Condition newer{.needed = flags::kFlaggedSignals}; outbox.may_hold(newer)) {
    outbox.push(sender, flagged_signal(heap, priority ? kHasPriority : 0, token, sender, destination), &message, newer);
  }
  if (const Condition older{.needed = flags::kAlias, .unwanted = flags::kFlaggedSignals}; outbox.may_hold(older)) {
    push(older, Operation::send_to_alias, sender, destination);
  }
}

bool must_wait(const Process& sender, const State& state) {
  return !sender.settings().asynchronous_distribution && state.outbox.is_busy_for(sender.id);
}

Result wait_for_room(Process& sender, Atom node, Term result) {
  const std::shared_ptr<Connection> connection = find_connection(node);
  if (connection == nullptr) return result;
  const LockedConnection state(*connection);
  if (!must_wait(sender, *state)) return result;
  state->outbox.resume_later(sender.id);
  return suspend_sender(sender, "clause_node"_atom, "await_room"_atom, {node, result});
}

Result start_waiting(Process& sender, Term node, Term controller, Term result) {
  if (!controller.is_none()) trace::connection_is_busy(sender.id, controller);
  return wait_for_room(sender, Atom(node), result);
}

// Where a message goes, and what its builtin is to give.
struct Errand {
  explicit Errand(Tuple saved)
      : Errand(saved[0], {.may_suspend = saved[1].is_true(), .priority = saved[2].is_true()}, saved[3]) {}
  Errand(Term its_destination, SendOptions its_options, Term its_result)
      : destination(its_destination), options(its_options), result(its_result) {}
  Term save(Heap& heap) const {
    return heap.tuple(destination, Term::boolean(options.may_suspend), Term::boolean(options.priority), result);
  }

  Term destination;
  SendOptions options;
  Term result;
};

Result encode_further(Process& sender, Tuple handle, Tuple errand, Tuple progress);

// A connection that ends meanwhile loses the message, as it would have a moment later.
Result encode_and_send(Process& sender, Connection& connection, const Errand& errand, Payload& message) {
  const Payload::Status status = message.run(kStretch);
  charge_for(sender, message);
  if (status == Payload::Status::too_large) return system_limit();
  Heap& heap = sender.heap;
  if (status == Payload::Status::unfinished) {
    const Term progress = heap.tuple(message.encoder.save(), heap.tuple_of(message.atoms.atoms()), message.parts(),
                                     natural(message.size()));
    return continue_with<encode_further, "erlang", "send">(sender,
                                                           {connection.handle(heap), errand.save(heap), progress});
  }
  Term controller = Term::none();
  {
    const LockedConnection state(connection);
    if (state->phase == Connection::Phase::closed) return errand.result;
    push_message(state->outbox, sender.id, errand.destination, message, errand.options.priority);
    if (!errand.options.may_suspend || !must_wait(sender, *state)) return errand.result;
    controller = state->controller;
  }
  return start_waiting(sender, connection.node, controller, errand.result);
}

Result encode_further(Process& sender, Tuple handle, Tuple errand, Tuple progress) {
  const std::shared_ptr<Connection> connection = find_connection(handle[0]);
  if (connection == nullptr || connection->id != handle[1].as_small()) return Errand(errand).result;
  Payload message(sender.heap, connection->uses_atom_cache(), progress[0]);
  for (const Term atom : Tuple(progress[1]).elements()) message.atoms.add(atom);
  message.earlier = progress[2];
  message.earlier_size = Natural(progress[3]).value;
  return encode_and_send(sender, *connection, Errand(errand), message);
}

class RemoteSignals final : public OtherNodes {
public:
  Result send(Process& sender, Term node, Term destination, Term message, SendOptions options,
              SendResults results) override {
    if (destination.is_port()) return results.sent;  // as on OTP, a port takes no message from another node
    Connection* const connection = connection_for_sending(node, options.may_connect);
    if (connection == nullptr) return options.may_connect ? results.sent : results.not_connected;
    if (!options.may_suspend && must_wait(sender, *LockedConnection(*connection))) return results.busy;
    Payload payload(sender.heap, connection->uses_atom_cache());
    payload.encoder.start_bare(message);
    return encode_and_send(sender, *connection, {destination, options, results.sent}, payload);
  }

  Result await_room(Process& sender, Term node, Term result) override {
    std::optional<Term> controller;
    if_connected(node, [&](const State& state) {
      if (must_wait(sender, state)) controller = state.controller;
    });
    return controller ? start_waiting(sender, node, *controller, result) : result;
  }

  bool link(Term pid, Term peer, bool priority) override {
    bool is_new = false;
    const bool is_alive =
        with_connection(node_of(peer), [&](State& state) { is_new = state.ties.link(pid, peer, priority); });
    if (is_new) trace::process_event(pid, "link"_atom, peer);
    return is_alive;
  }

  void unlink(Term pid, Term peer) override {
    bool was_linked = false;
    if_connected(node_of(peer), [&](State& state) { was_linked = state.ties.unlink(pid, peer); });
    if (was_linked) trace::process_event(pid, "unlink"_atom, peer);
  }

  bool monitor(Term pid, Term number, Term node, Term target) override {
    return with_connection(node, [&](State& state) { state.ties.monitor(pid, number, target); });
  }

  void demonitor(Term pid, Term number, Term node) override {
    if_connected(node, [&](State& state) { state.ties.demonitor(pid, number); });
  }

  void exit(Term pid, Term destination, Term given, bool priority) override {
    Heap scratch;
    Reason reason(scratch, given);
    reason.encode();
    with_connection(node_of(destination), [&](State& state) { state.ties.exit(pid, destination, reason, priority); });
  }

  void set_group_leader(Term pid, Term leader, Term peer) override {
    Heap scratch;
    const Term control = scratch.tuple(code_of(Operation::group_leader), leader, peer);
    with_connection(node_of(peer), [&](State& state) { state.outbox.push(pid, control); });
  }

  bool request_spawn(Process& parent, Term node, const SpawnRequest& request) override {
    Heap& heap = parent.heap;
    const Term reference = reference_with_number(heap, reference_number(request.reference));
    const Term call = heap.tuple(request.module, request.function, natural(*list_length(request.arguments)));
    const Term leader = group_leader_of(parent);
    Term token = Term::nil();
    if (trace::watches(parent.id)) {
      token = trace::token_for(heap, parent.id, node,
                               heap.tuple("spawn_request"_atom, reference, parent.id, leader, call, request.options));
      trace::token_for(heap, parent.id, node, request.arguments);
    }
    const Term control =
        control_message(heap, Operation::spawn_request, token, reference, parent.id, leader, call, request.options);
    Payload arguments(heap, /*uses_atom_cache=*/false);
    if (!arguments.encode_whole(request.arguments)) {
      throw Refusal("it asked another node for a process whose arguments take 4G or more");
    }
    charge_for(parent, arguments);
    return with_connection(node,
                           [&](State& state) { state.ties.request_spawn(parent.id, request, control, arguments); });
  }

  Term parent_of(Heap& heap, Process& process) override { return remote_parent_of(heap, process); }

  bool abandon_spawn(Term pid, Term number) override {
    for (const std::shared_ptr<Connection>& connection : all_connections()) {
      if (LockedConnection(*connection)->ties.abandon_spawn(pid, number)) return true;
    }
    return false;
  }

  Term list_relations(Heap& heap, Term pid, Relation::Kind kind, Term tail) override {
    for (const std::shared_ptr<Connection>& connection : all_connections()) {
      tail = LockedConnection(*connection)->ties.list(heap, pid, kind, tail);
    }
    return tail;
  }

private:
  // For a connection that is up or pending.
  template <class Action>
  static void if_connected(Term node, Action action) {
    const std::shared_ptr<Connection> connection = find_connection(node);
    if (connection == nullptr) return;
    const LockedConnection state(*connection);
    if (state->phase != Connection::Phase::closed) action(*state);
  }
};

constinit RemoteSignals remote_signals;

constexpr Builtin kBuiltins[] = {builtin<wait_for_room>("clause_node", "await_room")};
const BuiltinTable table(kBuiltins);

}  // namespace

void install_remote_signals() { installed_other_nodes.store(&remote_signals, std::memory_order_release); }

}  // namespace clause::distribution
