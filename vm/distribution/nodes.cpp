// vm/distribution/nodes.cpp: the table of connections, the news of nodes, and what the exit of a process ends.
//
// Threads: as the header says.
#include "vm/distribution/nodes.h"

#include <algorithm>
#include <map>
#include <shared_mutex>

#include "vm/context/process_hooks.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/maps.h"
#include "vm/distribution/remote_signals.h"
#include "vm/process/attempt.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/port_signals.h"

namespace clause::distribution {
namespace {

using Phase = Connection::Phase;

struct Subscriber {
  Term pid;
  Subscription wish;
};

struct Table {
  std::shared_mutex mutex;
  Term net_kernel = Term::none();  // it may make connections before the node has a name, to be given one
  bool is_alive = false;
  std::map<uint64_t, std::shared_ptr<Connection>> connections;  // by the word of the node's name
  std::vector<Subscriber> subscribers;
  int64_t last_id = 0;
};

Table& table() {
  static auto* const the_table = new Table;
  return *the_table;
}

struct News {
  Term node;
  Term id;
  bool is_visible;
  Term reason = Term::none();  // why it is down
};

Term message_for(Heap& heap, const Subscription& wish, const News& news) {
  const bool is_up = news.reason.is_none();
  const Term tag = is_up ? "nodeup"_atom : "nodedown"_atom;
  if (!wish.as_map && !wish.with_type && !wish.with_reason && !wish.with_id) return heap.tuple(tag, news.node);
  Term facts = wish.as_map ? empty_map(heap) : Term::nil();
  const auto add = [&](Term key, Term value) {
    facts = wish.as_map ? map_put(heap, facts, key, value) : heap.cons(heap.tuple(key, value), facts);
  };
  if (wish.with_type) add("node_type"_atom, news.is_visible ? "visible"_atom : "hidden"_atom);
  if (wish.with_reason && !is_up) add("nodedown_reason"_atom, news.reason);
  if (wish.with_id) add("connection_id"_atom, news.id);
  return heap.tuple(tag, news.node, facts);
}

// The table is locked in these four.
void announce(const News& news) {
  Heap scratch;
  for (const auto& [pid, wish] : table().subscribers) {
    if (news.is_visible ? wish.of_visible : wish.of_hidden) send_message(pid, message_for(scratch, wish, news));
  }
}

bool adopt_net_kernel() {
  if (!table().net_kernel.is_none()) return true;
  const Term pid = find_name("net_kernel"_atom);
  if (!pid.is_local_pid() || !watch_for_exit(pid)) return false;
  table().net_kernel = pid;
  return true;
}

std::shared_ptr<Connection> look_up(Term node) {
  const auto found = table().connections.find(node.bits());
  return found != table().connections.end() ? found->second : nullptr;
}

// The caller holds a count on the connection.
void remove(Connection& connection, Term reason) {
  connection.stop_receiving();
  const LockedConnection state(connection);
  const Phase phase = std::exchange(state->phase, Phase::closed);
  if (phase == Phase::closed) return;
  table().connections.erase(connection.node.bits());
  state->ties.break_all();
  if (phase == Phase::up) {
    const Term told = reason.same_word("normal"_atom) ? "connection_closed"_atom : reason;
    announce({connection.node, Term::small(connection.id), state->is_visible(), told});
  }
  state->outbox.clear();
}

void stop_being_alive(Term kernel_reason) {
  const Term reason = kernel_reason.same_word("no_network"_atom) ? kernel_reason : "net_kernel_terminated"_atom;
  bool was_alive = false;
  {
    const std::lock_guard lock(table().mutex);
    was_alive = std::exchange(table().is_alive, false);
    table().net_kernel = Term::none();
  }
  for (const std::shared_ptr<Connection>& connection : all_connections()) {
    // A port first writes what is waiting.
    const Term port = LockedConnection(*connection)->controller;
    if (port.is_local_port()) port_signal_target().exit(port, Term::nil(), reason);
    close_connection(*connection, reason);
    const Term process = LockedConnection(*connection)->controller;
    if (process.is_local_pid()) send_kill(process);
  }
  if (!was_alive) return;
  const std::lock_guard lock(table().mutex);
  const Term name = local_node();
  set_local_node("nonode@nohost"_atom, 0);
  announce({name, "undefined"_atom, true, reason});
}

// Attachments end after every exit hook has run, so no other node hears of an exit while the process still owns a
// table.
class Departure final : public Attachment {
public:
  void process_exited(Context& context, Term reason) override {
    const Term pid = context.id;
    Heap scratch;
    Reason told(scratch, reason);
    for (const std::shared_ptr<Connection>& connection : all_connections()) leave(*connection, pid, told);
    if (forget(pid)) stop_being_alive(reason);
  }

private:
  // A supervised controller, such as that of TLS, wraps the cause of its end in order to end without a report.
  static Term without_shutdown(Term reason) {
    return reason.is_tuple_of(2) && Tuple(reason)[0].same_word("shutdown"_atom) ? Tuple(reason)[1] : reason;
  }

  static void leave(Connection& connection, Term pid, Reason& reason) {
    Term controller = Term::none();
    {
      const LockedConnection state(connection);
      controller = state->controller;
      if (!controller.same_word(pid) && !state->ties.involve(pid)) return;
    }
    if (controller.same_word(pid)) return close_connection(connection, without_shutdown(reason.term()));
    reason.encode();
    LockedConnection(connection)->ties.process_exited(pid, reason);
    // A process that has ended cannot be made to wait.
    const bool is_busy = LockedConnection(connection)->outbox.is_busy_for(pid);
    if (is_busy && !controller.is_none()) trace::connection_is_busy(pid, controller);
  }

  // Gives whether it was net_kernel. Most processes are neither that nor subscribers, and need not stop the senders.
  static bool forget(Term pid) {
    const auto is_own = [pid](const Subscriber& subscriber) { return subscriber.pid.same_word(pid); };
    if (const std::shared_lock lock(table().mutex); std::ranges::none_of(table().subscribers, is_own)) {
      return table().net_kernel.same_word(pid);
    }
    const std::lock_guard lock(table().mutex);
    std::erase_if(table().subscribers, is_own);
    return table().net_kernel.same_word(pid);
  }
};

void begin_departure(Context& context, Term /*reason*/) {
  attachment(context, &table()) = std::make_unique<Departure>();
}

const ExitHook exit_hook(begin_departure);

}  // namespace

bool watch_for_exit(Term pid) { return exit_hook.arm(pid); }

bool become_alive(Term name, uint32_t creation) {
  const std::lock_guard lock(table().mutex);
  if (table().is_alive || !adopt_net_kernel()) return false;
  install_remote_signals();
  table().is_alive = true;
  set_local_node(name, unused_creation(name, creation));
  announce({name, "undefined"_atom, true});
  return true;
}

std::shared_ptr<Connection> find_connection(Term node) {
  const std::shared_lock lock(table().mutex);
  return look_up(node);
}

std::shared_ptr<Connection> reserve_connection(Term node) {
  const std::lock_guard lock(table().mutex);
  if (!adopt_net_kernel() || node.same_word(local_node())) return nullptr;
  std::shared_ptr<Connection>& entry = table().connections[node.bits()];
  if (entry == nullptr) entry = std::make_shared<Connection>(node, ++table().last_id);
  return entry;
}

std::shared_ptr<Connection> demand_connection(Term node) {
  if (std::shared_ptr<Connection> known = find_connection(node)) return known;
  const std::lock_guard lock(table().mutex);
  if (!table().is_alive || node.same_word(local_node())) return nullptr;
  std::shared_ptr<Connection>& entry = table().connections[node.bits()];
  if (entry != nullptr) return entry;
  entry = std::make_shared<Connection>(node, ++table().last_id);
  Heap scratch;
  send_message(table().net_kernel, scratch.tuple("auto_connect"_atom, node, entry->handle(scratch)));
  return entry;
}

std::vector<std::shared_ptr<Connection>> all_connections() {
  const std::shared_lock lock(table().mutex);
  std::vector<std::shared_ptr<Connection>> all;
  all.reserve(table().connections.size());
  for (const auto& [name, connection] : table().connections) all.push_back(connection);
  return all;
}

bool establish(Connection& connection, Term controller, std::weak_ptr<ports::Waker> port, uint64_t flags) {
  const std::lock_guard lock(table().mutex);
  const LockedConnection state(connection);
  if (!table().is_alive || state->phase != Phase::pending) return false;
  if (controller.is_local_pid() && !watch_for_exit(controller)) return false;
  connection.open(*state, flags);
  state->controller = state->input_handler = controller;
  state->port = std::move(port);
  announce({connection.node, Term::small(connection.id), state->is_visible()});
  if ((flags & flags::kSpawn) == 0) state->ties.fail_requests("notsup"_atom);
  return true;
}

bool abort_if_pending(Connection& connection) {
  const std::lock_guard lock(table().mutex);
  if (LockedConnection(connection)->phase == Phase::up) return false;
  remove(connection, "normal"_atom);
  return true;
}

void close_connection(Connection& connection, Term reason) {
  const RefusalScope scope(Refusals::forbidden);  // or some would never hear of it
  const std::lock_guard lock(table().mutex);
  remove(connection, reason);
}

size_t set_subscription(Term pid, Subscription subscription, bool on) {
  const std::lock_guard lock(table().mutex);
  std::vector<Subscriber>& subscribers = table().subscribers;
  const auto is_alike = [&](const Subscriber& other) { return other.pid.same_word(pid) && other.wish == subscription; };
  if (!on) return std::erase_if(subscribers, is_alike);
  const auto count = static_cast<size_t>(std::ranges::count_if(subscribers, is_alike));
  if (watch_for_exit(pid)) subscribers.push_back({pid, subscription});
  return count;
}

}  // namespace clause::distribution
