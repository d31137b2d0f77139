// vm/process/suspension.h: one process suspending another, as a debugger does.
//
// Threads: the one that is running the suspender.
#pragma once

#include <functional>

#include "vm/term/term.h"

namespace clause {

class Process;

size_t suspension_count(Process& suspender, Term pid);

// `done` runs, on any thread, once the other process has stopped; or with false if it is gone.
void begin_suspension(Process& suspender, Term pid, std::function<void(bool)> done);

// Gives false if there is none to end.
bool end_suspension(Process& suspender, Term pid);
void end_all_suspensions(Process& suspender);

}  // namespace clause
