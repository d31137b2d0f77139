// vm/scheduler/crosstalk.h: notices when a scheduler does little but exchange signals with processes on one other. Each
// such signal moves several cache lines between cores, so those processes would run faster on one thread. The scheduler
// then backs off: it hands them over, and takes no work for a while.
//
// With somewhat more work between the signals, it depends on how far apart the cores are. So that is tried now and
// then, and kept up while the peer alone gets as much done as the two did together.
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
  // Totals since the VM's start. Times are in nanoseconds.
  struct Reading {
    int64_t time = 0;
    int64_t busy_time = 0;
    uint64_t reductions = 0;  // of this scheduler and its peer together
    uint64_t peer_turns = 0;  // that the peer has given to processes
    uint16_t peer = 0;
  };

  static size_t most_backing_off(size_t schedulers) { return std::max<size_t>(schedulers / 4, 1); }

  // The peer is found by Boyer and Moore's majority vote.
  void note_signal_to(uint16_t scheduler) {
    ++signals_;
    if (lead_ == 0) peer_ = scheduler;
    lead_ += scheduler == peer_ ? 1 : -1;
  }

  uint16_t peer() const { return peer_; }
  bool has_sample() const { return signals_ >= kSignalsInSample; }

  // Gives for how many nanoseconds the scheduler should back off, or zero.
  int64_t end_sample(const Reading& now) {
    const Reading start = std::exchange(start_, now);
    const int64_t work_per_signal = (now.busy_time - start.busy_time) / signals_;
    const bool has_one_peer = std::exchange(lead_, 0) >= std::exchange(signals_, 0) / 2;
    const double rate_alone = std::exchange(rate_alone_, 0);
    const bool peer_is_stuck = now.peer_turns == start.peer_turns;
    if (peer_is_stuck) return 0;
    const bool is_crosstalk = has_one_peer && work_per_signal < kAmpleWork &&
                              (work_per_signal < kWorthwhileWork || is_worth_trying(rate_alone, rate(start, now)));
    backoff_ = is_crosstalk ? std::clamp(2 * backoff_, kShortestBackoff, kLongestBackoff) : backoff_ / 2;
    return is_crosstalk ? backoff_ : 0;
  }

  void end_backoff(const Reading& now) { rate_alone_ = rate(std::exchange(start_, now), now); }

private:
  static constexpr int64_t kSignalsInSample = 256;
  static constexpr uint32_t kFewestSamplesBetweenTrials = 2, kMostSamplesBetweenTrials = 128;
  // In nanoseconds.
  static constexpr int64_t kWorthwhileWork = 1'500, kAmpleWork = 25'000;  // for each signal
  static constexpr int64_t kShortestBackoff = 1'000'000, kLongestBackoff = 16'000'000;

  // In reductions per nanosecond. Zero if it is not known.
  static double rate(const Reading& start, const Reading& end) {
    if (start.peer != end.peer || end.time <= start.time) return 0;
    return static_cast<double>(end.reductions - start.reductions) / static_cast<double>(end.time - start.time);
  }

  bool is_worth_trying(double rate_alone, double rate_together) {
    if (rate_alone == 0) return ++samples_since_trial_ >= samples_between_trials_;
    const bool has_paid = rate_alone >= rate_together;
    samples_since_trial_ = 0;
    samples_between_trials_ =
        has_paid ? kFewestSamplesBetweenTrials : std::min(2 * samples_between_trials_, kMostSamplesBetweenTrials);
    return has_paid;
  }

  int64_t signals_ = 0;
  int64_t lead_ = 0;       // of the peer over all other schedulers together
  Reading start_;          // of the sample, or of the time of backing off
  double rate_alone_ = 0;  // known only right after that
  int64_t backoff_ = 0;
  uint32_t samples_since_trial_ = 0;
  uint32_t samples_between_trials_ = kFewestSamplesBetweenTrials;
  uint16_t peer_ = 0;
};

}  // namespace clause
