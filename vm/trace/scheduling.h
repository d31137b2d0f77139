// vm/trace/scheduling.h: what system_profile and microstate accounting are told of the schedulers' work.
//
// Threads: the scheduler in question. None of this needs the lock of sessions.h.
#pragma once

#include <atomic>

#include "vm/context/context.h"

namespace clause::trace {

// Changed under the lock of sessions.h, and followed by publish_interests().
inline constinit std::atomic<bool> profiles_system{false};
inline constinit std::atomic<bool> accounts_microstates{false};

enum class Work : uint8_t { process, collection, port };
void account_for(Work work, int64_t nanoseconds);

void profile_runnable(Context& context);
void profile_running(Context& context);
void profile_stopped(Context& context, bool has_ended);

void port_task_starts(Term port);
void port_task_ended(Term port);

}  // namespace clause::trace
