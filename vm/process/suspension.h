// vm/process/suspension.h: one process suspending another, as a debugger does.
//
// Threads: the one that is running the suspender.
#pragma once

#include "vm/term/term.h"

namespace clause {

class Process;

size_t suspension_count(Process& suspender, Term pid);

// The other process has stopped by the time that it runs any later callback.
void begin_suspension(Process& suspender, Term pid);

// Gives false if there is none to end.
bool end_suspension(Process& suspender, Term pid);
void end_all_suspensions(Process& suspender);

}  // namespace clause
