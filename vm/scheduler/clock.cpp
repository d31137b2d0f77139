// vm/scheduler/clock.cpp: the system's clocks, and the virtual one.
//
// Threads: any.
#include "vm/scheduler/clock.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>

namespace clause {
namespace {

template <class Clock>
int64_t read_clock() noexcept {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now().time_since_epoch()).count();
}

const int64_t kRealStart = read_clock<std::chrono::system_clock>();
int64_t system_start_time = kRealStart;
const int64_t kMonotonicStart = read_clock<std::chrono::steady_clock>();

// Less is left alone: some systems' clocks move in steps of 16 ms.
constexpr int64_t kSmallestWarp = 100 * kNanosecondsPerMillisecond;

constinit std::atomic<int64_t> total_warp{0};
constinit std::atomic<OffsetState> state{OffsetState::is_volatile};

constinit bool is_virtual = false;
constinit int64_t os_clock_lead = 0;
constinit std::atomic<int64_t> virtual_time{0};

}  // namespace

int64_t monotonic_time() {
  return is_virtual ? virtual_time.load() : read_clock<std::chrono::steady_clock>() - kMonotonicStart;
}

int64_t time_offset() { return system_start_time + total_warp.load(std::memory_order_relaxed); }

OffsetState offset_state() { return state; }

void set_offset_state(OffsetState new_state) { state = new_state; }

OffsetState finalize_offset() {
  OffsetState old = OffsetState::preliminary;
  state.compare_exchange_strong(old, OffsetState::final);
  return old;
}

bool warp_to_os_time() {
  if (is_virtual) return false;  // a seeded run must repeat exactly
  const int64_t before = monotonic_time(), os_time = os_system_time(), after = monotonic_time();
  // A thread that has lost its core between the readings cannot compare them.
  if (after - before > kNanosecondsPerMillisecond) return false;
  const int64_t warp = os_time - after - system_start_time;
  if (std::abs(warp - total_warp) < kSmallestWarp) return false;
  total_warp = warp;
  return true;
}

int64_t os_system_time() {
  return is_virtual ? system_start_time + os_clock_lead + virtual_time : read_clock<std::chrono::system_clock>();
}

void use_virtual_clock(int64_t system_start) {
  is_virtual = true;
  system_start_time = system_start;
}

void advance_virtual_clock(int64_t nanoseconds) { virtual_time += nanoseconds; }

void start_virtual_os_clock_today() {
  os_clock_lead = ((kRealStart - system_start_time) / kNanosecondsPerSecond + 1) * kNanosecondsPerSecond;
}

int64_t time_for_files(int64_t seconds) {
  if (!is_virtual) return seconds;
  for (const int64_t start : {system_start_time + os_clock_lead, system_start_time}) {
    const int64_t first = start / kNanosecondsPerSecond, latest = (start + virtual_time) / kNanosecondsPerSecond;
    if (seconds < first || seconds > latest) continue;
    const int64_t now = read_clock<std::chrono::system_clock>() / kNanosecondsPerSecond;
    return seconds == latest ? now : std::min(kRealStart / kNanosecondsPerSecond + seconds - first, now);
  }
  return seconds;
}

}  // namespace clause
