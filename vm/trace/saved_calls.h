// vm/trace/saved_calls.h: the process flag `save_calls`, which keeps a process's latest remote calls and messages.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

bool saves_calls(Context& context);
// Of any process. Needs the lock of the sessions.
bool has_ever_saved_calls();
// Both do nothing unless the process has the flag. The event is `send`, `receive` or `timeout`.
void save_call(Context& context, FunctionName callee);
void save_event(Context& context, Term event);

}  // namespace clause::trace
