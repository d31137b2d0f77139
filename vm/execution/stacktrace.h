// vm/execution/stacktrace.h: stack traces. Most exceptions are caught by code that never looks at the trace, so raising
// one only notes where the frames are, in a raw trace; the list that programs see is built on demand.
//
// Threads: the one that is running the process.
#pragma once

#include <vector>

#include "vm/context/machine.h"

namespace clause {

// Of the exception in context.machine, with the raising frame on top of the stack.
Term capture_raw_trace(Context& context);

// A raw trace that gives this list.
Term raw_trace_of(Heap& heap, Term exception_class, Term stacktrace);
Term raw_trace_with_class(Heap& heap, Term raw_trace, Term exception_class);
Term raw_trace_class(Term raw_trace);
// Empty for any other term. A raw trace never leaves the frame that caught it.
std::vector<const Callable*> callables_in_raw_trace(Term term);

Term build_stacktrace(Heap& heap, Term raw_trace);

// The stack trace of a process that is not running, or is calling a builtin, built on any heap. Its first entry is
// the current function.
Term current_stacktrace(Context& context, Heap& heap, size_t depth);

extern std::atomic<uint32_t> backtrace_depth;

}  // namespace clause
