// vm/distribution/arrivals.cpp: checks each signal from another node, and acts on it.
//
// A pid or a reference that has this node's name, but is of an earlier run, is valid and names nothing.
// Threads: a scheduler, under the connection's lock.
#include "vm/builtins/requested_child.h"
#include "vm/distribution/ties.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/process/spawn.h"

namespace clause::distribution {
namespace {

struct Form {
  Operation plain;  // what it does
  size_t arity;     // zero for an operation that does not exist
  bool has_payload = false;
};

// The elements that matter are in the same places in each form of an operation. Tokens of seq_trace are dropped.
Form form_of(int64_t code) {
  using enum Operation;
  switch (const auto operation = static_cast<Operation>(code >= 0 && code <= UINT8_MAX ? code : 0)) {
    case node_link: return {operation, 1};
    case link:
    case old_unlink:
    case group_leader: return {operation, 3};
    case exit:
    case exit2:
    case monitor:
    case demonitor:
    case unlink:
    case unlink_acknowledged: return {operation, 4};
    case down:
    case spawn_reply: return {operation, 5};
    case send:
    case send_with_sender: return {send, 3, true};
    case traced_send:
    case traced_send_with_sender: return {send, 4, true};
    case send_to_name: return {send_to_name, 4, true};
    case traced_send_to_name: return {send_to_name, 5, true};
    case send_to_alias: return {send_to_alias, 3, true};
    case traced_send_to_alias: return {send_to_alias, 4, true};
    case traced_exit: return {exit, 5};
    case payload_exit: return {exit, 3, true};
    case traced_payload_exit: return {exit, 4, true};
    case traced_exit2: return {exit2, 5};
    case payload_exit2: return {exit2, 3, true};
    case traced_payload_exit2: return {exit2, 4, true};
    case payload_down: return {down, 4, true};
    case spawn_request: return {spawn_request, 6, true};
    case traced_spawn_request: return {spawn_request, 7, true};
    case traced_spawn_reply: return {spawn_reply, 6};
    default: return {operation, 0};
  }
}

bool is_remote_pid(Term term) { return term.is(Kind::external_pid); }

bool receive_message(Term to, Term message) {
  if (to.is_local_pid()) send_message(to, message);
  return to.is_pid();
}

bool receive_message_by_name(Term name, Term message) {
  if (name.is_atom()) receive_message(find_name(name), message);
  return name.is_atom();
}

bool receive_message_by_alias(Term alias, Term message) {
  if (alias.is(Kind::reference) && alias.as<Reference>().owner.is_local_pid()) {
    post(alias.as<Reference>().owner,
         Signal::create(Signal::Kind::alias_message, Term::nil(), reference_number(alias), message));
  }
  return alias.is_reference();
}

bool receive_group_leader(Term leader, Term to) {
  if (!leader.is_pid() || !to.is_pid()) return false;
  if (!to.is_local_pid()) return true;
  Parcel copy(leader);
  const LockedInbox inbox(to);
  if (inbox.alive()) std::swap(inbox->group_leader, copy);
  return true;
}

}  // namespace

bool Ties::receive(Heap& heap, Term control, Term payload) {
  if (!control.is_tuple() || Tuple(control).arity() == 0 || !Tuple(control)[0].is_small()) return false;
  const Tuple fields(control);
  const Form form = form_of(fields[0].as_small());
  if (fields.arity() != form.arity || payload.is_none() == form.has_payload) return false;
  const Term reason = form.has_payload ? payload : fields[form.arity - 1];
  switch (form.plain) {
    case Operation::send: return receive_message(fields[2], payload);
    case Operation::send_to_name: return receive_message_by_name(fields[3], payload);
    case Operation::send_to_alias: return receive_message_by_alias(fields[2], payload);
    case Operation::link: return receive_link(heap, fields[1], fields[2]);
    case Operation::old_unlink: return receive_unlink(heap, Term::none(), fields[1], fields[2]);
    case Operation::unlink: return receive_unlink(heap, fields[1], fields[2], fields[3]);
    case Operation::unlink_acknowledged: return receive_unlink_acknowledgement(fields[1], fields[2], fields[3]);
    case Operation::exit: return receive_link_exit(heap, fields[1], fields[2], reason);
    case Operation::exit2:
      if (!fields[1].is_pid() || !fields[2].is_pid()) return false;
      if (fields[2].is_local_pid()) post_exit(heap, Signal::Kind::exit, fields[2], fields[1], reason);
      return true;
    case Operation::monitor: return receive_monitor(heap, fields[1], fields[2], fields[3]);
    case Operation::demonitor: return receive_demonitor(fields[2], fields[3]);
    case Operation::down: return receive_down(heap, fields[2], fields[3], reason);
    case Operation::group_leader: return receive_group_leader(fields[1], fields[2]);
    case Operation::spawn_request: return receive_spawn_request(heap, fields, payload);
    case Operation::spawn_reply: return receive_spawn_reply(heap, fields[1], fields[2], fields[3], fields[4]);
    default: return true;
  }
}

bool Ties::receive_link(Heap& heap, Term from, Term to) {
  if (!is_remote_pid(from) || !to.is_pid()) return false;
  if (OfProcess* own = find_or_add(to)) {
    own->links.try_emplace(identity_of(from));
  } else {
    // The outbox keeps its senders for longer than the heap lasts.
    outbox_.push(to.is_local_pid() ? to : Term::nil(), heap.tuple(code_of(Operation::exit), to, from, "noproc"_atom));
  }
  return true;
}

bool Ties::receive_unlink(Heap& heap, Term number, Term from, Term to) {
  if (!is_remote_pid(from) || !to.is_pid() || !(number.is_none() || number.is_integer())) return false;
  if (OfProcess* own = find(to)) {
    const auto link = own->links.find(identity_of(from));
    if (link != own->links.end() && link->second.holds()) own->links.erase(link);
  }
  if (number.is_none()) return true;
  return outbox_.push(to.is_local_pid() ? to : Term::nil(),
                      heap.tuple(code_of(Operation::unlink_acknowledged), number, to, from));
}

bool Ties::receive_unlink_acknowledgement(Term number, Term from, Term to) {
  if (!is_remote_pid(from) || !to.is_pid() || !number.is_integer()) return false;
  OfProcess* own = find(to);
  if (own == nullptr) return true;
  const auto link = own->links.find(identity_of(from));
  if (link != own->links.end() && !link->second.holds() && number.same_word(Term::small(link->second.unlink_number))) {
    own->links.erase(link);
  }
  return true;
}

bool Ties::receive_link_exit(Heap& heap, Term from, Term to, Term reason) {
  if (!is_remote_pid(from) || !to.is_pid()) return false;
  OfProcess* own = find(to);
  if (own == nullptr) return true;
  const auto link = own->links.find(identity_of(from));
  if (link == own->links.end() || !link->second.holds()) return true;
  post_exit(heap, Signal::Kind::link_exit, to, from, reason, link->second.priority);
  own->links.erase(link);
  return true;
}

bool Ties::receive_monitor(Heap& heap, Term from, Term target, Term reference) {
  if (!is_remote_pid(from) || !(target.is_pid() || target.is_atom()) || !reference.is_reference()) return false;
  const Term pid = target.is_atom() ? find_name(target) : target;
  OfProcess* own = find_or_add(pid);
  if (own == nullptr) {
    send_down(heap, pid.is_local_pid() ? pid : Term::nil(), target, from, reference, "noproc"_atom);
    return true;
  }
  own->watchers.emplace(identity_of(reference), Watcher{identity_of(from), target.is_atom() ? target : Term::none()});
  if (target.is_atom()) watched_by_name_.emplace(identity_of(reference), pid);
  return true;
}

bool Ties::receive_demonitor(Term target, Term reference) {
  if (!reference.is_reference()) return false;
  const auto by_name = watched_by_name_.extract(identity_of(reference));
  if (OfProcess* own = find(by_name ? by_name.mapped() : target)) own->watchers.erase(identity_of(reference));
  return true;
}

bool Ties::receive_down(Heap& heap, Term to, Term reference, Term reason) {
  if (!to.is_pid() || !reference.is_reference()) return false;
  OfProcess* own = find(to);
  if (own == nullptr || !reference.is_local_reference()) return true;
  const auto monitor = own->monitors.find(reference_number(reference).as_small());
  if (monitor == own->monitors.end()) return true;
  post_down(heap, to, monitor->first, monitor->second.term(), reason);
  own->monitors.erase(monitor);
  return true;
}

bool Ties::receive_spawn_request(Heap& heap, Tuple control, Term arguments) {
  const Term reference = control[1], parent = control[2], group_leader = control[3], call = control[4];
  if (!reference.is_reference() || !is_remote_pid(parent) || !group_leader.is_pid() || !call.is_tuple_of(3)) {
    return false;
  }
  const RequestedChild child =
      create_requested_child(Tuple(call)[0], Tuple(call)[1], arguments, control[5], group_leader);
  const Term pid = child.process != nullptr ? child.process->id : Term::nil();
  if (child.link || child.monitor) {
    OfProcess& own = *find_or_add(pid);  // it has not run yet, so it is not exiting
    if (child.link) own.links.try_emplace(identity_of(parent));
    if (child.monitor) own.watchers.emplace(identity_of(reference), Watcher{identity_of(parent), Term::none()});
  }
  const Term made = Term::small((child.link ? kSpawnedWithLink : 0) | (child.monitor ? kSpawnedWithMonitor : 0));
  outbox_.push(pid,
               heap.tuple(code_of(Operation::spawn_reply), reference, parent, made, pid.is_nil() ? child.error : pid));
  if (child.process != nullptr) start_process(*child.process);
  return true;
}

bool Ties::receive_spawn_reply(Heap& heap, Term reference, Term to, Term flags, Term result) {
  if (!reference.is_reference() || !to.is_pid() || !flags.is_small() || !(is_remote_pid(result) || result.is_atom())) {
    return false;
  }
  if (!reference.is_local_reference() || !to.is_local_pid()) return true;
  const int64_t number = reference_number(reference).as_small();
  OfProcess* own = find(to);
  const auto entry = own != nullptr ? own->requests.extract(number) : decltype(own->requests)::node_type();
  const auto orphan = orphaned_requests_.extract(number);
  if (result.is_atom()) {
    if (entry) fail_request(heap, to, number, entry.mapped(), result);
    return true;
  }
  if (entry && entry.mapped().link) {
    own->links.try_emplace(identity_of(result), Link{.priority = entry.mapped().priority_link});
  } else if ((flags.as_small() & kSpawnedWithLink) != 0) {
    send_exit(heap, Operation::exit, to, result, orphan ? orphan.mapped().term() : "abandoned"_atom);
  }
  if (entry && entry.mapped().monitor) {
    own->monitors.emplace(number, result);
  } else if ((flags.as_small() & kSpawnedWithMonitor) != 0) {
    send_monitoring(Operation::demonitor, to, number, result);
  }
  if (entry && entry.mapped().reply_on_success) {
    send_message(to, heap.tuple(entry.mapped().reply_tag.term(), entry.mapped().reference.term(), "ok"_atom, result));
  }
  return true;
}

}  // namespace clause::distribution
