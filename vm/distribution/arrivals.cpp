// vm/distribution/arrivals.cpp: acts on each signal from another node.
//
// A pid or a reference that has this node's name, but is of an earlier run, is valid and names nothing.
// Threads: a scheduler, under the connection's lock, but for a message.
#include "vm/builtins/requested_child.h"
#include "vm/context/trace_hooks.h"
#include "vm/distribution/ties.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/process/spawn.h"
#include "vm/support/refusal.h"

namespace clause::distribution {
namespace {

struct RemoteParent final : Attachment {
  static constexpr char kKey = 0;
  explicit RemoteParent(Term parent) : pid(parent) {}
  const Parcel pid;
};

// The process that a pid, a name or an alias stands for, which may be none of this node's.
Term receiver_of(Term destination) {
  if (destination.is_atom()) return find_name(destination);
  return destination.is(Kind::reference) ? destination.as<Reference>().owner : destination;
}

void post_arrival(Term pid, Signal* signal, Term from, Term token) {
  if (!token.is_nil() || trace::watches(pid)) trace::arriving_from_node(pid, signal, from, token);
  post(pid, signal);
}

// Tracing's lock may not be taken here, so the process reports the event itself.
void report_event(Term pid, Term tag, Term peer) {
  if (!trace::watches(pid)) return;
  run_on_process(pid, [tag, copy = std::make_shared<const Parcel>(peer)](Context* process) {
    if (process != nullptr) trace::process_event(process->id, tag, copy->term());
  });
}

void receive_group_leader(Term leader, Term to) {
  if (!to.is_local_pid()) return;
  Parcel copy(leader);
  const LockedInbox inbox(to);
  if (inbox.alive()) std::swap(inbox->group_leader, copy);
}

void receive_exit(Heap& heap, const Arrival& signal) {
  const Term pid = receiver_of(signal.to);
  if (!pid.is_local_pid()) return;
  Signal* exit = exit_signal(heap, Signal::Kind::exit, signal.from, signal.content);
  if (signal.to.is_reference()) {
    exit->number = reference_number(signal.to);
    exit->priority = (signal.flags & kHasPriority) != 0;
  }
  post_arrival(pid, exit, signal.from, signal.token);
}

}  // namespace

Term remote_parent_of(Heap& heap, Process& process) {
  const auto* parent = static_cast<const RemoteParent*>(attachment(process, &RemoteParent::kKey).get());
  return parent != nullptr ? parent->pid.copy_to(heap) : "undefined"_atom;
}

void receive_message(const Arrival& signal) {
  const Term pid = receiver_of(signal.to);
  if (!pid.is_local_pid()) return;
  Signal* message = Signal::message(signal.content);
  if (signal.to.is_reference()) {
    message->kind = Signal::Kind::alias_message;
    message->number = reference_number(signal.to);
    message->priority = (signal.flags & kHasPriority) != 0;
  }
  post_arrival(pid, message, signal.from, signal.token);
}

void Ties::receive(Heap& heap, const Arrival& signal) {
  switch (signal.operation) {
    case Operation::link: return receive_link(heap, signal);
    case Operation::old_unlink:
    case Operation::unlink: return receive_unlink(heap, signal);
    case Operation::unlink_acknowledged: return receive_unlink_acknowledgement(signal);
    case Operation::exit: return receive_link_exit(heap, signal);
    case Operation::exit2: return receive_exit(heap, signal);
    case Operation::monitor: return receive_monitor(heap, signal);
    case Operation::demonitor: return receive_demonitor(signal);
    case Operation::down: return receive_down(heap, signal);
    case Operation::group_leader: return receive_group_leader(signal.from, signal.to);
    case Operation::spawn_request: return receive_spawn_request(heap, signal);
    case Operation::spawn_reply: return receive_spawn_reply(heap, signal);
    default: return;
  }
}

void Ties::receive_link(Heap& heap, const Arrival& signal) {
  OfProcess* own = find_or_add(signal.to);
  if (own == nullptr) {
    outbox_.push(as_sender(signal.to), heap.tuple(code_of(Operation::exit), signal.to, signal.from, "noproc"_atom));
  } else if (own->links.try_emplace(identity_of(signal.from)).second) {
    report_event(signal.to, "getting_linked"_atom, signal.from);
  }
}

void Ties::receive_unlink(Heap& heap, const Arrival& signal) {
  if (OfProcess* own = find(signal.to)) {
    const auto link = own->links.find(identity_of(signal.from));
    if (link != own->links.end() && link->second.holds()) {
      own->links.erase(link);
      report_event(signal.to, "getting_unlinked"_atom, signal.from);
    }
  }
  if (signal.identifier.is_none()) return;
  outbox_.push(as_sender(signal.to),
               heap.tuple(code_of(Operation::unlink_acknowledged), signal.identifier, signal.to, signal.from));
}

void Ties::receive_unlink_acknowledgement(const Arrival& signal) {
  OfProcess* own = find(signal.to);
  if (own == nullptr) return;
  const auto link = own->links.find(identity_of(signal.from));
  if (link == own->links.end() || link->second.holds()) return;
  if (signal.identifier.same_word(Term::small(link->second.unlink_number))) own->links.erase(link);
}

void Ties::receive_link_exit(Heap& heap, const Arrival& signal) {
  OfProcess* own = find(signal.to);
  if (own == nullptr) return;
  const auto link = own->links.find(identity_of(signal.from));
  if (link == own->links.end() || !link->second.holds()) return;
  Signal* exit = exit_signal(heap, Signal::Kind::link_exit, signal.from, signal.content);
  exit->priority = link->second.priority;
  post_arrival(signal.to, exit, signal.from, signal.token);
  own->links.erase(link);
}

void Ties::receive_monitor(Heap& heap, const Arrival& signal) {
  const Term pid = receiver_of(signal.to);
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) {
    outbox_.push(as_sender(pid),
                 heap.tuple(code_of(Operation::down), signal.to, signal.from, signal.identifier, "noproc"_atom));
    return;
  }
  const Identity reference = identity_of(signal.identifier);
  own->watchers.emplace(reference, Watcher{identity_of(signal.from), signal.to.is_atom() ? signal.to : Term::none()});
  if (signal.to.is_atom()) watched_by_name_.emplace(reference, pid);
}

void Ties::receive_demonitor(const Arrival& signal) {
  const Identity reference = identity_of(signal.identifier);
  const auto by_name = watched_by_name_.extract(reference);
  if (OfProcess* own = find(by_name ? by_name.mapped() : signal.to)) own->watchers.erase(reference);
}

void Ties::receive_down(Heap& heap, const Arrival& signal) {
  OfProcess* own = find(signal.to);
  if (own == nullptr || !signal.identifier.is_local_reference()) return;
  const auto monitor = own->monitors.find(reference_number(signal.identifier).as_small());
  if (monitor == own->monitors.end()) return;
  post_down(heap, signal.to, monitor->first, monitor->second.term(), signal.content);
  own->monitors.erase(monitor);
}

// The control message is {Operation, Reference, Parent, GroupLeader, {Module, Function, Arity}, Options}.
void Ties::receive_spawn_request(Heap& heap, const Arrival& signal) {
  const Tuple control(signal.control);
  const Tuple call(control[4]);
  const Term reference = signal.identifier, parent = signal.from, arguments = signal.content;
  const RequestedChild child = create_requested_child(call[0], call[1], arguments, control[5], control[3]);
  const RefusalScope scope(Refusals::forbidden);  // or the child would never start
  const Term pid = child.process != nullptr ? child.process->id : Term::nil();
  if (child.link || child.monitor) {
    OfProcess& own = *find_or_add(pid);  // it has not run yet, so it is not exiting
    if (child.link) own.links.try_emplace(identity_of(parent));
    if (child.monitor) own.watchers.emplace(identity_of(reference), Watcher{identity_of(parent), Term::none()});
  }
  const Term made = Term::small((child.link ? kSpawnedWithLink : 0) | (child.monitor ? kSpawnedWithMonitor : 0));
  const Term result = pid.is_nil() ? child.error : pid;
  Term token = Term::nil();
  if (!signal.token.is_nil()) {
    const Term request = heap.tuple("spawn_request"_atom, reference, parent, control[3], control[4], control[5]);
    const Term reply = heap.tuple("spawn_reply"_atom, reference, pid.is_nil() ? "error"_atom : "ok"_atom, result);
    token = trace::token_for_spawn_reply(heap, signal.token, request, pid, reply, arguments);
  }
  outbox_.push(pid, control_message(heap, Operation::spawn_reply, token, reference, parent, made, result));
  if (child.process == nullptr) return;
  attachment(*child.process, &RemoteParent::kKey) = std::make_unique<RemoteParent>(parent);
  if (trace::watches(pid, trace::kSpawns)) {
    const auto facts = std::make_shared<const Parcel>(heap.tuple(parent, heap.tuple(call[0], call[1], arguments)));
    run_on_process(pid, [facts, is_linked = child.link](Context* process) {
      if (process != nullptr)
        trace::spawned_by_node(*process, Tuple(facts->term())[0], Tuple(facts->term())[1], is_linked);
    });
  }
  start_process(*child.process);
}

void Ties::receive_spawn_reply(Heap& heap, const Arrival& signal) {
  const Term to = signal.to, result = signal.content;
  if (!signal.identifier.is_local_reference() || !to.is_local_pid()) return;
  const int64_t number = reference_number(signal.identifier).as_small();
  OfProcess* own = find(to);
  const auto entry = own != nullptr ? own->requests.extract(number) : decltype(own->requests)::node_type();
  const Request* request = entry ? &entry.mapped() : nullptr;
  const auto orphan = orphaned_requests_.extract(number);
  const auto reply = [&](Term outcome) {
    const Term message = heap.tuple(request->reply_tag.term(), request->reference.term(), outcome, result);
    post_arrival(to, Signal::message(message), result, signal.token);
  };
  if (result.is_atom()) {
    if (request != nullptr && request->monitor) drop_monitor_of_request(to, number);
    if (request != nullptr && request->reply_on_error) reply("error"_atom);
    return;
  }
  if (request != nullptr && request->link) {
    own->links.try_emplace(identity_of(result), Link{.priority = request->priority_link});
    report_event(to, "link"_atom, result);
  } else if ((signal.flags & kSpawnedWithLink) != 0) {
    Reason reason(heap, orphan ? orphan.mapped().term() : "abandoned"_atom);
    send_exit(Operation::exit, to, result, reason);
  }
  if (request != nullptr && request->monitor) {
    own->monitors.emplace(number, result);
  } else if ((signal.flags & kSpawnedWithMonitor) != 0) {
    send_monitoring(Operation::demonitor, to, number, result);
  }
  if (request != nullptr && request->reply_on_success) reply("ok"_atom);
}

}  // namespace clause::distribution
