// vm/process/exit.cpp: the end of a process, and the hooks that run then.
//
// A process first gives up its name and whatever it owns, and only then closes its inbox and tells anyone. So whoever
// learns of the exit, by any means, finds those things gone.
// Threads: the scheduler that is running the process.
#include <cstdlib>

#include "vm/context/trace_hooks.h"
#include "vm/process/names.h"
#include "vm/process/process.h"
#include "vm/process/suspension.h"

namespace clause {
namespace {

constinit std::array<ExitHook::Function, 8> hook_functions{};
constinit size_t hook_count = 0;

// Gives the hooks that were armed, and the name that the process had.
std::pair<uint8_t, Term> begin_exit(Inbox& inbox) {
  const LockedInbox locked(inbox);
  inbox.exiting.store(true, std::memory_order_release);
  if (!inbox.name.is_none()) release_name(inbox.name);
  return {std::exchange(inbox.exit_hooks, 0), std::exchange(inbox.name, Term::none())};
}

void give_up_possessions(Process& process, uint8_t hooks, Term reason) {
  for (size_t index = 0; hooks >> index != 0; ++index) {
    if ((hooks >> index & 1) != 0) hook_functions[index](process, reason);
  }
  if (process.alarm != nullptr) discard_alarm(process);
  if (process.rare == nullptr) return;
  for (const auto& [key, attached] : std::exchange(process.rare->attachments, {})) {
    if (attached != nullptr) attached->process_exited(process, reason);
  }
  end_all_suspensions(process);
}

Signal* close_inbox(Inbox& inbox) {
  const LockedInbox locked(inbox);
  inbox.owner.store(Term::none(), std::memory_order_release);
  return std::exchange(inbox.signals, {}).first;
}

void refuse_signals(Term pid, Signal* signal, Term reason) {
  while (signal != nullptr) {
    if (signal->kind == Signal::Kind::callback) signal->callback()(nullptr);
    // A port takes its link for granted once it has sent it, and closes with its owner's reason.
    if (signal->is_quiet()) refuse_relation(pid, *signal, signal->from.is_local_port() ? reason : "noproc"_atom);
    std::exchange(signal, signal->next)->destroy();
  }
}

// A link or a monitor that came before the process ended by itself deserves the true reason.
void accept_last_relations(Process& process) {
  Signal* first = nullptr;
  Signal* last = nullptr;
  {
    const LockedInbox inbox(process.inbox);
    if (inbox->signals.others == 0) return;
    first = inbox->signals.first;
    last = inbox->signals.last;
  }
  // Senders only ever append, so this much of the list can be read without the lock.
  for (Signal* signal = first;; signal = signal->next) {
    if (signal->may_kill()) return;
    if (signal->is_quiet()) {
      apply_quiet_signal(process, *signal);
      signal->kind = Signal::Kind::message;  // so that refuse_signals() only frees it
    }
    if (signal == last) return;
  }
}

}  // namespace

ExitHook::ExitHook(Function function) noexcept : bit_(static_cast<uint8_t>(1U << hook_count)) {
  if (hook_count == hook_functions.size()) std::abort();
  hook_functions[hook_count++] = function;
}

bool ExitHook::arm(Term pid) const {
  const LockedInbox inbox(pid);
  if (inbox.alive()) inbox->exit_hooks |= bit_;
  return inbox.alive();
}

void exit_process(Process& process, Term reason) {
  if (!process.killed && process.inbox.has_news.load(std::memory_order_relaxed)) accept_last_relations(process);
  process.killed = true;
  const auto [hooks, name] = begin_exit(process.inbox);
  give_up_possessions(process, hooks, reason);
  const bool is_watched = trace::watches(process.id, trace::kMessages | trace::kWakeUps);
  if (is_watched) trace::exited(process, reason, name);
  Signal* unhandled = close_inbox(process.inbox);
  release_pid(process.id);
  break_relations(process, reason);
  if (is_watched) trace::forget_tokens(process.id);
  if (process.rare != nullptr) refuse_signals(process.id, process.rare->callbacks.first, reason);
  refuse_signals(process.id, unhandled, reason);
  const std::shared_ptr<Heap> heir = process.rare != nullptr ? process.rare->heir : nullptr;
  if (heir != nullptr) heir->take_over(process.heap);
  free_process(process);
}

}  // namespace clause
