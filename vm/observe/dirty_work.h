// vm/observe/dirty_work.h: how busy the threads for dirty NIFs are, which vm/nif records and operators' tools ask.
//
// Threads: any may read. Each dirty thread writes its own clock.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "vm/scheduler/clock.h"

namespace clause {

// The time for which one thread has worked. While it works, the word holds that time less the clock's, less one, which
// is negative; so a reader needs only one load.
class BusyClock {
public:
  void start() { word_.store(word_.load(std::memory_order_relaxed) - monotonic_time() - 1, std::memory_order_relaxed); }
  void stop() { word_.store(nanoseconds(), std::memory_order_relaxed); }
  bool is_running() const { return word_.load(std::memory_order_relaxed) < 0; }
  int64_t nanoseconds() const {
    const int64_t word = word_.load(std::memory_order_relaxed);
    return word < 0 ? word + 1 + monotonic_time() : word;
  }

private:
  std::atomic<int64_t> word_{0};
};

// There are never more threads for computing than there are schedulers, nor more of them online.
struct DirtyCounts {
  size_t computing = SIZE_MAX;
  size_t computing_online = SIZE_MAX;
  size_t waiting = 10;
};

struct DirtyWork {
  static inline constinit DirtyCounts wanted;  // set before the first process
  // By system_flag(multi_scheduling, block). Calls then run on the scheduler that makes them, as on OTP.
  static inline constinit std::atomic<bool> is_blocked{false};

  enum class Kind : uint8_t { computing, waiting };
  static DirtyWork& of(Kind kind);

  explicit DirtyWork(size_t count) : threads(count), online(count) {}

  std::vector<BusyClock> threads;  // started or not
  std::atomic<size_t> online;      // how many may work at once
  std::atomic<size_t> queued{0};
};

}  // namespace clause
