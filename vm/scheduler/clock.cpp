// vm/scheduler/clock.cpp: the system's clocks, and the virtual one.
//
// Threads: any.
#include "vm/scheduler/clock.h"

#include <atomic>
#include <ctime>

namespace clause {
namespace {

int64_t read_clock(clockid_t clock) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

int64_t system_start_time = read_clock(CLOCK_REALTIME);
const int64_t kMonotonicStart = read_clock(CLOCK_MONOTONIC);

constinit bool is_virtual = false;
constinit std::atomic<int64_t> virtual_time{0};

}  // namespace

int64_t monotonic_time() { return is_virtual ? virtual_time.load() : read_clock(CLOCK_MONOTONIC) - kMonotonicStart; }

int64_t time_offset() { return system_start_time; }

int64_t os_system_time() { return is_virtual ? system_start_time + virtual_time : read_clock(CLOCK_REALTIME); }

void use_virtual_clock(int64_t system_start) {
  is_virtual = true;
  system_start_time = system_start;
}

void advance_virtual_clock(int64_t nanoseconds) { virtual_time += nanoseconds; }

}  // namespace clause
