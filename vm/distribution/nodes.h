// vm/distribution/nodes.h: this node's life, the table of its connections, and who is told as they come and go.
//
// The node is alive from erlang:setnode/2 until net_kernel ends. A node's nodeup precedes all that it sends, and its
// nodedown follows all of that and precedes the next nodeup.
// Threads: any. One lock guards it all; see connection.h for the order.
#pragma once

#include <memory>
#include <vector>

#include "vm/distribution/connection.h"

namespace clause::distribution {

// Gives false if the node has a name, or net_kernel is not running.
bool become_alive(Term name, uint32_t creation);

// These give null if there is none. The last two make a pending one if they can; the last also has net_kernel connect.
std::shared_ptr<Connection> find_connection(Term node);
std::shared_ptr<Connection> reserve_connection(Term node);
std::shared_ptr<Connection> demand_connection(Term node);
std::vector<std::shared_ptr<Connection>> all_connections();

// Calls the action with the state of the connection to the node, locked, and makes a connection first if need be. Gives
// false if this node is not alive.
template <class Action>
bool with_connection(Term node, Action action) {
  while (const std::shared_ptr<Connection> connection = demand_connection(node)) {
    const LockedConnection state(*connection);
    if (state->phase == Connection::Phase::closed) continue;
    action(*state);
    return true;
  }
  return false;
}

// Gives false unless the connection was pending, and the controller lives. `port` is empty for a process.
bool establish(Connection& connection, Term controller, std::weak_ptr<ports::Waker> port, uint64_t flags);
// Gives false, having done nothing, if the connection is up.
bool abort_if_pending(Connection& connection);
// Breaks all that crosses the connection, and leaves its controller alone.
void close_connection(Connection& connection, Term reason);

// The options of net_kernel:monitor_nodes/2.
struct Subscription {
  bool of_visible = true;
  bool of_hidden = false;
  bool with_type = false;
  bool with_reason = false;
  bool with_id = false;
  bool as_map = false;
  bool operator==(const Subscription&) const = default;
};

// Adds one, or removes all that are like it. Gives how many the process had.
size_t set_subscription(Term pid, Subscription subscription, bool on);

// Has whatever the process has to do with other nodes ended when it exits. Gives false if it has begun to.
bool watch_for_exit(Term pid);

}  // namespace clause::distribution
