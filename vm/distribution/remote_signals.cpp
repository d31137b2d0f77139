// vm/distribution/remote_signals.cpp: finds the connection for each signal to another node, and holds back a sender
// that is faster than its connection.
//
// Threads: the one that is running the sender. A message is encoded there, before any lock is taken.
#include "vm/distribution/remote_signals.h"

#include "vm/data/lists.h"
#include "vm/distribution/nodes.h"
#include "vm/exec/builtin.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/process.h"
#include "vm/support/refusal.h"
#include "vm/term/shorthands.h"

namespace clause::distribution {
namespace {

using State = Connection::State;

std::optional<Outgoing> encode_for(Process& sender, Term control, Term payload) {
  constexpr size_t kSignalCost = 20, kBytesPerReduction = 64;
  std::optional<Outgoing> signal = Outgoing::encode(sender.id, control, payload);
  if (signal) sender.charge(kSignalCost + signal->size / kBytesPerReduction);
  return signal;
}

Term control_of_message(Heap& heap, Term sender, Term destination) {
  const Term unused = ""_atom;
  if (destination.is_atom()) return heap.tuple(code_of(Operation::send_to_name), sender, unused, destination);
  if (destination.is_pid()) return heap.tuple(code_of(Operation::send), unused, destination);
  return heap.tuple(code_of(Operation::send_to_alias), sender, destination);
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

class RemoteSignals final : public OtherNodes {
public:
  Sent send(Process& sender, Term node, Term destination, Term message, bool may_connect, bool may_suspend) override {
    if (destination.is_port()) return Sent::done;  // as on OTP, a port takes no message from another node
    if (!may_connect || !may_suspend) {
      if (const Sent obstacle = check(sender, node, may_connect, may_suspend); obstacle != Sent::done) return obstacle;
    }
    std::optional<Outgoing> signal =
        encode_for(sender, control_of_message(sender.heap, sender.id, destination), message);
    if (!signal) return Sent::too_large;
    if (destination.is_reference()) signal->needed_flags = flags::kAlias;
    Sent outcome = Sent::not_connected;
    const auto push = [&](State& state) {
      state.outbox.push(std::move(*signal));
      outcome = may_suspend && must_wait(sender, state) ? Sent::must_wait : Sent::done;
    };
    if (may_connect) {
      with_connection(node, push);
    } else {
      if_connected(node, push);
    }
    return outcome;
  }

  Result await_room(Process& sender, Term node, Term result) override {
    return wait_for_room(sender, Atom(node), result);
  }

  bool link(Term pid, Term peer, bool priority) override {
    return with_connection(node_of(peer), [&](State& state) { state.ties.link(pid, peer, priority); });
  }

  void unlink(Term pid, Term peer) override {
    if_connected(node_of(peer), [&](State& state) { state.ties.unlink(pid, peer); });
  }

  bool monitor(Term pid, Term number, Term node, Term target) override {
    return with_connection(node, [&](State& state) { state.ties.monitor(pid, number, target); });
  }

  void demonitor(Term pid, Term number, Term node) override {
    if_connected(node, [&](State& state) { state.ties.demonitor(pid, number); });
  }

  void exit(Term pid, Term peer, Term reason) override {
    with_connection(node_of(peer), [&](State& state) { state.ties.exit(pid, peer, reason); });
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
    const Term control = heap.tuple(code_of(Operation::spawn_request), reference, parent.id, group_leader_of(parent),
                                    call, request.options);
    std::optional<Outgoing> signal = encode_for(parent, control, request.arguments);
    if (!signal) throw Refusal("it asked another node for a process whose arguments take 4G or more");
    return with_connection(node, [&](State& state) {
      state.ties.request_spawn(parent.id, request, std::move(*signal));
      const bool is_refused = state.phase == Connection::Phase::up && !state.outbox.has_flag(flags::kSpawn);
      if (is_refused) state.ties.fail_requests("notsup"_atom);
    });
  }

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

  // What the options noconnect and nosuspend have against a send, or `done`.
  static Sent check(const Process& sender, Term node, bool may_connect, bool may_suspend) {
    Sent obstacle = may_connect ? Sent::done : Sent::not_connected;
    if_connected(node, [&](const State& state) {
      obstacle = !may_suspend && must_wait(sender, state) ? Sent::busy : Sent::done;
    });
    return obstacle;
  }
};

constinit RemoteSignals remote_signals;

constexpr Builtin kBuiltins[] = {builtin<wait_for_room>("clause_node", "await_room")};
const BuiltinTable table(kBuiltins);

}  // namespace

void install_remote_signals() { installed_other_nodes.store(&remote_signals, std::memory_order_release); }

}  // namespace clause::distribution
