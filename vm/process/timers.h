// vm/process/timers.h: timers that send a message, and alarms that end a receive.
//
// Each scheduler has a queue with its own lock, adds to no other, and sleeps until its earliest deadline. When that
// comes it fires what is due in all the queues, by deadline, so the order does not depend on where a timer was set.
// Threads: any scheduler. The watchdog fires timers too.
#pragma once

#include <optional>
#include <unordered_map>

#include "vm/term/term.h"

namespace clause {

class Context;
struct Signal;
class TimerQueue;

struct Timer {
  static constexpr size_t kNotQueued = SIZE_MAX;

  Term destination;                            // a pid, or for a message perhaps a name
  Term number = Term::small(Term::kMaxSmall);  // of its reference; orders timers with the same deadline
  Signal* message = nullptr;                   // null in an alarm
  Term starter = Term::none();                 // the pid that answers for its memory
  TimerQueue* queue = nullptr;
  size_t position = kNotQueued;  // guarded by the queue's lock
};

void create_timer_queues(size_t schedulers);

// Copies the message. A timer for a pid ends with that process.
void start_timer(Context& starter, Term number, int64_t deadline, Term destination, Term message);
// Both give the deadline, unless the timer has fired or been cancelled.
std::optional<int64_t> read_timer(Term number);
std::optional<int64_t> cancel_timer(Term number);

// For finding and ending a process that runs away. The keys are the bits of pids.
std::unordered_map<uint64_t, size_t> timer_bytes_by_starter();
void cancel_timers_started_by(Term pid);

// An alarm belongs to its process, which may set it again at any time and must cancel it before freeing it.
void set_alarm(Timer& alarm, int64_t deadline);
void cancel_alarm(Timer& alarm);

}  // namespace clause
