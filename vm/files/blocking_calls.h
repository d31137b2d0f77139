// vm/files/blocking_calls.h: builtins whose work may block. The process waits, and its exit cancels the work.
//
// Threads: the functions are for the process's own builtins. The work runs on the blocking pool.
#pragma once

#include <functional>

#include "vm/exec/context.h"

namespace clause {

// {error, Posix}
Term error_tuple(Heap& heap, int error);

// Builds the builtin's result on the heap that it is given. It must hold no term of a process.
using BlockingWork = std::function<Term(Heap&)>;

// A builtin returns this. If no thread can be had, its result is {error, eagain}.
Result run_blocking(Context& context, BlockingWork work);

}  // namespace clause
