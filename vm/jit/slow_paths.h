// vm/jit/slow_paths.h: the C++ that the gates call when native code needs more memory, or raises.
//
// The return address is on top of the process's stack, and the registers are in Machine::saved. Each gives
// Context::stop() if the process did not survive.
// Threads: the one that is running the process.
#pragma once

#include "vm/context/context.h"

namespace clause::jit {

// Gives the result back, wherever it has moved.
Result collect_in_slow_path(Context& context, Result result);
Result reserve_in_slow_path(Context& context, size_t words);
Result grow_stack(Context& context);

// For a Result that is no value; it needs no registers. If that is an exception which native code will handle, this
// unwinds the stack and gives the handler. Otherwise it sets the Machine up for Next::act, and gives null.
const void* catch_in_native_code(Context& context, Result result);

}  // namespace clause::jit
