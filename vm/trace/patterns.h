// vm/trace/patterns.h: which functions and messages a session traces.
//
// Threads: needs the lock of sessions.h.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

// What stands in for OTP's runtime is traced only by name.
bool is_internal(Term module);

// Drops the patterns of an earlier version of a current module, and gives a new one those of `on_load`. Loading knows
// nothing of tracing, so this comes before any use of a function's pattern.
void notice_module(Session& session, const Module& module);

// trace_info for {Module, Name, Arity}, on_load, send and 'receive'.
Result pattern_info(Heap& heap, Session& session, Term subject, Term item);
// Whether the session has set anything for one of those.
bool has_pattern_for(Session& session, Term subject);

}  // namespace clause::trace
