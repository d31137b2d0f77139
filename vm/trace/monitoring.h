// vm/trace/monitoring.h: the system monitor's reports.
//
// Threads: the one that is running the process, with the lock of sessions.h.
#pragma once

#include "vm/trace/sessions.h"

namespace clause::trace {

// The sizes that events of a collection give, in words.
Term heap_sizes(Heap& heap, Context& context, Term tail = Term::nil());

// Times are in nanoseconds.
void monitor_collection(Context& context, int64_t time);
void monitor_time_slice(Context& context, int64_t time, Term first_function);
void monitor_queue(Term pid, size_t length);

// The options that are on.
Term describe_monitoring(Heap& heap, const Monitoring& monitoring);

}  // namespace clause::trace
