// vm/scheduler/watchdog.h: a thread that moves work away from any scheduler that is held by one long operation, such
// as a large collection, a copy or a builtin that does not yield. docs/scheduling.md explains the policy.
//
// Threads: any scheduler may call these.
#pragma once

namespace clause {

// Without a thread for it, the VM runs on unwatched.
void start_watchdog();

// It sleeps while every scheduler is idle. Called by a scheduler that has just set its state to working.
void wake_watchdog();

}  // namespace clause
