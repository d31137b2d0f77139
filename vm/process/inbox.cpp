// vm/process/inbox.cpp: the table of processes, and posting to their inboxes.
//
// Pids count upwards. A pid's low bits index an array of slot numbers; a pid whose entry is taken is skipped. Slots are
// reused last in, first out, so that a new process finds its memory in the cache.
// Threads: any may look up and post; only schedulers allocate and free.
#include "vm/process/inbox.h"

#include <algorithm>
#include <mutex>

#include "vm/exec/process_hooks.h"
#include "vm/process/process.h"
#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"
#include "vm/support/address_space.h"
#include "vm/support/sparse_array.h"

namespace clause {
namespace {

constexpr uint32_t kNoSlot = 0;
constexpr uint32_t kSlotsPerBatch = 256;
// A flood of quiet signals must not pile up behind a process that sleeps for ever.
constexpr uint32_t kMaxQuietSignals = 32;

struct alignas(kCacheLineBytes) Slot {
  Inbox inbox;
  alignas(Process) std::byte process[sizeof(Process)];
};

struct FreeSlots {
  uint32_t first = kNoSlot;
  uint32_t count = 0;
};

struct alignas(kCacheLineBytes) Table {
  Slot* slots = nullptr;
  std::atomic<uint32_t>* slot_of_pid = nullptr;
  uint64_t pid_mask = 0;
  size_t limit = 0;
} table;

struct alignas(kCacheLineBytes) Counters {
  std::atomic<uint64_t> next_pid{0};
  std::atomic<size_t> processes{0};
} counters;

// Each scheduler has free slots of its own, and comes here only for a whole batch.
std::mutex batches_mutex;
std::vector<FreeSlots> spare_batches;
std::atomic<uint32_t> slots_made{kNoSlot + 1};
constinit thread_local FreeSlots own_slots;
constinit thread_local FreeSlots own_full_batch;

void push_slot(FreeSlots& list, uint32_t slot) {
  table.slots[slot].inbox.next_free = std::exchange(list.first, slot);
  ++list.count;
}

FreeSlots fetch_batch() {
  constexpr uint32_t kNewSlots = 32;
  const std::lock_guard lock(batches_mutex);
  FreeSlots batch;
  if (!spare_batches.empty()) {
    batch = spare_batches.back();
    spare_batches.pop_back();
    return batch;
  }
  const uint32_t start = slots_made.load(std::memory_order_relaxed);
  for (uint32_t slot = start + kNewSlots; slot-- > start;) {
    new (&table.slots[slot].inbox) Inbox;
    push_slot(batch, slot);
  }
  slots_made.store(start + kNewSlots, std::memory_order_release);
  return batch;
}

uint32_t take_slot() {
  if (own_slots.count == 0) own_slots = own_full_batch.count != 0 ? std::exchange(own_full_batch, {}) : fetch_batch();
  --own_slots.count;
  return std::exchange(own_slots.first, table.slots[own_slots.first].inbox.next_free);
}

void give_back_slot(uint32_t slot) {
  if (own_slots.count == kSlotsPerBatch) {
    if (own_full_batch.count != 0) {
      const std::lock_guard lock(batches_mutex);
      spare_batches.push_back(own_full_batch);
    }
    own_full_batch = std::exchange(own_slots, {});
  }
  push_slot(own_slots, slot);
}

std::atomic<uint32_t>& entry_of(Term pid) { return table.slot_of_pid[pid.identity_number() & table.pid_mask]; }

Term claim_pid(uint32_t slot) {
  for (;;) {
    const Term pid = Term::pid(counters.next_pid.fetch_add(1, std::memory_order_relaxed));
    uint32_t expected = kNoSlot;
    if (entry_of(pid).compare_exchange_strong(expected, slot, std::memory_order_acq_rel)) return pid;
  }
}

}  // namespace

void create_process_table(size_t limit) {
  limit = affordable_count(limit, sizeof(Slot), 8);
  table.limit = limit;
  table.pid_mask = std::bit_ceil(limit) - 1;
  table.slot_of_pid = sparse_array<std::atomic<uint32_t>>(table.pid_mask + 1);
  // Each scheduler may hold two batches, and a process that it has yet to free.
  table.slots = sparse_array<Slot>(limit + (scheduler_count() + 1) * (2 * kSlotsPerBatch + 1));
}

Process* allocate_process() {
  if (counters.processes.fetch_add(1, std::memory_order_acquire) >= table.limit) {
    counters.processes.fetch_sub(1, std::memory_order_relaxed);
    return nullptr;
  }
  const uint32_t slot = take_slot();
  return new (table.slots[slot].process) Process(table.slots[slot].inbox, claim_pid(slot));
}

void release_pid(Term pid) {
  entry_of(pid).store(kNoSlot, std::memory_order_release);
  counters.processes.fetch_sub(1, std::memory_order_release);
}

void free_process(Process& process) {
  const Slot* slot = reinterpret_cast<Slot*>(&process.inbox);
  process.~Process();
  give_back_slot(static_cast<uint32_t>(slot - table.slots));
}

size_t process_count() { return counters.processes.load(std::memory_order_relaxed); }

size_t process_limit() { return table.limit; }

std::vector<Term> all_processes() {
  std::vector<Term> pids;
  pids.reserve(process_count());
  const uint32_t end = slots_made.load(std::memory_order_acquire);
  for (uint32_t slot = kNoSlot + 1; slot < end; ++slot) {
    const LockedInbox inbox(table.slots[slot].inbox);
    if (!inbox->owner.is_none()) pids.push_back(inbox->owner);
  }
  std::sort(pids.begin(), pids.end(), [](Term left, Term right) { return left.bits() < right.bits(); });
  return pids;
}

LockedInbox::LockedInbox(Term pid) : inbox_(nullptr) {
  const uint32_t slot = entry_of(pid).load(std::memory_order_acquire);
  if (slot == kNoSlot) return;
  Inbox& inbox = table.slots[slot].inbox;
  inbox.lock.lock();
  if (inbox.owner.same_word(pid)) {
    inbox_ = &inbox;
  } else {
    inbox.lock.unlock();
  }
}

void LockedInbox::announce(bool urgent) {
  Inbox& inbox = *std::exchange(inbox_, nullptr);
  inbox.has_news.store(true, std::memory_order_relaxed);
  inbox.urgent |= urgent;
  const bool wakes = urgent && std::exchange(inbox.asleep, false);
  Scheduler::note_signal_to(inbox.last_scheduler);
  inbox.lock.unlock();
  // Whoever ends the sleep has the process to itself until it is queued.
  if (wakes) Scheduler::wake(*inbox.process, inbox.last_scheduler);
}

bool try_post(Term pid, Signal* signal) {
  LockedInbox inbox(pid);
  if (!inbox.exists()) return false;
  inbox->signals.push(signal);
  if (signal->may_kill()) inbox->exit_signals.fetch_add(1, std::memory_order_relaxed);
  inbox.announce(!signal->is_quiet() || inbox->signals.others > kMaxQuietSignals);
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
