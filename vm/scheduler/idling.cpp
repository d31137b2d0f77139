// vm/scheduler/idling.cpp: how a scheduler without work searches, sleeps and is woken.
//
// Threads: as scheduler.h says.
// No wake-up is lost: rouse() follows a push with a read-modify-write of the state, and a sleep follows its own with a
// look at the queue. Whichever comes second sees what the other did. An offer of work may be missed, but it is made
// again after every time slice.
#include <algorithm>

#include "ports/expected_input.h"
#include "ports/reactor_polling.h"
#include "ports/trickle.h"
#include "vm/scheduler/safe_points.h"
#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"
#include "vm/scheduler/watchdog.h"

namespace clause {
namespace {

constexpr std::chrono::microseconds kSearchTime{50};
constexpr std::chrono::microseconds kGatheringTime{100};
// In nanoseconds.
constexpr int64_t kLongestTimedSleep = 86'400 * kNanosecondsPerSecond;
constexpr int64_t kShortIdleTime = kNanosecondsPerMillisecond / 2;

}  // namespace

void Scheduler::rouse() {
  State state = state_.load(std::memory_order_relaxed);
  while (!state_.compare_exchange_weak(state, is_asleep(state) ? State::searching : state)) {
  }
  if (state == State::sleeping) wake_up_.post();
  if (state == State::sleeping_in_reactor) ports::ReactorWait::interrupt();
}

bool Scheduler::look_for_work(int64_t now) {
  if (queue_.size() != 0 || next_deadline(index_) <= now || has_ripe_actions()) return true;
  if (const int64_t paused_until = paused_until_.load(std::memory_order_relaxed); paused_until != 0) {
    if (now < paused_until) return false;
    crosstalk_.end_backoff(crosstalk_reading(now, idle_since_.load(std::memory_order_relaxed)));
    paused_until_ = 0;
  }
  if (is_spare()) return false;
  for (size_t step = 1; step < all_.size(); ++step) {
    Scheduler& other = all_[(index_ + step) % all_.size()];
    if (other.offering_.load(std::memory_order_relaxed) && other.queue_.size() != 0 &&
        queue_.steal_from(other.queue_)) {
      victims_backlog_ = other.queue_.processes();
      return true;
    }
  }
  return false;
}

void Scheduler::find_work() {
  offering_.store(false, std::memory_order_relaxed);
  load_.note_idle();
  victims_backlog_ = 0;
  run_idle_hooks();
  if (has_next()) return;
  begin_rest(index_);
  const int64_t start = monotonic_time();
  idle_since_.store(start, std::memory_order_relaxed);
  state_ = State::searching;
  int64_t now = start;
  for (spin_.start(kSearchTime); !look_for_work(now); now = monotonic_time()) {
    if (spin_.goes_on()) {
      ports::offer_to_poll_reactor();
      ports::read_expected_input();
      if (queue_.size() == 0) act_as_io_thread(ports::poll_reactor_while_idle);
      if (queue_.size() == 0) spin_.yield();
    } else {
      ports::forget_expected_input();
      const bool expects_event = was_idle_briefly_ && now - start < kShortIdleTime && !is_spare();
      if (!expects_event || !sleep_in_reactor()) sleep(expects_event);
      spin_.start(kSearchTime);
    }
  }
  state_ = State::working;
  wake_watchdog();
  was_idle_briefly_ = now - start < kShortIdleTime;
  idle_time_.store(idle_time_.load(std::memory_order_relaxed) + now - start, std::memory_order_relaxed);
}

// Zero if there is something to do, and kNever if only another thread can end the sleep.
int64_t Scheduler::time_to_sleep() const {
  if (queue_.size() != 0 || has_ripe_actions()) return 0;
  const int64_t paused_until = paused_until_.load(std::memory_order_relaxed);
  const int64_t deadline = std::min(next_deadline(index_), paused_until != 0 ? paused_until : kNever);
  return deadline == kNever ? kNever : std::clamp<int64_t>(deadline - monotonic_time(), 0, kLongestTimedSleep);
}

void Scheduler::sleep(bool expects_event) {
  state_.exchange(State::sleeping);
  const int64_t time = time_to_sleep();
  if (expects_event && time >= kNanosecondsPerMillisecond) {
    ports::offer_to_wait_in_reactor(rouser_);
  } else {
    ports::stop_polling_reactor();
  }
  if (time == kNever) {
    wake_up_.wait();
  } else if (time != 0) {
    wake_up_.wait_for(std::chrono::nanoseconds(time));
  }
  // A post that comes too late for this sleep only cuts the next one short.
  state_.exchange(State::searching);
}

// Gives false if it cannot. The reactor counts in whole milliseconds, so it is no place to wait for a near timer.
bool Scheduler::sleep_in_reactor() {
  const ports::ReactorWait reactor;
  if (!reactor) return false;
  if (ports::Trickle::is_worth_gathering()) {
    state_.exchange(State::sleeping);
    if (time_to_sleep() >= kNanosecondsPerMillisecond) wake_up_.wait_for(kGatheringTime);
  }
  state_.exchange(State::sleeping_in_reactor);
  const int64_t time = std::min(time_to_sleep(), kLongestTimedSleep);
  const std::chrono::milliseconds whole(time / kNanosecondsPerMillisecond);
  if (whole.count() != 0) {
    waiting_in_reactor_ = std::exchange(current_, nullptr);
    ports::ReactorWait::wait_for(whole);
    current_ = std::exchange(waiting_in_reactor_, nullptr);
  }
  state_.exchange(State::searching);
  return time == 0 || whole.count() != 0;
}

}  // namespace clause
