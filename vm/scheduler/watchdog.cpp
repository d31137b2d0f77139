// vm/scheduler/watchdog.cpp: notices held schedulers, and finds others to do their work. Being the one
// thread that wakes by the clock, it also gives freed memory back to the system, and notices jumps of the system's
// clock.
//
// A scheduler's heartbeat goes up each time that it does its chores. One whose thread computes while its heartbeat
// stands still is held. Processor time decides, so that a thread which has only lost its core is left alone.
// Threads: the watchdog's own, but for the two functions of the header.
// No wake-up is lost: the watchdog sets `parked` and then reads the schedulers' states, and a scheduler sets its state
// and then reads `parked`. All four accesses are seq_cst.
#include "vm/scheduler/watchdog.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "ports/output_stream.h"
#include "vm/memory/blocks.h"
#include "vm/memory/memory_limit.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

constexpr std::chrono::milliseconds kTick{2};
constexpr int kQuietTicksBeforeParking = 10;
// The memory limit must also notice growth that no reductions pay for, such as that of a socket's queue.
constexpr size_t kMostGrowthInTick = size_t{8} << 20;

// In nanoseconds of the held thread's processor time.
constexpr int64_t kHeldBriefly = 1 * kNanosecondsPerMillisecond;  // worth an idle scheduler's help
constexpr int64_t kHeldLong = 6 * kNanosecondsPerMillisecond;     // worth a busy one's, or a spare's
// In nanoseconds by the clock, for a thread that waits for something and so uses no processor time.
constexpr int64_t kBlockedLong = 100 * kNanosecondsPerMillisecond;

// In nanoseconds. Memory that is released and soon needed again costs page faults.
constexpr int64_t kReleasePeriodWhenIdle = 1 * kNanosecondsPerSecond;
constexpr int64_t kReleasePeriodWhenBusy = 5 * kNanosecondsPerSecond;
constexpr std::chrono::minutes kClockCheckPeriodWhenIdle{1};

void follow_os_clock() {
  if (offset_state() == OffsetState::is_volatile && warp_to_os_time()) announce_time_warp();
}

// Never destroyed: the thread may still be running when the program exits.
struct Parking {
  std::mutex mutex;
  std::condition_variable woken;
};
Parking* parking = nullptr;
constinit std::atomic<bool> parked{false};

}  // namespace

class Watchdog {
public:
  void run() {
    for (;;) {
      watch_until_quiet();
      if (Scheduler::are_stopping()) return;
      // Memory that an idle VM has freed is released soon, but not at every pause of one that is only lightly loaded.
      const std::chrono::nanoseconds delay(latest_release_ + kReleasePeriodWhenIdle - monotonic_time());
      const bool has_work = delay.count() > 0 && park(delay);
      if (has_work) continue;
      release_memory();
      while (!park(kClockCheckPeriodWhenIdle)) follow_os_clock();
    }
  }

private:
  struct Observation {
    uint64_t heartbeat = 0;
    int64_t since = 0;
    std::optional<int64_t> processor_time;  // when the heartbeat was first seen to stand still
    int64_t held_for = 0;
  };

  static bool is_working(const Scheduler& scheduler) { return scheduler.state_ == Scheduler::State::working; }

  void watch_until_quiet() {
    for (int quiet_ticks = 0; quiet_ticks < kQuietTicksBeforeParking && !Scheduler::are_stopping(); ++quiet_ticks) {
      follow_os_clock();
      std::this_thread::sleep_for(kTick);
      const int64_t now = monotonic_time();
      if (!observe_all(now)) continue;
      quiet_ticks = 0;
      relieve_all(now);
      use_allowance(kMostGrowthInTick);
      if (now - latest_release_ > kReleasePeriodWhenBusy) release_memory();
    }
  }

  // Gives true if a scheduler has begun to work, and false if the time is up.
  static bool park(std::chrono::nanoseconds time) {
    std::unique_lock lock(parking->mutex);
    parked = true;
    const auto has_work = [] { return !parked || std::ranges::any_of(Scheduler::with_spares(), is_working); };
    const bool is_woken = parking->woken.wait_for(lock, time, has_work);
    parked = false;
    return is_woken;
  }

  void release_memory() {
    run_spare_memory_hooks();
    release_spare_memory();
    latest_release_ = monotonic_time();
  }

  // Gives whether any scheduler has worked since the last time.
  bool observe_all(int64_t now) {
    bool any_worked = false;
    for (Scheduler& scheduler : Scheduler::with_spares()) {
      Observation& seen = observations_[scheduler.index()];
      const uint64_t heartbeat = scheduler.heartbeat_.load(std::memory_order_relaxed);
      const bool working = is_working(scheduler);
      any_worked |= working || heartbeat != seen.heartbeat;
      if (!working || heartbeat != seen.heartbeat) {
        seen = {heartbeat, now};
      } else {
        const int64_t processor_time = scheduler.processor_time();
        if (!seen.processor_time) seen.processor_time = processor_time;
        seen.held_for = now - seen.since >= kBlockedLong ? kHeldLong : processor_time - *seen.processor_time;
      }
      const bool held = seen.held_for >= kHeldBriefly;
      if (scheduler.is_held() != held) scheduler.held_.store(held, std::memory_order_relaxed);
    }
    return any_worked;
  }

  void relieve_all(int64_t now) {
    for (Scheduler& scheduler : Scheduler::with_spares()) {
      if (!scheduler.is_held() || Scheduler::are_stopping()) continue;
      // First, since the processes that these wake are queued where they last ran.
      if (next_deadline(scheduler.index()) <= now) fire_timers(now);
      ports::flush_stale_output();
      if (scheduler.queue_.size() == 0 && scheduler.next_.load(std::memory_order_relaxed) == nullptr) continue;
      if (Scheduler* relief = find_relief(scheduler)) scheduler.hand_work_to(*relief);
    }
  }

  Scheduler* find_relief(const Scheduler& held) const {
    if (Scheduler* idle = Scheduler::find_idle()) return idle;
    if (observations_[held.index()].held_for < kHeldLong) return nullptr;
    return Scheduler::find_free(Scheduler::with_spares().size());
  }

  std::vector<Observation> observations_{Scheduler::with_spares().size()};
  int64_t latest_release_ = 0;
};

void start_watchdog() {
  parking = new Parking;
  try {
    // Made on this thread, so that the new one needs no arena of malloc's.
    std::thread([watchdog = Watchdog()]() mutable { watchdog.run(); }).detach();
  } catch (const std::system_error&) {
    return;
  }
}

void wake_watchdog() {
  if (!parked) return;
  const std::lock_guard lock(parking->mutex);
  parked = false;
  parking->woken.notify_one();
}

}  // namespace clause
