// vm/distribution/ties.cpp: what the processes of this node do to their ties, and what the end of a connection does.
//
// Threads: under the connection's lock.
#include "vm/distribution/ties.h"

#include "vm/context/trace_hooks.h"
#include "vm/distribution/nodes.h"
#include "vm/memory/references.h"
#include "vm/process/inbox.h"
#include "vm/process/messages.h"

namespace clause::distribution {
namespace {

Term token_for_exit(Term pid, Term destination, Reason& reason) {
  return trace::watches(pid) ? trace::token_for_exit(reason.heap, pid, destination, reason.term()) : Term::nil();
}

}  // namespace

// Without the atom cache, which not every connection has.
Payload& Reason::encode() {
  while (!payload_ && !payload_.emplace(heap, /*uses_atom_cache=*/false).encode_whole(term_)) {
    payload_.reset();
    term_ = "system_limit"_atom;
  }
  return *payload_;
}

Signal* exit_signal(Heap& heap, Signal::Kind kind, Term from, Term reason) {
  Signal* signal = Signal::create(kind, Term::nil(), Term::nil(), heap.tuple(from, reason));
  signal->is_remote = true;
  return signal;
}

Ties::OfProcess* Ties::find(Term pid) {
  const auto found = processes_.find(pid.bits());
  return found != processes_.end() ? &found->second : nullptr;
}

Ties::OfProcess* Ties::find_or_add(Term pid) {
  if (OfProcess* known = find(pid)) return known;
  return pid.is_local_pid() && watch_for_exit(pid) ? &processes_[pid.bits()] : nullptr;
}

bool Ties::link(Term pid, Term peer, bool priority) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return false;
  const auto [entry, is_new] = own->links.try_emplace(identity_of(peer));
  const bool is_change = is_new || !entry->second.holds();
  Heap scratch;
  if (is_change) outbox_.push(pid, scratch.tuple(code_of(Operation::link), pid, peer));
  entry->second = {.priority = priority};
  return is_change;
}

bool Ties::unlink(Term pid, Term peer) {
  OfProcess* own = find(pid);
  if (own == nullptr) return false;
  const auto entry = own->links.find(identity_of(peer));
  if (entry == own->links.end() || !entry->second.holds()) return false;
  entry->second.unlink_number = ++last_unlink_number_;
  Heap scratch;
  outbox_.push(pid, scratch.tuple(code_of(Operation::unlink), Term::small(last_unlink_number_), pid, peer));
  return true;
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

// Only OTP 28 and later take an exit signal by an alias.
void Ties::exit(Term pid, Term destination, Reason& reason, bool priority) {
  if (destination.is_pid()) return send_exit(Operation::exit2, pid, destination, reason);
  Payload& payload = reason.encode();
  const int64_t flags = kIsExit | (priority ? kHasPriority : 0);
  const Term control = flagged_signal(reason.heap, flags, token_for_exit(pid, destination, reason), pid, destination);
  outbox_.push(pid, control, &payload, {.needed = flags::kFlaggedSignals});
}

void Ties::monitor_node(Term pid, bool on) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return;
  if (on) ++own->node_monitors;
  if (!on && own->node_monitors > 0) --own->node_monitors;
}

void Ties::request_spawn(Term pid, const SpawnRequest& request, Term control, Payload& arguments) {
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) return;
  own->requests.emplace(
      reference_number(request.reference).as_small(),
      Request{Parcel(request.reference), Parcel(request.reply_tag), request.link, request.priority_link,
              request.monitor, request.reply_on_success, request.reply_on_error});
  const Condition condition{.needed = flags::kSpawn};
  outbox_.push(pid, control, &arguments, condition);
  if (!outbox_.may_hold(condition)) fail_requests("notsup"_atom);
}

bool Ties::abandon_spawn(Term pid, Term number) {
  OfProcess* own = find(pid);
  if (own == nullptr || own->requests.erase(number.as_small()) == 0) return false;
  drop_monitor_of_request(pid, number.as_small());
  return true;
}

void Ties::process_exited(Term pid, Reason& reason) {
  const auto entry = processes_.extract(pid.bits());
  if (!entry) return;
  const OfProcess& own = entry.mapped();
  Heap& scratch = reason.heap;
  for (const auto& [peer, link] : own.links) {
    if (link.holds()) send_exit(Operation::exit, pid, make_identity(scratch, peer), reason);
  }
  for (const auto& [reference, watcher] : own.watchers) {
    watched_by_name_.erase(reference);
    send_down(pid, watcher.name.is_none() ? pid : watcher.name, make_identity(scratch, watcher.pid),
              make_identity(scratch, reference), reason);
  }
  for (const auto& [number, target] : own.monitors) send_monitoring(Operation::demonitor, pid, number, target.term());
  for (const auto& [number, request] : own.requests) {
    if (request.link) orphaned_requests_.emplace(number, reason.term());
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
      const Term pid = Term::from_bits(word);
      if (request.monitor) drop_monitor_of_request(pid, number);
      if (!request.reply_on_error) continue;
      send_message(pid, scratch.tuple(request.reply_tag.term(), request.reference.term(), "error"_atom, error));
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
      Signal* exit = exit_signal(scratch, Signal::Kind::link_exit, make_identity(scratch, peer), reason);
      exit->priority = link.priority;
      post(pid, exit);
    }
    for (size_t count = 0; count < own.node_monitors; ++count) send_message(pid, scratch.tuple("nodedown"_atom, node_));
  }
  processes_.clear();
  watched_by_name_.clear();
  orphaned_requests_.clear();
}

// As a payload a reason can go in fragments.
void Ties::send_exit(Operation operation, Term pid, Term peer, Reason& reason) {
  Heap& heap = reason.heap;
  Payload& payload = reason.encode();
  const Term token = token_for_exit(pid, peer, reason);
  if (outbox_.has_flag(flags::kExitPayload)) {
    const Operation with_payload = operation == Operation::exit ? Operation::payload_exit : Operation::payload_exit2;
    outbox_.push(pid, control_message(heap, with_payload, token, pid, peer), &payload);
  } else if (token.is_nil()) {
    outbox_.push(pid, heap.tuple(code_of(operation), pid, peer, reason.term()));
  } else {
    outbox_.push(pid, heap.tuple(code_of(traced_form_of(operation)), pid, peer, token, reason.term()));
  }
}

void Ties::send_down(Term pid, Term item, Term watcher, Term reference, Reason& reason) {
  Payload& payload = reason.encode();
  if (outbox_.has_flag(flags::kExitPayload)) {
    outbox_.push(pid, reason.heap.tuple(code_of(Operation::payload_down), item, watcher, reference), &payload);
  } else {
    outbox_.push(pid, reason.heap.tuple(code_of(Operation::down), item, watcher, reference, reason.term()));
  }
}

// The other node knows a monitor by its number alone, even if it is an alias here.
void Ties::send_monitoring(Operation operation, Term pid, int64_t number, Term target) {
  Heap scratch;
  const Term reference = reference_with_number(scratch, Term::small(number));
  outbox_.push(pid, scratch.tuple(code_of(operation), pid, target, reference), nullptr,
               {.needed = target.is_atom() ? flags::kMonitorByName : flags::kMonitor});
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

}  // namespace clause::distribution
