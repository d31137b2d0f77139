// vm/trace/profiles.h: counts a process's time and heap words for the profiled function that it is in.
//
// Threads: the one that is running the process, with the lock of sessions.h.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

// Adds what has been used since start_measuring() to the function's totals. Gives the time, if it has read the clock.
std::optional<int64_t> stop_measuring(Context& context, Session& session, const Tracee& tracee);
void start_measuring(Context& context, Tracee& tracee, std::optional<int64_t> time = std::nullopt);

}  // namespace clause::trace
