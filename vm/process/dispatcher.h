// vm/process/dispatcher.h: how a scheduler runs a process's code, in whichever tier it needs.
//
// Threads: the one that is running the process. Each thread has its own registers.
#pragma once

#include <span>

#include "vm/context/context.h"

namespace clause {

// Drops whatever is on the stack, so that the next run() calls Module:Function with a proper list of arguments, which
// is on the context's heap. For spawn.
void start_with_call(Context& context, Term module, Term function, Term arguments);

// The same, from a builtin of the running process, which returns the result; run() gives Stop::paused. For hibernate.
Result restart_with_call(Context& context, Term module, Term function, Term arguments);

enum class Stop : uint8_t {
  preempted,  // out of reductions
  waiting,    // in a receive, having seen every message that peek_message() gave it
  paused,     // a builtin asked for it, and has said what the process now waits for
  killed,     // a builtin, peek_message() or survives_collection() said so
  finished,   // the first function returned, or an exception went uncaught
};

struct Outcome {
  Stop stop;
  // When finished by an exception: its class, reason and stack trace, on the context's heap. Otherwise none().
  Term exception_class = Term::none();
  Term reason = Term::none();
  Term stacktrace = Term::none();
};

// Runs until context.reductions, which the caller sets, are used up, or the process stops for another reason.
Outcome run(Context& context);

class Process;
// The profiler's stand-in for run(), which stops at the same point. Set before any process runs, or null.
inline Outcome (*sampling_run)(Process& process) = nullptr;

}  // namespace clause
