// vm/process/other_nodes.h: the signals that processes send to other nodes. vm/distribution provides them.
//
// The connection to a node keeps the links and monitors that cross it. A process records only its own monitors, for
// their tags and aliases.
// Threads: the one that is running the process, with no lock held.
#pragma once

#include <atomic>

#include "vm/process/names.h"
#include "vm/process/relations.h"
#include "vm/term/atoms.h"
#include "vm/term/result.h"

namespace clause {

struct SendOptions {
  bool may_suspend = true;
  bool may_connect = true;
  bool priority = false;
};

// What a builtin that sends is to give.
struct SendResults {
  Term sent;
  Term busy = Term::boolean(false);
  Term not_connected = Term::boolean(false);
};

struct SpawnRequest {
  Term reference;
  Term module, function, arguments;
  Term options;  // those that are for the other node
  Term reply_tag;
  bool link, priority_link, monitor, reply_on_success, reply_on_error;
};

// A function that gives a bool gives false, having done nothing, if this node is not alive.
class OtherNodes {
public:
  // The destination is a pid, an alias or a name on that node. The builtin returns this, which may be any action.
  virtual Result send(Process& sender, Term node, Term destination, Term message, SendOptions options,
                      SendResults results) = 0;
  // A builtin returns this to give `result` once the connection can take more from the process.
  virtual Result await_room(Process& sender, Term node, Term result) = 0;

  virtual bool link(Term pid, Term peer, bool priority) = 0;
  virtual void unlink(Term pid, Term peer) = 0;
  // The target is a pid or a name on that node.
  virtual bool monitor(Term pid, Term number, Term node, Term target) = 0;
  virtual void demonitor(Term pid, Term number, Term node) = 0;
  // The destination is a pid or an alias.
  virtual void exit(Term pid, Term destination, Term reason, bool priority) = 0;
  virtual void set_group_leader(Term pid, Term leader, Term peer) = 0;

  virtual bool request_spawn(Process& parent, Term node, const SpawnRequest& request) = 0;
  // Gives false if the request is not outstanding.
  virtual bool abandon_spawn(Term pid, Term number) = 0;

  // The process on another node that has spawned this one, or `undefined`.
  virtual Term parent_of(Heap& heap, Process& process) = 0;
  // What process_info shows of the process's links, monitors or watchers on other nodes, in front of `tail`.
  virtual Term list_relations(Heap& heap, Term pid, Relation::Kind kind, Term tail) = 0;

protected:
  ~OtherNodes() = default;
};

// Whether the node is to get its name from a peer. While net_kernel runs it then counts as alive, and reaches nobody.
inline constinit std::atomic<bool> has_dynamic_name{false};
inline bool awaits_name() { return has_dynamic_name && !find_name("net_kernel"_atom).is_none(); }

// Null until the node first has a name.
inline constinit std::atomic<OtherNodes*> installed_other_nodes{nullptr};
inline OtherNodes* other_nodes() { return installed_other_nodes.load(std::memory_order_acquire); }

}  // namespace clause
