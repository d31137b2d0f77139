// vm/distribution/ties.h: the links, monitors and spawn requests that cross one connection, and the signals that make
// and break them.
//
// A change here and the signals that it causes happen under one lock, so each link and monitor fires exactly once: by
// the other node's signal, or by the end of the connection. An unlink is acknowledged, as between local processes.
// Threads: under the connection's lock. `pid` is always a process of this node.
#pragma once

#include <map>
#include <tuple>

#include "vm/data/external_identities.h"
#include "vm/distribution/outbox.h"
#include "vm/distribution/protocol.h"
#include "vm/process/other_nodes.h"
#include "vm/process/signal.h"

namespace clause::distribution {

class Ties {
public:
  Ties(Term node, Outbox& outbox) : node_(node), outbox_(outbox) {}

  // What the processes of this node do (ties.cpp).
  void link(Term pid, Term peer, bool priority);
  void unlink(Term pid, Term peer);
  void monitor(Term pid, Term number, Term target);
  void demonitor(Term pid, Term number);
  void exit(Term pid, Term peer, Term reason);
  void monitor_node(Term pid, bool on);
  // `encoded` is the request as the other node gets it.
  void request_spawn(Term pid, const SpawnRequest& request, Outgoing encoded);
  bool abandon_spawn(Term pid, Term number);
  void process_exited(Term pid, Term reason);
  Term list(Heap& heap, Term pid, Relation::Kind kind, Term tail) const;

  // Answers each outstanding spawn request with this error.
  void fail_requests(Term error);
  // For the end of the connection.
  void break_all();

  // What the other node does (arrivals.cpp). Gives false if the signal is not valid.
  bool receive(Heap& heap, Term control, Term payload);

private:
  struct ByFields {
    static auto fields(const Identity& identity) {
      return std::tuple(identity.words, identity.size, identity.creation, identity.node.bits());
    }
    bool operator()(const Identity& left, const Identity& right) const { return fields(left) < fields(right); }
  };
  template <class Value>
  using ByIdentity = std::map<Identity, Value, ByFields>;

  struct Link {
    int64_t unlink_number = 0;  // of the unlink that is not acknowledged yet
    bool priority = false;
    bool holds() const { return unlink_number == 0; }
  };
  struct Watcher {
    Identity pid;
    Term name;  // by which it found the process, or none()
  };
  struct Request {
    Parcel reference;
    Parcel reply_tag;
    bool link, priority_link, monitor, reply_on_success, reply_on_error;
  };
  struct OfProcess {
    ByIdentity<Link> links;
    ByIdentity<Watcher> watchers;        // by reference
    std::map<int64_t, Parcel> monitors;  // the pid or name, by the reference's number
    std::map<int64_t, Request> requests;
    size_t node_monitors = 0;
  };

  OfProcess* find(Term pid);
  // Null unless the term is a process of this node that has not begun to exit.
  OfProcess* find_or_add(Term pid);

  void send_exit(Heap& heap, Operation operation, Term pid, Term peer, Term reason);
  void send_down(Heap& heap, Term pid, Term item, Term watcher, Term reference, Term reason);
  void send_monitoring(Operation operation, Term pid, int64_t number, Term target);
  static void post_exit(Heap& heap, Signal::Kind kind, Term pid, Term from, Term reason, bool priority = false);
  void post_down(Heap& heap, Term pid, int64_t number, Term target, Term reason) const;
  static void drop_monitor_of_request(Term pid, int64_t number);
  static void fail_request(Heap& heap, Term pid, int64_t number, const Request& request, Term error);
  Term item_of(Heap& heap, Term target) const { return target.is_atom() ? heap.tuple(target, node_) : target; }

  bool receive_link(Heap& heap, Term from, Term to);
  bool receive_unlink(Heap& heap, Term number, Term from, Term to);
  bool receive_unlink_acknowledgement(Term number, Term from, Term to);
  bool receive_link_exit(Heap& heap, Term from, Term to, Term reason);
  bool receive_monitor(Heap& heap, Term from, Term target, Term reference);
  bool receive_demonitor(Term target, Term reference);
  bool receive_down(Heap& heap, Term to, Term reference, Term reason);
  bool receive_spawn_request(Heap& heap, Tuple control, Term arguments);
  bool receive_spawn_reply(Heap& heap, Term reference, Term to, Term flags, Term result);

  Term node_;
  Outbox& outbox_;
  std::unordered_map<uint64_t, OfProcess> processes_;  // by the pid's word
  ByIdentity<Term> watched_by_name_;                   // the pid, by reference: a name may have moved on
  std::map<int64_t, Parcel> orphaned_requests_;        // the exit reason of a parent that asked for a link
  int64_t last_unlink_number_ = 0;
};

}  // namespace clause::distribution
