// ports/polite_spin.h: waiting briefly without sleeping, but only while the processor is not wanted elsewhere.
//
// On a busy machine, a thread that yields waits for the whole of somebody else's time slice, whereas one that sleeps
// runs as soon as it is woken. So after a slow yield there is no spinning for a while.
// Threads: one at a time.
#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

namespace clause::ports {

class PoliteSpin {
public:
  using Clock = std::chrono::steady_clock;

  // For erl's +sbwt none. To be cleared before any other thread starts.
  static inline constinit bool is_allowed = true;

  void start(Clock::duration patience) {
    now_ = Clock::now();
    first_yield_ = now_ + kTimeWithoutYield;
    deadline_ = is_allowed && now_ >= resting_until_ ? now_ + patience : now_;
  }

  bool goes_on() const { return now_ < deadline_; }

  void yield() {
    const Clock::time_point before = now_;
    if (now_ >= first_yield_) std::this_thread::yield();
    now_ = Clock::now();
    const Clock::duration lost = now_ - before;
    if (lost > kSlowYield) resting_until_ = now_ + std::min(kRestPerLoss * lost, kLongestRest);
  }

private:
  // An answer from a thread that is already running comes sooner than a call to the kernel returns.
  static constexpr Clock::duration kTimeWithoutYield = std::chrono::microseconds(1);
  static constexpr Clock::duration kSlowYield = std::chrono::microseconds(500);
  static constexpr Clock::duration kLongestRest = std::chrono::milliseconds(100);
  static constexpr int kRestPerLoss = 8;

  Clock::time_point now_;
  Clock::time_point first_yield_;
  Clock::time_point deadline_;
  Clock::time_point resting_until_;
};

}  // namespace clause::ports
