// vm/interpreter/interpreter.h: the portable tier. Each entry runs until the dispatcher is needed.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/code/routine.h"
#include "vm/context/machine.h"

namespace clause {

// With `traced`, every call that may have a trace pattern is left to the dispatcher.

// Calls a routine whose arguments are in the X registers.
Next interpret_call(Context& context, const Routine& routine, bool traced);

// These go on with the interpreted frame on top of the stack: at its step, after it, or at that step's handler.
Next interpret_step(Context& context, bool traced);
Next interpret_resume(Context& context, bool traced);
Next interpret_handler(Context& context, bool traced);

}  // namespace clause
