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
#include "vm/distribution/control_message.h"
#include "vm/distribution/outbox.h"
#include "vm/process/other_nodes.h"
#include "vm/process/signal.h"

namespace clause::distribution {

// An exit reason, which is encoded once however many signals carry it.
class Reason {
public:
  Reason(Heap& its_heap, Term reason) : heap(its_heap), term_(reason) {}

  // Best called before any lock is taken. The peer must hear of an exit, so one that is too large becomes system_limit.
  Payload& encode();
  Term term() const { return term_; }

  Heap& heap;

private:
  Term term_;
  std::optional<Payload> payload_;
};

// These three need no lock.
void receive_message(const Arrival& signal);
Signal* exit_signal(Heap& heap, Signal::Kind kind, Term from, Term reason);
Term remote_parent_of(Heap& heap, Process& process);

class Ties {
public:
  Ties(Term node, Outbox& outbox) : node_(node), outbox_(outbox) {}

  // What the processes of this node do (ties.cpp).
  // The first two give whether anything has changed.
  bool link(Term pid, Term peer, bool priority);
  bool unlink(Term pid, Term peer);
  void monitor(Term pid, Term number, Term target);
  void demonitor(Term pid, Term number);
  void exit(Term pid, Term destination, Reason& reason, bool priority);
  void monitor_node(Term pid, bool on);
  void request_spawn(Term pid, const SpawnRequest& request, Term control, Payload& arguments);
  bool abandon_spawn(Term pid, Term number);
  bool involve(Term pid) const { return processes_.contains(pid.bits()); }
  void process_exited(Term pid, Reason& reason);
  Term list(Heap& heap, Term pid, Relation::Kind kind, Term tail) const;

  // Answers each outstanding spawn request with this error.
  void fail_requests(Term error);
  // For the end of the connection.
  void break_all();

  // What the other node does (arrivals.cpp), but for sending a message.
  void receive(Heap& heap, const Arrival& signal);

private:
  struct ByFields {
    static auto fields(const Identity& identity) {
      return std::tuple(identity.words, identity.creation, identity.node.bits());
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

  // The outbox keeps its senders for longer than any heap lasts.
  static Term as_sender(Term pid) { return pid.is_local_pid() ? pid : Term::nil(); }
  void send_exit(Operation operation, Term pid, Term peer, Reason& reason);
  void send_down(Term pid, Term item, Term watcher, Term reference, Reason& reason);
  void send_monitoring(Operation operation, Term pid, int64_t number, Term target);
  void post_down(Heap& heap, Term pid, int64_t number, Term target, Term reason) const;
  static void drop_monitor_of_request(Term pid, int64_t number);
  Term item_of(Heap& heap, Term target) const { return target.is_atom() ? heap.tuple(target, node_) : target; }

  void receive_link(Heap& heap, const Arrival& signal);
  void receive_unlink(Heap& heap, const Arrival& signal);
  void receive_unlink_acknowledgement(const Arrival& signal);
  void receive_link_exit(Heap& heap, const Arrival& signal);
  void receive_monitor(Heap& heap, const Arrival& signal);
  void receive_demonitor(const Arrival& signal);
  void receive_down(Heap& heap, const Arrival& signal);
  void receive_spawn_request(Heap& heap, const Arrival& signal);
  void receive_spawn_reply(Heap& heap, const Arrival& signal);

  Term node_;
  Outbox& outbox_;
  std::unordered_map<uint64_t, OfProcess> processes_;  // by the pid's word
  ByIdentity<Term> watched_by_name_;                   // the pid, by reference: a name may have moved on
  std::map<int64_t, Parcel> orphaned_requests_;        // the exit reason of a parent that asked for a link
  int64_t last_unlink_number_ = 0;
};

}  // namespace clause::distribution
