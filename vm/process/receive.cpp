// vm/process/receive.cpp: the receive instructions, and their timeouts.
//
// Most timeouts are cancelled, so ending a receive leaves the process's alarm where it is. An alarm that rings before
// the current deadline is simply set again. A timeout is up only when an alarm has rung, never by a look at the clock,
// so that it cannot overtake the message of an earlier timer.
// Threads: the scheduler that is running the process.
#include "vm/context/receive.h"

#include "vm/context/trace_hooks.h"
#include "vm/process/process.h"
#include "vm/process/timers.h"
#include "vm/scheduler/clock.h"

namespace clause {

struct Alarm {
  Timer timer;
  int64_t set_for = kNever;
  int64_t receive_deadline = kNever;
};

namespace {

constexpr int64_t kMaxTimeout = UINT32_MAX;  // milliseconds

void ensure_alarm(Alarm& alarm) {
  if (alarm.set_for <= alarm.receive_deadline) return;
  alarm.set_for = alarm.receive_deadline;
  set_alarm(alarm.timer, alarm.set_for);
}

void start_timeout(Process& process, int64_t milliseconds) {
  if (process.alarm == nullptr) process.alarm = new Alarm{.timer = {.destination = process.id}};
  process.alarm->receive_deadline = monotonic_time() + milliseconds * kNanosecondsPerMillisecond;
  process.timeout_running = true;
  ensure_alarm(*process.alarm);
}

void end_receive(Process& process) {
  process.mailbox.rewind();
  process.timeout_running = false;
  process.timed_out = false;
}

}  // namespace

void alarm_rang(Process& process, int64_t time) {
  Alarm& alarm = *process.alarm;
  if (alarm.set_for <= time) alarm.set_for = kNever;
  if (!process.timeout_running) return;
  if (alarm.receive_deadline <= time) {
    process.timed_out = true;
  } else {
    ensure_alarm(alarm);
  }
}

void discard_alarm(Process& process) {
  cancel_alarm(process.alarm->timer);
  delete std::exchange(process.alarm, nullptr);
}

Result peek_message(Context& context) {
  Process& process = Process::of(context);
  if (!process.mailbox.has_unseen()) {
    // Once the time is up, a stream of other messages must not keep the receive going.
    if (!process.timed_out && !process.handle_signals()) return Context::stop();
    if (!process.mailbox.has_unseen()) return Term::none();
  }
  return trace::watches(context.id) ? trace::peeking(context) : process.mailbox.peek(process.heap);
}

void skip_message(Context& context) {
  Process::of(context).mailbox.skip();
  context.charge(1);
}

const MailboxLayout& mailbox_layout() {
#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // Context has virtual functions, but is the first base
  static_assert(offsetof(Signal, next) == 0);
  static constexpr MailboxLayout kLayout{offsetof(Process, mailbox.ordinary_.cursor),
                                         offsetof(Process, mailbox.has_priority_queue_), offsetof(Signal, packed),
                                         offsetof(Signal, content)};
  return kLayout;
}

void remove_message(Context& context) {
  Process& process = Process::of(context);
  if (trace::watches(context.id, trace::kMessages)) trace::receiving(context);
  process.mailbox.remove();
  end_receive(process);
}

Result receive_timed_out(Context& context, Term timeout) {
  Process& process = Process::of(context);
  if (process.timeout_running && !process.timed_out) return Term::boolean(false);
  if (process.timed_out || timeout.same_word(Term::small(0))) {
    if (!process.timed_out) process.polled_in_vain.store(true, std::memory_order_relaxed);
    if (trace::watches(context.id)) trace::receive_timed_out(context);
    end_receive(process);
    return Term::boolean(true);
  }
  if (timeout.same_word("infinity"_atom)) {
    if (process.alarm != nullptr) process.alarm->receive_deadline = kNever;
    process.timeout_running = true;
    return Term::boolean(false);
  }
  if (!timeout.is_small() || timeout.as_small() < 0 || timeout.as_small() > kMaxTimeout) {
    end_receive(process);
    return fail("timeout_value"_atom);
  }
  start_timeout(process, timeout.as_small());
  return Term::boolean(false);
}

Term reserve_marker(Context& context) { return Process::of(context).mailbox.reserve_marker(); }

void bind_marker(Context& context, Term marker, Term reference) {
  if (reference.is_local_reference()) Process::of(context).mailbox.bind_marker(marker, reference_number(reference));
}

void use_marker(Context& context, Term reference) {
  if (reference.is_local_reference()) Process::of(context).mailbox.use_marker(reference_number(reference));
}

void clear_marker(Context& context, Term reference) {
  if (reference.is_local_reference()) Process::of(context).mailbox.clear_marker(reference_number(reference));
}

}  // namespace clause
