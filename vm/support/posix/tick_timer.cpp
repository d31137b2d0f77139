// vm/support/posix/tick_timer.cpp: macOS has no timers for a thread, so another thread keeps the time.
#include "vm/support/posix/tick_timer.h"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <thread>
#include <utility>

#include "ports/threads.h"

namespace clause {

struct TickTimer {
  const pthread_t owner = pthread_self();
  const ports::ProcessorClock clock = ports::ProcessorClock::of_this_thread();
  ports::Semaphore changed;
  std::atomic<bool> is_set{false};
  std::atomic<bool> is_ending{false};
  uintptr_t keeper = 0;
};

namespace {

// The owner may lose its processor, and a call should not be given up for that. But an owner that has gone idle is not
// waited for.
void wait_one_tick(const TickTimer& timer) {
  const int64_t start = timer.clock.nanoseconds();
  for (int64_t used = 0, earlier = -1; used < kTick.count() && used != earlier;) {
    std::this_thread::sleep_for(kTick - std::chrono::nanoseconds(used / 2));
    earlier = std::exchange(used, timer.clock.nanoseconds() - start);
  }
}

void keep_time(void* argument) {
  TickTimer& timer = *static_cast<TickTimer*>(argument);
  while (!timer.is_ending) {
    timer.changed.wait();
    if (!timer.is_set.exchange(false)) continue;
    wait_one_tick(timer);
    pthread_kill(timer.owner, SIGVTALRM);
  }
}

}  // namespace

TickTimer* create_tick_timer() {
  constexpr size_t kStackBytes = size_t{256} << 10;
  auto* const timer = new TickTimer;
  const ports::SignalsBlocked blocked;
  if (ports::start_thread(keep_time, timer, kStackBytes, timer->keeper) == 0) return timer;
  delete timer;
  return nullptr;
}

void set_tick_timer(TickTimer& timer) {
  timer.is_set = true;
  timer.changed.post();
}

void destroy_tick_timer(TickTimer* timer) {
  timer->is_ending = true;
  timer->changed.post();
  ports::join_thread(timer->keeper);
  delete timer;
}

}  // namespace clause
