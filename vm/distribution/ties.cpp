// vm/distribution/ties.cpp: what the processes of this node do to their ties, and what the end of a connection does.
//
// Threads: under the connection's lock.
#include "vm/distribution/ties.h"

#include "vm/distribution/nodes.h"
#include "vm/memory/references.h"
#include "vm/process/inbox.h"
#include "vm/process/messages.h"

namespace clause::distribution {

Ties::OfProcess* Ties::find(Term pid) {
  const auto found = processes_.find(pid.bits());
  return found != processes_.end() ? &found->second : nullptr;
}

Ties::OfProcess* Ties::find_or_add(Term pid) {
  if (OfProcess* known = find(pid)) return known;
  return pid.is_local_pid() && watch_for_exit(pid) ? &processes_[pid.bits()] : nullptr;
}

void Ties::link(Term pid, Term peer, bool priority) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return;
  const auto [entry, is_new] = own->links.try_emplace(identity_of(peer));
  Heap scratch;
  if (is_new || !entry->second.holds()) outbox_.push(pid, scratch.tuple(code_of(Operation::link), pid, peer));
  entry->second = {.priority = priority};
}

void Ties::unlink(Term pid, Term peer) {
  OfProcess* own = find(pid);
  if (own == nullptr) return;
  const auto entry = own->links.find(identity_of(peer));
  if (entry == own->links.end() || !entry->second.holds()) return;
  entry->second.unlink_number = ++last_unlink_number_;
  Heap scratch;
  outbox_.push(pid, scratch.tuple(code_of(Operation::unlink), Term::small(last_unlink_number_), pid, peer));
}

void Ties::monitor(Term pid, Term number, Term target) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return;
  own->monitors.emplace(number.as_small(), target);
  send_monitoring(Operation::monitor, pid, number.as_small(), target);
}

void Ties::demonitor(Term pid, Term number) {
  OfProcess* own = find(pid);
  if (own == nullptr) return;
  if (const auto monitor = own->monitors.extract(number.as_small())) {
    send_monitoring(Operation::demonitor, pid, monitor.key(), monitor.mapped().term());
  } else if (const auto request = own->requests.find(number.as_small()); request != own->requests.end()) {
    request->second.monitor = false;
  }
}

void Ties::exit(Term pid, Term peer, Term reason) {
  Heap scratch;
  send_exit(scratch, Operation::exit2, pid, peer, reason);
}

void Ties::monitor_node(Term pid, bool on) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return;
  if (on) ++own->node_monitors;
  if (!on && own->node_monitors > 0) --own->node_monitors;
}

void Ties::request_spawn(Term pid, const SpawnRequest& request, Outgoing encoded) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return;
  own->requests.emplace(
      reference_number(request.reference).as_small(),
      Request{Parcel(request.reference), Parcel(request.reply_tag), request.link, request.priority_link,
              request.monitor, request.reply_on_success, request.reply_on_error});
  encoded.needed_flags = flags::kSpawn;
  outbox_.push(std::move(encoded));
}

bool Ties::abandon_spawn(Term pid, Term number) {
  OfProcess* own = find(pid);
  if (own == nullptr || own->requests.erase(number.as_small()) == 0) return false;
  drop_monitor_of_request(pid, number.as_small());
  return true;
}

void Ties::process_exited(Term pid, Term reason) {
  const auto entry = processes_.extract(pid.bits());
  if (!entry) return;
  const OfProcess& own = entry.mapped();
  Heap scratch;
  for (const auto& [peer, link] : own.links) {
    if (link.holds()) send_exit(scratch, Operation::exit, pid, make_identity(scratch, peer), reason);
  }
  for (const auto& [reference, watcher] : own.watchers) {
    watched_by_name_.erase(reference);
    send_down(scratch, pid, watcher.name.is_none() ? pid : watcher.name, make_identity(scratch, watcher.pid),
              make_identity(scratch, reference), reason);
  }
  for (const auto& [number, target] : own.monitors) send_monitoring(Operation::demonitor, pid, number, target.term());
  for (const auto& [number, request] : own.requests) {
    if (request.link) orphaned_requests_.emplace(number, reason);
  }
}

Term Ties::list(Heap& heap, Term pid, Relation::Kind kind, Term tail) const {
  const auto found = processes_.find(pid.bits());
  if (found == processes_.end()) return tail;
  const OfProcess& own = found->second;
  if (kind == Relation::Kind::link) {
    for (const auto& [peer, link] : own.links) {
      if (link.holds()) tail = heap.cons(make_identity(heap, peer), tail);
    }
  } else if (kind == Relation::Kind::watcher) {
    for (const auto& [reference, watcher] : own.watchers) tail = heap.cons(make_identity(heap, watcher.pid), tail);
  } else {
    for (const auto& [number, target] : own.monitors) {
      tail = heap.cons(heap.tuple("process"_atom, item_of(heap, target.copy_to(heap))), tail);
    }
  }
  return tail;
}

void Ties::fail_requests(Term error) {
  Heap scratch;
  for (auto& [word, own] : processes_) {
    for (const auto& [number, request] : own.requests) {
      fail_request(scratch, Term::from_bits(word), number, request, error);
    }
    own.requests.clear();
  }
}

void Ties::break_all() {
  const Term reason = "noconnection"_atom;
  fail_requests(reason);
  for (const auto& [word, own] : processes_) {
    const Term pid = Term::from_bits(word);
    Heap scratch;
    for (const auto& [number, target] : own.monitors) post_down(scratch, pid, number, target.term(), reason);
    for (const auto& [peer, link] : own.links) {
      if (!link.holds()) continue;
      post_exit(scratch, Signal::Kind::link_exit, pid, make_identity(scratch, peer), reason, link.priority);
    }
    for (size_t count = 0; count < own.node_monitors; ++count) send_message(pid, scratch.tuple("nodedown"_atom, node_));
  }
  processes_.clear();
  watched_by_name_.clear();
  orphaned_requests_.clear();
}

// As a payload a reason can go in fragments. The peer must hear of an exit even if its reason cannot be sent.
void Ties::send_exit(Heap& heap, Operation operation, Term pid, Term peer, Term reason) {
  const Operation with_payload = operation == Operation::exit ? Operation::payload_exit : Operation::payload_exit2;
  const bool is_sent = outbox_.has_flag(flags::kExitPayload)
                           ? outbox_.push(pid, heap.tuple(code_of(with_payload), pid, peer), reason)
                           : outbox_.push(pid, heap.tuple(code_of(operation), pid, peer, reason));
  if (!is_sent) send_exit(heap, operation, pid, peer, "system_limit"_atom);
}

void Ties::send_down(Heap& heap, Term pid, Term item, Term watcher, Term reference, Term reason) {
  const bool is_sent =
      outbox_.has_flag(flags::kExitPayload)
          ? outbox_.push(pid, heap.tuple(code_of(Operation::payload_down), item, watcher, reference), reason)
          : outbox_.push(pid, heap.tuple(code_of(Operation::down), item, watcher, reference, reason));
  if (!is_sent) send_down(heap, pid, item, watcher, reference, "system_limit"_atom);
}

// The other node knows a monitor by its number alone, even if it is an alias here.
void Ties::send_monitoring(Operation operation, Term pid, int64_t number, Term target) {
  Heap scratch;
  const Term reference = reference_with_number(scratch, Term::small(number));
  outbox_.push(pid, scratch.tuple(code_of(operation), pid, target, reference), Term::none(),
               target.is_atom() ? flags::kMonitorByName : flags::kMonitor);
}

void Ties::post_exit(Heap& heap, Signal::Kind kind, Term pid, Term from, Term reason, bool priority) {
  Signal* signal = Signal::create(kind, Term::nil(), Term::nil(), heap.tuple(from, reason));
  signal->is_remote = true;
  signal->priority = priority;
  post(pid, signal);
}

void Ties::post_down(Heap& heap, Term pid, int64_t number, Term target, Term reason) const {
  const Term content = heap.tuple(item_of(heap, target), reason);
  Signal* signal = Signal::create(Signal::Kind::down, Term::nil(), Term::small(number), content);
  signal->is_remote = true;
  post(pid, signal);
}

void Ties::drop_monitor_of_request(Term pid, int64_t number) {
  Signal* signal = Signal::create(Signal::Kind::down, Term::nil(), Term::small(number), Term::nil());
  signal->is_remote = true;
  post(pid, signal);
}

void Ties::fail_request(Heap& heap, Term pid, int64_t number, const Request& request, Term error) {
  if (request.monitor) drop_monitor_of_request(pid, number);
  if (!request.reply_on_error) return;
  send_message(pid, heap.tuple(request.reply_tag.term(), request.reference.term(), "error"_atom, error));
}

}  // namespace clause::distribution
