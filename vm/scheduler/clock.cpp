// vm/scheduler/clock.cpp: the system's clocks.
//
// Threads: any.
#include "vm/scheduler/clock.h"

#include <ctime>

namespace clause {
namespace {

int64_t read_clock(clockid_t clock) noexcept {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * kNanosecondsPerSecond + time.tv_nsec;
}

const int64_t kSystemStart = read_clock(CLOCK_REALTIME);
const int64_t kMonotonicStart = read_clock(CLOCK_MONOTONIC);

}  // namespace

int64_t monotonic_time() { return read_clock(CLOCK_MONOTONIC) - kMonotonicStart; }

int64_t time_offset() { return kSystemStart; }

int64_t os_system_time() { return read_clock(CLOCK_REALTIME); }

}  // namespace clause
