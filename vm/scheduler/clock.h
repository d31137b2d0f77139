// vm/scheduler/clock.h: the one source of time. The native unit is the nanosecond.
//
// Threads: any.
#pragma once

#include <cstdint>

namespace clause {

inline constexpr int64_t kNanosecondsPerMillisecond = 1'000'000;
inline constexpr int64_t kNanosecondsPerSecond = 1'000'000'000;
inline constexpr int64_t kNever = INT64_MAX;

// Since the VM started, so that it is a small integer.
int64_t monotonic_time();

// Erlang system time is monotonic time plus this, which is fixed at the start.
int64_t time_offset();

// Since 1970, by the operating system's clock, which may jump.
int64_t os_system_time();

// For a repeatable run: all these clocks start from that system time, and move only when the one scheduler says so.
void use_virtual_clock(int64_t system_start);
void advance_virtual_clock(int64_t nanoseconds);

}  // namespace clause
