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

// Erlang system time is monotonic time plus this. A change of it is a time warp.
int64_t time_offset();

// As system_info(time_offset) has them. The offset is volatile unless erl's flag +C says otherwise.
enum class OffsetState : uint8_t { preliminary, final, is_volatile };
OffsetState offset_state();
void set_offset_state(OffsetState state);
// Makes a preliminary offset final, and gives the state that it had.
OffsetState finalize_offset();

// Brings system time back to the operating system's, if that has jumped. Gives whether it has.
bool warp_to_os_time();

// Since 1970, by the operating system's clock, which may jump.
int64_t os_system_time();

// For a repeatable run: all these clocks start from that system time, and move only when the one scheduler says so.
void use_virtual_clock(int64_t system_start);
void advance_virtual_clock(int64_t nanoseconds);
// For build tools, which compare the time with that of files: os_system_time() starts at the real date instead, by a
// whole number of seconds, so that its differences and its fractions still repeat.
void start_virtual_os_clock_today();
// In seconds since 1970. A time that a virtual clock has shown becomes the real time that it stands for.
int64_t time_for_files(int64_t seconds);

}  // namespace clause
