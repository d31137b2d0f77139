// vm/jit/fun_loops.h: copies of functions such as the loops of lists:foldl/3 and lists:map/2, compiled for one fun.
//
// A function loops over a fun if it calls one of its arguments and passes it on to itself. Its code then starts by
// asking the fun's lambda for a copy (Callable::loop), in which that lambda is inlined. Preemptions are a sample of
// where time goes, so a copy is made only for a lambda that several of them have found in such a loop.
//
// Threads: any.
#pragma once

#include "vm/context/context.h"

namespace clause::jit {

class Graph;

// For a graph that has just been built. Gives true if its function is found to loop over a fun, for the first time.
bool note_fun_loop(const Graph& graph);

// For a process that is about to be preempted at a call.
void sample_fun_loop(Context& context);

}  // namespace clause::jit
