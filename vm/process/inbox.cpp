// vm/process/inbox.cpp: the table of processes, and posting to their inboxes.
//
// Pids count upwards. A pid's low bits index an array of slot numbers; a pid whose entry is taken is skipped.
// Threads: any may look up and post; only schedulers allocate and free.
#include "vm/process/inbox.h"

#include <algorithm>

#include "vm/context/process_hooks.h"
#include "vm/context/trace_hooks.h"
#include "vm/process/process.h"
#include "vm/process/process_count.h"
#include "vm/process/slots.h"
#include "vm/scheduler/scheduler.h"
#include "vm/support/address_space.h"
#include "vm/support/sparse_array.h"

namespace clause {
namespace {

// A flood of quiet signals must not pile up behind a process that sleeps for ever.
constexpr uint32_t kMaxQuietSignals = 32;

struct alignas(kCacheLineBytes) Table {
  std::atomic<uint32_t>* slot_of_pid = nullptr;
  uint64_t pid_mask = 0;
} table;

struct alignas(kCacheLineBytes) {
  std::atomic<uint64_t> first_unreserved{0};
} pids;

// The pids that this scheduler may give out without touching the common counter.
struct ReservedPids {
  static constexpr uint64_t kLongestRun = 64;

  uint64_t take() {
    // They are given up once another scheduler has begun on greater ones.
    const bool was_checked = std::exchange(reserved_pids_are_current, true);
    if (!was_checked && pids.first_unreserved.load(std::memory_order_relaxed) != end) *this = {};
    if (next == end) {
      run = std::clamp<uint64_t>(2 * run, 1, kLongestRun);
      next = pids.first_unreserved.fetch_add(run, std::memory_order_relaxed);
      end = next + run;
    }
    return next++;
  }

  uint64_t next = 0;
  uint64_t end = 0;
  uint64_t run = 0;
};

constinit thread_local ReservedPids reserved_pids;

std::atomic<uint32_t>& entry_of(Term pid) { return table.slot_of_pid[pid.identity_number() & table.pid_mask]; }

Term claim_pid(uint32_t slot) {
  for (;;) {
    const Term pid = Term::pid(reserved_pids.take());
    uint32_t expected = kNoSlot;
    if (entry_of(pid).compare_exchange_strong(expected, slot, std::memory_order_acq_rel)) return pid;
  }
}

// Gives the process if it may be waiting in a run queue at less than its new priority.
const Runnable* inherit_priority(const LockedInbox& inbox) {
  const Priority senders = Scheduler::running_priority();
  std::atomic<Priority>& inherited = inbox->process->inherited_priority;
  if (senders >= Priority::normal || senders >= inherited.load(std::memory_order_relaxed)) return nullptr;
  inherited.store(senders, std::memory_order_relaxed);
  return inbox->asleep ? nullptr : inbox->process;
}

}  // namespace

void create_process_table(size_t limit) {
  limit = affordable_count(limit, sizeof(Slot), 8);
  start_counting_processes(limit);
  table.pid_mask = std::bit_ceil(limit) - 1;
  table.slot_of_pid = sparse_array<std::atomic<uint32_t>>(table.pid_mask + 1);
  create_slots(limit);
}

Process* allocate_process() {
  if (!count_new_process()) return nullptr;
  const uint32_t slot = take_slot();
  return new (slots[slot].process) Process(slots[slot].inbox, claim_pid(slot));
}

void release_pid(Term pid) {
  entry_of(pid).store(kNoSlot, std::memory_order_release);
  count_ended_process();
}

void free_process(Process& process) {
  const Slot* slot = reinterpret_cast<Slot*>(&process.inbox);
  process.~Process();
  give_back_slot(static_cast<uint32_t>(slot - slots));
}

std::vector<Term> all_processes() {
  std::vector<Term> found;
  found.reserve(process_count());
  for_each_slot([&](Slot& slot) {
    const LockedInbox inbox(slot.inbox);
    if (const Term owner = inbox->owner; owner.is_local_pid()) found.push_back(owner);
  });
  std::sort(found.begin(), found.end(), [](Term left, Term right) { return left.bits() < right.bits(); });
  return found;
}

LockedInbox::LockedInbox(Term pid) : inbox_(nullptr) {
  const uint32_t slot = entry_of(pid).load(std::memory_order_acquire);
  if (slot == kNoSlot) return;
  Inbox& inbox = slots[slot].inbox;
  inbox.lock.lock();
  if (inbox.owner.load().same_word(pid)) {
    inbox_ = &inbox;
  } else {
    inbox.lock.unlock();
  }
}

// The owner is read last, so that the other two cannot be those of a later process in the same slot.
bool is_surely_alive(Term pid) {
  const uint32_t slot = entry_of(pid).load(std::memory_order_acquire);
  if (slot == kNoSlot) return false;
  const Inbox& inbox = slots[slot].inbox;
  return inbox.exit_signals == 0 && !inbox.exiting && inbox.owner.load().same_word(pid);
}

void LockedInbox::announce(bool urgent) {
  Inbox& inbox = *std::exchange(inbox_, nullptr);
  inbox.has_news.store(true, std::memory_order_relaxed);
  inbox.urgent |= urgent;
  const bool wakes = urgent && std::exchange(inbox.asleep, false);
  Scheduler::note_signal_to(inbox.last_scheduler);
  inbox.lock.unlock();
  // Whoever ends the sleep has the process to itself until it is queued.
  if (!wakes) return;
  if (trace::watches(inbox.owner, trace::kWakeUps)) trace::woken(*inbox.process);
  Scheduler::wake(*inbox.process, inbox.last_scheduler);
}

bool try_post(Term pid, Signal* signal) {
  LockedInbox inbox(pid);
  if (!inbox.exists()) return false;
  inbox->signals.push(signal);
  inbox.pass_reference_time();
  if (signal->may_kill()) inbox->exit_signals.fetch_add(1, std::memory_order_relaxed);
  const Runnable* overdue = signal->is_request() ? inherit_priority(inbox) : nullptr;
  inbox.announce(!signal->is_quiet() || inbox->signals.others > kMaxQuietSignals);
  if (overdue != nullptr) Scheduler::promote(overdue);
  return true;
}

bool post(Term pid, Signal* signal) {
  if (try_post(pid, signal)) return true;
  signal->destroy();
  return false;
}

void ring_alarm(Term pid, int64_t deadline) {
  LockedInbox inbox(pid);
  if (!inbox.alive()) return;
  inbox->alarm_time = std::max(inbox->alarm_time, deadline);
  inbox.announce(true);
}

}  // namespace clause
