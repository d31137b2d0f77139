// vm/process/spawn.h: making a process.
//
// Threads: any scheduler.
#pragma once

#include "vm/term/term.h"

namespace clause {

class Process;

// A process that will call Module:Function with a copy of the arguments, a proper list. It inherits its group leader,
// or without a parent is its own. Until start_process() it is the caller's to set up. Null if there are too many.
Process* create_process(Process* parent, Term module, Term function, Term arguments);
void start_process(Process& process);

}  // namespace clause
