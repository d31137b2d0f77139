// vm/support/posix/tick_timer.h: sends SIGVTALRM to the thread that made it, once, a few milliseconds after it is set.
//
// Threads: that thread's, and its handlers may set it.
#pragma once

#include <chrono>

namespace clause {

struct TickTimer;

inline constexpr std::chrono::nanoseconds kTick{4'000'000};

// Null if the system gives none.
TickTimer* create_tick_timer();
void set_tick_timer(TickTimer& timer);
void destroy_tick_timer(TickTimer* timer);

}  // namespace clause
