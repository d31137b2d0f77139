// vm/files/blocking_calls.h: builtins whose work may block. The process waits, and its exit cancels the work.
//
// Threads: the functions are for the process's own builtins. The work runs on the blocking pool.
#pragma once

#include <functional>
#include <memory>

#include "ports/call_by_name.h"
#include "vm/context/context.h"

namespace clause {

// {error, Posix}
Term error_tuple(Heap& heap, int error);

// Builds the builtin's result on the heap that it is given. It must hold no term of a process.
using BlockingWork = std::function<Term(Heap&)>;

// The process must then await the reply, which is {error, eagain} if no thread can be had.
void submit_blocking(Context& context, BlockingWork work);

// A builtin returns this, to have that reply as its result.
Result run_blocking(Context& context, BlockingWork work);

// The same for work that starts when the call's turn has come, and ends that turn. It starts even if the process has
// exited by then, though cancelled.
Result run_in_turn(Context& context, const std::shared_ptr<ports::CallByName>& call, BlockingWork work);

}  // namespace clause
