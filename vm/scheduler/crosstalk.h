// vm/scheduler/crosstalk.h: notices when a scheduler does little but exchange signals with processes on one other. Each
// such signal moves several cache lines between cores, so those processes would run faster on one thread. The scheduler
// then backs off: it hands them over, and takes no work for a while.
//
// Two bounds keep this from serialising a program. Signals that go to many schedulers do not count, and only a quarter
// of the schedulers may back off at once.
// Threads: the scheduler's own.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace clause {

class Crosstalk {
public:
  static size_t most_backing_off(size_t schedulers) { return std::max<size_t>(schedulers / 4, 1); }

  // The peer is found by Boyer and Moore's majority vote.
  void note_signal_to(uint16_t scheduler) {
    ++signals_;
    if (lead_ == 0) peer_ = scheduler;
    lead_ += scheduler == peer_ ? 1 : -1;
  }

  uint16_t peer() const { return peer_; }
  bool has_sample() const { return signals_ >= kSignalsInSample; }

  // Ends the sample, given the nanoseconds for which the scheduler has been busy since it started, and how many turns
  // its peer has given to processes. Gives for how long it should back off, or zero.
  int64_t end_sample(int64_t busy_time, uint64_t peer_turns) {
    const int64_t spent = busy_time - std::exchange(busy_time_, busy_time);
    const int64_t signals = std::exchange(signals_, 0);
    const bool has_one_peer = std::exchange(lead_, 0) >= signals / 2;
    const bool peer_is_stuck = std::exchange(peer_turns_, peer_turns) == peer_turns;
    if (peer_is_stuck) return 0;
    const bool is_crosstalk = has_one_peer && spent < signals * kWorthwhileWork;
    backoff_ = is_crosstalk ? std::clamp(2 * backoff_, kShortestBackoff, kLongestBackoff) : backoff_ / 2;
    return is_crosstalk ? backoff_ : 0;
  }

private:
  static constexpr int64_t kSignalsInSample = 256;
  // In nanoseconds.
  static constexpr int64_t kWorthwhileWork = 1'500;  // for each signal
  static constexpr int64_t kShortestBackoff = 1'000'000, kLongestBackoff = 16'000'000;

  int64_t signals_ = 0;
  int64_t lead_ = 0;  // of the peer over all other schedulers together
  int64_t busy_time_ = 0;
  int64_t backoff_ = 0;
  uint64_t peer_turns_ = 0;
  uint16_t peer_ = 0;
};

}  // namespace clause
