// vm/execution/unwinding.h: takes an exception to its handler, for both tiers.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/execution/frames.h"

namespace clause {

// The topmost frame that has a handler, or else the bottom one.
Frame find_handler(Stack& stack);

// Drops the frames above that one, and puts the class, the reason and the raw trace in the first X registers.
// The action of `failure` is to fail or to raise.
void unwind_to(Context& context, Frame handler, Result failure);

}  // namespace clause
