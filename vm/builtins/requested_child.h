// vm/builtins/requested_child.h: making a process that another node has asked for.
//
// Threads: any scheduler.
#pragma once

#include "vm/term/term.h"

namespace clause {

class Process;

struct RequestedChild {
  Process* process = nullptr;  // for start_process(); null if it could not be made
  Term error = Term::none();
  bool link = false;
  bool monitor = false;
};

// The terms are not trusted, but for the group leader, which is a pid.
RequestedChild create_requested_child(Term module, Term function, Term arguments, Term options, Term group_leader);

}  // namespace clause
