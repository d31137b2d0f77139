// vm/scheduler/clock.cpp: the system's clocks, and the virtual one.
//
// Threads: any.
#include "vm/scheduler/clock.h"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace clause {
namespace {

template <class Clock>
int64_t read_clock() noexcept {
  return std::chrono::duration_cast<std::chrono::nanoseconds>(Clock::now().time_since_epoch()).count();
}

const int64_t kRealStart = read_clock<std::chrono::system_clock>();
int64_t system_start_time = kRealStart;
const int64_t kMonotonicStart = read_clock<std::chrono::steady_clock>();

constinit bool is_virtual = false;
constinit int64_t os_clock_lead = 0;
constinit std::atomic<int64_t> virtual_time{0};

}  // namespace

int64_t monotonic_time() {
  return is_virtual ? virtual_time.load() : read_clock<std::chrono::steady_clock>() - kMonotonicStart;
}

int64_t time_offset() { return system_start_time; }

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
