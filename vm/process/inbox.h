// vm/process/inbox.h: the part of a process that other threads may touch, and the table that finds it by pid.
//
// An inbox stays where it is for ever (slots.h), so any thread may lock one that it has found and then see whose it is.
// Threads: any, with the inbox's lock. That may be taken under a timer queue's, a port's or a table's, and none of
// those is taken under it.
// Invariants:
//   1. Signals are queued in the order that their senders took the lock, which is the causal order.
//   2. No wake-up is lost: a process falls asleep, and a sender finds it asleep, under the same lock.
//   3. A process that is not asleep is in exactly one run queue, or running.
#pragma once

#include <algorithm>

#include "vm/memory/references.h"
#include "vm/process/signal.h"
#include "vm/support/spin_lock.h"

namespace clause {

class Process;

// Signals in the order of their arrival.
struct SignalList {
  Signal* first = nullptr;
  Signal* last = nullptr;
  uint32_t messages = 0;
  uint32_t others = 0;

  void push(Signal* signal) {
    (first == nullptr ? first : last->next) = signal;
    last = signal;
    ++(signal->kind == Signal::Kind::message ? messages : others);
  }
};

struct Inbox {
  SpinLock lock;
  std::atomic<bool> has_news{false};  // a hint that the owner reads without the lock
  bool urgent = false;                // some of the news is worth waking for
  bool asleep = false;
  // Signals are still taken, to be answered once the process has given up what it owns.
  std::atomic<bool> exiting{false};
  uint8_t exit_hooks = 0;
  uint16_t last_scheduler = 0;
  std::atomic<Term> owner{Term::none()};  // the pid; none() once the inbox is closed
  Process* process = nullptr;
  SignalList signals;
  int64_t alarm_time = 0;  // the deadline of the alarm that has rung, or zero
  // The latest ReferenceClock of the process or of any sender. The process may read it without the lock.
  std::atomic<int64_t> reference_time{0};
  std::atomic<uint32_t> exit_signals{0};  // sent and not yet handled
  uint32_t next_free = 0;
  Term name = Term::none();
  Parcel group_leader;
};

// Holds the lock of a process's inbox, if there is such a process.
class LockedInbox {
public:
  explicit LockedInbox(Term pid);
  explicit LockedInbox(Inbox& inbox) : inbox_(&inbox) { inbox.lock.lock(); }
  LockedInbox(const LockedInbox&) = delete;
  LockedInbox& operator=(const LockedInbox&) = delete;
  ~LockedInbox() {
    if (inbox_ != nullptr) inbox_->lock.unlock();
  }

  bool exists() const { return inbox_ != nullptr; }
  bool alive() const { return exists() && !inbox_->exiting; }
  Inbox* operator->() const { return inbox_; }

  // Passes this thread's ReferenceClock on to the process.
  void pass_reference_time() const {
    std::atomic<int64_t>& time = inbox_->reference_time;
    time.store(std::max(time.load(std::memory_order_relaxed), ReferenceClock::now()), std::memory_order_relaxed);
  }

  // Drops the lock, having noted that there is news, and makes the process runnable if the news is urgent.
  void announce(bool urgent);

private:
  Inbox* inbox_;
};

// Takes no lock. Gives false too if the process has exit signals to handle, which may end it.
bool is_surely_alive(Term pid);

// Takes over the signal. Gives false if there is no such process.
bool post(Term pid, Signal* signal);
// The same, but a signal that is refused remains the caller's.
bool try_post(Term pid, Signal* signal);

void ring_alarm(Term pid, int64_t deadline);

void create_process_table(size_t limit);
// A burst of spawns reserves a run of pids. Before each time slice, so that later spawns still get greater pids.
inline constinit thread_local bool reserved_pids_are_current = false;
inline void recheck_reserved_pids() { reserved_pids_are_current = false; }
// A process with a fresh pid and a closed inbox, or null if the limit has been reached.
Process* allocate_process();
// Two steps, once the inbox is closed. After the first, the process no longer counts towards the limit.
void release_pid(Term pid);
void free_process(Process& process);

}  // namespace clause
