// vm/trace/port_events.cpp: the flags and the events of ports.
//
// Threads: one lock guards the records, and no other is taken under it. An event for a tracer that is a port takes that
// port's lock under the traced one's. Such a tracer therefore reports nothing itself.
#include "vm/trace/port_events.h"

#include "vm/erlang_ports/port_table.h"
#include "vm/trace/scheduling.h"

namespace clause::trace {
namespace {

using Subscriptions = std::map<int64_t, Subscription>;  // by the session's number

struct Record {
  std::optional<Watch> watch;
  Subscriptions subscriptions;
  bool is_tracer = false;
};

constinit std::mutex records_mutex;

std::unordered_map<uint64_t, Record>& records() {
  static auto* const all = new std::unordered_map<uint64_t, Record>;
  return *all;
}

// By session: kSend or kReceive, if its pattern for those events is `false`.
std::map<int64_t, uint32_t>& muted_flags() {
  static auto* const all = new std::map<int64_t, uint32_t>;
  return *all;
}

uint32_t muted_in(int64_t session) {
  const std::lock_guard lock(records_mutex);
  const auto found = muted_flags().find(session);
  return found != muted_flags().end() ? found->second : 0;
}

Record& record_of(Term port) {
  Record& record = records()[port.bits()];
  if (port.is_local_port() && !record.watch) record.watch.emplace(port);
  return record;
}

void drop_if_empty(Term port) {
  const Record& record = record_of(port);
  if (record.subscriptions.empty() && !record.is_tracer) records().erase(port.bits());
}

Subscriptions subscriptions_of(Term port) {
  const std::lock_guard lock(records_mutex);
  const auto found = records().find(port.bits());
  return found == records().end() || found->second.is_tracer ? Subscriptions() : found->second.subscriptions;
}

void forget(Term port) {
  const std::lock_guard lock(records_mutex);
  records().erase(port.bits());
}

// The record comes before the test: a port that is still open then sees it as it closes, and removes it.
bool keep_if_open(Term port) {
  if (!port.is_local_port() || LockedPort(port)) return true;
  forget(port);
  return false;
}

void report(Term port, uint32_t kind, const Event& event) {
  for (const auto& [session, to] : subscriptions_of(port)) {
    if ((to.flags & kind & ~muted_in(session)) != 0) send_event(to, port, kind, event);
  }
}

}  // namespace

Subscription port_subscription(const Session& session, Term port) {
  const Subscription found = subscriptions_of(port)[session.number];
  return is_live_tracer(found.tracer, port) ? found : Subscription{};
}

bool change_port_flags(const Session& session, Term port, bool turns_on, Subscription wanted) {
  Subscription changed = port_subscription(session, port);
  if (turns_on && port.is_local_port() && changed.flags != 0 && !changed.tracer.same_word(wanted.tracer)) return false;
  changed.flags = turns_on ? changed.flags | wanted.flags : changed.flags & ~wanted.flags;
  if (turns_on) changed.tracer = wanted.tracer;
  {
    const std::lock_guard lock(records_mutex);
    if (changed.tracer.is_local_port()) record_of(changed.tracer).is_tracer = true;
    record_of(port).subscriptions[session.number] = changed;
    if (changed.flags == 0) record_of(port).subscriptions.erase(session.number);
    drop_if_empty(port);
  }
  keep_if_open(changed.tracer);
  return keep_if_open(port);
}

void apply_filters_to_ports(const Session& session) {
  const std::lock_guard lock(records_mutex);
  muted_flags()[session.number] = (session.sends.is_on ? 0U : kSend) | (session.receives.is_on ? 0U : kReceive);
}

void forget_port_flags(int64_t session) {
  const std::lock_guard lock(records_mutex);
  muted_flags().erase(session);
  for (auto& [word, record] : records()) record.subscriptions.erase(session);
  std::erase_if(records(),
                [](const auto& entry) { return entry.second.subscriptions.empty() && !entry.second.is_tracer; });
}

bool traces_new_ports() { return !subscriptions_of("new_ports"_atom).empty(); }

void add_port_tracers(std::unordered_set<uint64_t>& tracers) {
  const std::lock_guard lock(records_mutex);
  for (const auto& [word, record] : records()) {
    for (const auto& [session, to] : record.subscriptions) tracers.insert(to.tracer.bits());
  }
}

void port_opened(Term port, Term owner, Term name) {
  Subscriptions inherited = subscriptions_of("new_ports"_atom);
  if (inherited.empty()) return;
  {
    const std::lock_guard lock(records_mutex);
    record_of(port).subscriptions = std::move(inherited);
  }
  report(port, kPorts, {"open"_atom, owner, name});
  port_event(port, "getting_linked"_atom, owner);
}

void port_event(Term port, Term tag, Term detail) {
  if (watches(port)) report(port, kPorts, {tag, detail});
}

void port_closed(Term port, Term reason, Term name) {
  if (!watches(port)) return;
  report(port, kPorts, {"closed"_atom, reason});
  if (!name.is_none()) report(port, kPorts, {"unregister"_atom, name});
  forget(port);
}

void port_received(Term port, Term sender, Term request) {
  Heap scratch;
  report(port, kReceive, {"receive"_atom, scratch.tuple(sender, request)});
}

void port_sent(Term port, Term receiver, Term message, bool has_arrived) {
  report(port, kSend, {has_arrived ? "send"_atom : "send_to_non_existing_process"_atom, message, receiver});
}

PortTurn::PortTurn(Term port) : port_(port) {
  port_task_starts(port);
  report(port, kRunning | kRunningPorts, {"in"_atom, Term::small(0)});
}

PortTurn::~PortTurn() {
  report(port_, kRunning | kRunningPorts, {"out"_atom, Term::small(0)});
  port_task_ended(port_);
}

}  // namespace clause::trace
