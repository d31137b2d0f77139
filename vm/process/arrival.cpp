// vm/process/arrival.cpp: what a process does with the signals in its inbox.
//
// Threads: the scheduler that is running the process.
#include "vm/context/trace_hooks.h"
#include "vm/memory/references.h"
#include "vm/process/process.h"
#include "vm/scheduler/scheduler.h"
#include "vm/support/refusal.h"

namespace clause {
namespace {

// Leaves signals that came after a fatal one for exit_process() to refuse.
void put_back(Inbox& inbox, Signal* first, Signal* last) {
  const LockedInbox locked(inbox);
  last->next = std::exchange(inbox.signals.first, first);
  if (last->next == nullptr) inbox.signals.last = last;
}

// A signal that did not become a message has been freed.
void report_arrival(Process& process, const Signal* signal, Term from, bool is_queued) {
  if (!is_queued) return trace::message_dropped(process, signal);
  if (signal->kind == Signal::Kind::link_exit) {
    trace::process_event(process.id, "getting_unlinked"_atom, Tuple(signal->content)[1]);
  }
  trace::message_arrived(process, from, *signal);
}

}  // namespace

void Process::handle_news() {
  if (killed) return;
  SignalList signals;
  int64_t alarm_time = 0;
  {
    const LockedInbox locked(inbox);
    signals = std::exchange(inbox.signals, {});
    alarm_time = std::exchange(inbox.alarm_time, 0);
    inbox.last_scheduler = Scheduler::current()->index();
    ReferenceClock::advance_to(inbox.reference_time.load(std::memory_order_relaxed));
    inbox.urgent = false;
    inherited_priority.store(Priority::low, std::memory_order_relaxed);
    inbox.has_news.store(false, std::memory_order_relaxed);
  }
  if (alarm_time != 0) alarm_rang(*this, alarm_time);
  const bool is_watched = trace::watches(id, trace::kMessages);
  if (signals.others == 0 && !is_watched) {
    if (signals.messages != 0) mailbox.append_all(signals);
    return;
  }
  const RefusalScope scope(Refusals::forbidden);  // or the rest of the signals would be lost
  Signal* signal = signals.first;
  while (signal != nullptr && !killed) {
    Signal* const next = std::exchange(signal->next, nullptr);
    const size_t length = mailbox.length();
    const Term from = signal->from;
    handle(signal);
    if (is_watched) report_arrival(*this, signal, from, mailbox.length() != length);
    signal = next;
  }
  if (signal != nullptr) put_back(inbox, signal, signals.last);
}

void Process::handle(Signal* signal) {
  switch (signal->kind) {
    case Signal::Kind::message: return mailbox.append(signal);
    case Signal::Kind::alias_message:
      return accept_alias_message(*this, *signal) ? mailbox.append(signal) : signal->destroy();
    case Signal::Kind::down: return accept_down(*this, *signal) ? mailbox.append(signal) : signal->destroy();
    case Signal::Kind::exit:
    case Signal::Kind::link_exit:
      handle_exit(signal);
      inbox.exit_signals.fetch_sub(1, std::memory_order_release);
      return;
    case Signal::Kind::callback:
      rare_state().callbacks.push(signal);
      end_time_slice();  // callbacks run between slices
      return;
    case Signal::Kind::reply: std::swap(held, signal); break;
    case Signal::Kind::resume: resumed = true; break;
    default: apply_quiet_signal(*this, *signal);
  }
  if (signal != nullptr) signal->destroy();
}

void Process::handle_exit(Signal* signal) {
  // The connection has looked up the link of an exit from another node.
  if (signal->kind == Signal::Kind::link_exit && !signal->is_remote) {
    Relation* link = relations.find(signal->from);
    if (link == nullptr || link->kind != Relation::Kind::link) return signal->destroy();
    signal->priority = link->priority;
    relations.erase(*link);
  } else if (!signal->number.is_nil()) {
    const Relation* alias = relations.find(signal->number);
    if (alias == nullptr || alias->alias == AliasMode::none) return signal->destroy();
    signal->priority = signal->priority && alias->priority && alias->kind == Relation::Kind::alias;
  }
  const Term reason = signal->is_remote ? Tuple(signal->content)[1] : signal->content;
  if (signal->kind == Signal::Kind::exit && reason.same_word("kill"_atom)) {
    kill("killed"_atom);
  } else if (trap_exit) {
    const Term content = signal->unpack(heap);
    signal->content = signal->is_remote ? heap.tuple("EXIT"_atom, Tuple(content)[0], Tuple(content)[1])
                                        : heap.tuple("EXIT"_atom, signal->from, content);
    return mailbox.append(signal);
  } else if (!reason.same_word("normal"_atom)) {
    kill(reason);
  } else if (signal->kind == Signal::Kind::link_exit && trace::watches(id)) {
    trace::process_event(id, "getting_unlinked"_atom, signal->is_remote ? Tuple(signal->content)[0] : signal->from);
  }
  signal->destroy();
}

}  // namespace clause
