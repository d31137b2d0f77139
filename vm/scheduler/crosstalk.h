// vm/scheduler/crosstalk.h: notices when a scheduler does little but exchange signals with processes on another. Each
// such signal moves several cache lines between cores, so those processes would run faster on one thread.
//
// Threads: the scheduler's own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

namespace clause {

class Crosstalk {
public:
  void note_signal_to(uint16_t scheduler) {
    ++signals_;
    peer_ = scheduler;
  }

  uint16_t peer() const { return peer_; }
  bool has_sample() const { return signals_ >= kSignalsInSample; }

  // Ends the sample, given the nanoseconds for which the scheduler has been busy since it started, and how many turns
  // its peer has given to processes. Gives how long it should leave the work to that peer, or zero.
  int64_t judge(int64_t busy_time, uint64_t peer_turns) {
    const int64_t spent = busy_time - std::exchange(busy_time_, busy_time);
    const bool is_chatter = spent < std::exchange(signals_, 0) * kWorthwhileWork;
    const bool peer_is_stuck = std::exchange(peer_turns_, peer_turns) == peer_turns;
    if (peer_is_stuck) return 0;
    pause_ = is_chatter ? std::clamp(2 * pause_, kShortestPause, kLongestPause) : pause_ / 2;
    return is_chatter ? pause_ : 0;
  }

private:
  static constexpr int64_t kSignalsInSample = 256;
  // In nanoseconds.
  static constexpr int64_t kWorthwhileWork = 1'500;  // for each signal
  static constexpr int64_t kShortestPause = 1'000'000, kLongestPause = 16'000'000;

  int64_t signals_ = 0;
  int64_t busy_time_ = 0;
  int64_t pause_ = 0;
  uint64_t peer_turns_ = 0;
  uint16_t peer_ = 0;
};

}  // namespace clause
