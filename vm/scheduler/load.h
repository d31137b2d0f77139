// vm/scheduler/load.h: how many processes a scheduler has had to take in turn for a while. Schedulers that never run
// out of work compare these figures to even out their queues.
//
// Bursts do not count, nor do processes that mostly exchange messages: those are faster where they are.
// Threads: the scheduler's own. Any may call lasting().
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clause {

class Load {
public:
  // Stands for any number of processes that get no turn, because an urgent one is always runnable.
  static constexpr size_t kHeldUp = SIZE_MAX;
  static constexpr uint32_t kSamplesInPeriod = 128;

  // The fewest that were runnable in the last period.
  size_t lasting() const { return lasting_.load(std::memory_order_relaxed); }

  // One process has had a time slice to itself, and could run on.
  void note_preemption() { ++preemptions_; }
  void note_idle() { start_period(0); }

  // Called after each time slice's worth of work. Gives true at the end of a period.
  bool sample(size_t runnable) {
    fewest_ = std::min(fewest_, runnable);
    if (++samples_ < kSamplesInPeriod) return false;
    const bool computes = preemptions_ >= kSamplesInPeriod / 2;
    start_period(computes || fewest_ == kHeldUp ? fewest_ : 0);
    return true;
  }

private:
  void start_period(size_t lasting) {
    lasting_.store(lasting, std::memory_order_relaxed);
    fewest_ = kHeldUp;
    samples_ = 0;
    preemptions_ = 0;
  }

  std::atomic<size_t> lasting_{0};
  size_t fewest_ = kHeldUp;
  uint32_t samples_ = 0;
  uint32_t preemptions_ = 0;
};

}  // namespace clause
