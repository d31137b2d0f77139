// vm/process/relations.cpp: making and breaking links, monitors and aliases.
//
// Threads: the one that is running the process.
#include "vm/process/relations.h"

#include <algorithm>

#include "vm/context/trace_hooks.h"
#include "vm/data/external_identities.h"
#include "vm/memory/references.h"
#include "vm/process/other_nodes.h"
#include "vm/process/port_signals.h"
#include "vm/process/process.h"

namespace clause {
namespace {

Relation* find(const Process& process, Term key, Relation::Kind kind) {
  Relation* relation = process.relations.find(key);
  return relation != nullptr && relation->kind == kind ? relation : nullptr;
}

void detach_monitor(Term watcher, const Relation& monitor) {
  if (monitor.peer.is_local_pid()) {
    post(monitor.peer, Signal::create(Signal::Kind::demonitor, watcher, monitor.key));
  } else if (monitor.peer.is_local_port()) {
    port_signal_target().demonitor(monitor.peer, watcher, monitor.key);
  } else if (monitor.is_remote) {
    other_nodes()->demonitor(watcher, monitor.key, monitor.peer);
  }
}

void forget_monitor(Process& process, Relation& monitor) {
  if (monitor.alias == AliasMode::until_unalias) {
    monitor = {.key = monitor.key, .kind = Relation::Kind::alias, .alias = AliasMode::until_unalias};
  } else {
    process.relations.erase(monitor);
  }
}

void send_link_exit(Term from, Term peer, Term reason) {
  if (peer.is_local_port()) {
    port_signal_target().linked_process_exited(peer, from, reason);
  } else {
    Signal* signal = Signal::create(Signal::Kind::link_exit, from, Term::nil(), reason);
    if (trace::watches(from)) trace::attach_exit_token(peer, signal);
    post(peer, signal);
  }
}

void send_down(Term from, Term watcher, Term number, Term reason) {
  post(watcher, Signal::create(Signal::Kind::down, from, number, reason));
}

void trace_link_change(Term pid, Term tag, Term peer) {
  if (trace::watches(pid) || trace::watches(peer)) trace::link_changed(pid, tag, peer);
}

void acknowledge_unlink(Term pid, const Signal& unlink_signal) {
  if (unlink_signal.from.is_local_port()) return;  // it has not kept its end
  post(unlink_signal.from, Signal::create(Signal::Kind::unlink_acknowledged, pid, unlink_signal.number));
}

void break_relation(Term pid, const Relation& relation, Term reason) {
  if (relation.kind == Relation::Kind::link) send_link_exit(pid, relation.key, reason);
  if (relation.kind == Relation::Kind::watcher) send_down(pid, relation.peer, relation.key, reason);
  if (relation.kind == Relation::Kind::monitor) detach_monitor(pid, relation);
}

bool by_kind_and_age(const Relation* left, const Relation* right) {
  return std::pair(left->kind, left->key.bits()) < std::pair(right->kind, right->key.bits());
}

AliasMode alias_mode_named(Term name) {
  if (name.same_word("demonitor"_atom)) return AliasMode::until_demonitor;
  if (name.same_word("reply_demonitor"_atom)) return AliasMode::until_reply;
  return name.same_word("explicit_unalias"_atom) ? AliasMode::until_unalias : AliasMode::none;
}

}  // namespace

bool parse_monitor_options(Term list, MonitorOptions& options) {
  for (; list.is_cons(); list = list.tail()) {
    if (list.head().same_word("priority"_atom)) {
      options.priority = true;
      continue;
    }
    if (!list.head().is_tuple_of(2)) return false;
    const Tuple option(list.head());
    if (option[0].same_word("tag"_atom)) {
      options.tag = option[1];
      continue;
    }
    options.alias = alias_mode_named(option[1]);
    if (!option[0].same_word("alias"_atom) || options.alias == AliasMode::none) return false;
  }
  return list.is_nil();
}

bool parse_priority_option(Term list, bool& priority) {
  for (; list.is_cons() && list.head().same_word("priority"_atom); list = list.tail()) priority = true;
  return list.is_nil();
}

Relation& record_link(Process& process, Term peer) {
  Relation* found = process.relations.find(peer);
  Relation& relation = found != nullptr ? *found : process.relations.insert(peer);
  relation.kind = Relation::Kind::link;
  return relation;
}

bool link(Process& process, Term peer, bool priority) {
  if (peer.same_word(process.id)) return true;
  if (find(process, peer, Relation::Kind::link) == nullptr) {
    if (trace::watches(process.id)) trace::linking(process.id, peer);
    const bool reached = peer.is_local_port() ? port_signal_target().link(peer, process.id)
                                              : post(peer, Signal::create(Signal::Kind::link, process.id));
    if (!reached) return false;
    trace_link_change(process.id, "link"_atom, peer);
  }
  record_link(process, peer).priority = priority;
  return true;
}

void unlink(Process& process, Term peer) {
  Relation* relation = find(process, peer, Relation::Kind::link);
  if (peer.is_local_port()) port_signal_target().unlink(peer, process.id);
  if (relation == nullptr) return;
  const Term number = next_reference_number();
  if (peer.is_local_pid() && post(peer, Signal::create(Signal::Kind::unlink, process.id, number))) {
    *relation = {.key = peer, .peer = number, .kind = Relation::Kind::unlinking};
  } else {
    process.relations.erase(*relation);
  }
  trace_link_change(process.id, "unlink"_atom, peer);
}

Term record_monitor(Process& process, Term number, Term peer, const MonitorOptions& options) {
  Parcel tag(options.tag);  // first, since it may be refused
  process.mailbox.note_new_monitor(number);
  Relation& relation = process.relations.insert(number);
  relation.kind = Relation::Kind::monitor;
  relation.peer = peer;
  relation.alias = options.alias;
  relation.priority = options.priority;
  relation.of_port = options.of_port;
  relation.is_remote = options.is_remote;
  relation.by_name = !options.name.is_none();
  if (relation.by_name) relation.name_index = options.name.atom_index();
  relation.tag = std::move(tag);
  return reference_with_number(process.heap, number, options.alias == AliasMode::none ? Term::nil() : process.id);
}

void record_watcher(Process& process, Term number, Term watcher) {
  Relation& relation = process.relations.insert(number);
  relation.kind = Relation::Kind::watcher;
  relation.peer = watcher;
}

void attach_monitor(Process& process, Term number, Term peer) {
  if (peer.is_local_pid() && post(peer, Signal::create(Signal::Kind::monitor, process.id, number))) return;
  if (peer.is_local_port() && port_signal_target().monitor(peer, process.id, number)) return;
  send_down(peer, process.id, number, "noproc"_atom);
}

Term demonitor(Process& process, Term number) {
  Relation* monitor = find(process, number, Relation::Kind::monitor);
  if (monitor == nullptr) return Term::none();
  const Term peer = monitor->peer;
  detach_monitor(process.id, *monitor);
  forget_monitor(process, *monitor);
  return peer;
}

bool unalias(Process& process, Term number) {
  Relation* relation = process.relations.find(number);
  if (relation == nullptr || relation->alias == AliasMode::none) return false;
  relation->alias = AliasMode::none;
  if (relation->kind == Relation::Kind::alias) process.relations.erase(*relation);
  return true;
}

Term monitored_item(Heap& heap, const Relation& monitor) {
  return monitor.by_name ? heap.tuple(Term::atom(monitor.name_index), local_node()) : monitor.peer;
}

std::vector<const Relation*> relations_of_kind(const Process& process, Relation::Kind kind) {
  std::vector<const Relation*> found;
  process.relations.for_each([&](const Relation& relation) {
    if (relation.kind == kind && !relation.is_remote) found.push_back(&relation);
  });
  std::sort(found.begin(), found.end(), by_kind_and_age);
  return found;
}

void apply_quiet_signal(Process& process, const Signal& signal) {
  Relation* ended = nullptr;
  switch (signal.kind) {
    case Signal::Kind::link:
      if (process.relations.find(signal.from) != nullptr) break;
      process.relations.insert(signal.from);
      if (trace::watches(process.id)) trace::process_event(process.id, "getting_linked"_atom, signal.from);
      break;
    case Signal::Kind::unlink:
      ended = find(process, signal.from, Relation::Kind::link);
      if (ended != nullptr && trace::watches(process.id))
        trace::process_event(process.id, "getting_unlinked"_atom, signal.from);
      acknowledge_unlink(process.id, signal);
      break;
    case Signal::Kind::unlink_acknowledged:
      ended = find(process, signal.from, Relation::Kind::unlinking);
      if (ended != nullptr && !ended->peer.same_word(signal.number)) ended = nullptr;
      break;
    case Signal::Kind::monitor: record_watcher(process, signal.number, signal.from); break;
    default: ended = find(process, signal.number, Relation::Kind::watcher);
  }
  if (ended != nullptr) process.relations.erase(*ended);
}

bool accept_down(Process& process, Signal& signal) {
  Relation* monitor = find(process, signal.number, Relation::Kind::monitor);
  if (monitor == nullptr) return false;
  if (signal.is_remote && signal.content.is_nil()) {  // the spawn that it was to watch has failed
    process.relations.erase(*monitor);
    return false;
  }
  Heap& heap = process.heap;
  const Term tag = monitor->tag.term().is_none() ? "DOWN"_atom : monitor->tag.copy_to(heap);
  const Term owner = monitor->alias == AliasMode::none ? Term::nil() : process.id;
  const Term content = signal.unpack(heap);
  const Term item = signal.is_remote ? Tuple(content)[0] : monitored_item(heap, *monitor);
  const Term reason = signal.is_remote ? Tuple(content)[1] : content;
  signal.content = heap.tuple(tag, reference_with_number(heap, signal.number, owner),
                              monitor->of_port ? "port"_atom : "process"_atom, item, reason);
  signal.priority = monitor->priority;
  forget_monitor(process, *monitor);
  return true;
}

bool accept_alias_message(Process& process, Signal& signal) {
  Relation* relation = process.relations.find(signal.number);
  if (relation == nullptr || relation->alias == AliasMode::none) return false;
  signal.priority = signal.priority && relation->priority && relation->kind == Relation::Kind::alias;
  if (relation->alias == AliasMode::until_reply) {
    if (relation->kind == Relation::Kind::monitor) detach_monitor(process.id, *relation);
    process.relations.erase(*relation);
  }
  return true;
}

void break_relations(Process& process, Term reason) {
  if (process.relations.size() <= 1) {
    process.relations.for_each([&](const Relation& relation) { break_relation(process.id, relation, reason); });
    return;
  }
  // A peer hears of a link first, and then of its monitors in the order that it made them.
  std::vector<const Relation*> all;
  all.reserve(process.relations.size());
  process.relations.for_each([&](const Relation& relation) { all.push_back(&relation); });
  std::sort(all.begin(), all.end(), by_kind_and_age);
  for (const Relation* relation : all) break_relation(process.id, *relation, reason);
}

void refuse_relation(Term pid, const Signal& signal, Term reason) {
  if (signal.kind == Signal::Kind::link) send_link_exit(pid, signal.from, reason);
  if (signal.kind == Signal::Kind::unlink) acknowledge_unlink(pid, signal);
  if (signal.kind == Signal::Kind::monitor) send_down(pid, signal.from, signal.number, reason);
}

}  // namespace clause
