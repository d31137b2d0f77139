// vm/process/other_nodes.h: the signals that processes send to other nodes. vm/distribution provides them.
//
// The connection to a node keeps the links and monitors that cross it. A process records only its own monitors, for
// their tags and aliases.
// Threads: the one that is running the process, with no lock held.
#pragma once

#include <atomic>

#include "vm/process/relations.h"
#include "vm/term/result.h"

namespace clause {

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
  enum class Sent : uint8_t {
    done,
    must_wait,  // it is queued, and the sender should await_room()
    busy,
    not_connected,
    too_large,
  };

  // The destination is a pid, an alias or a name on that node.
  virtual Sent send(Process& sender, Term node, Term destination, Term message, bool may_connect, bool may_suspend) = 0;
  // A builtin returns this to give `result` once the connection can take more from the process.
  virtual Result await_room(Process& sender, Term node, Term result) = 0;

  virtual bool link(Term pid, Term peer, bool priority) = 0;
  virtual void unlink(Term pid, Term peer) = 0;
  // The target is a pid or a name on that node.
  virtual bool monitor(Term pid, Term number, Term node, Term target) = 0;
  virtual void demonitor(Term pid, Term number, Term node) = 0;
  virtual void exit(Term pid, Term peer, Term reason) = 0;
  virtual void set_group_leader(Term pid, Term leader, Term peer) = 0;

  virtual bool request_spawn(Process& parent, Term node, const SpawnRequest& request) = 0;
  // Gives false if the request is not outstanding.
  virtual bool abandon_spawn(Term pid, Term number) = 0;

  // What process_info shows of the process's links, monitors or watchers on other nodes, in front of `tail`.
  virtual Term list_relations(Heap& heap, Term pid, Relation::Kind kind, Term tail) = 0;

protected:
  ~OtherNodes() = default;
};

// Null until the node first has a name.
inline constinit std::atomic<OtherNodes*> installed_other_nodes{nullptr};
inline OtherNodes* other_nodes() { return installed_other_nodes.load(std::memory_order_acquire); }

}  // namespace clause
