// vm/builtins/native_watchers.h: lets process_info/2 list the resources of NIF libraries that monitor a process.
//
// Threads: any.
#pragma once

#include <atomic>

#include "vm/memory/heap.h"

namespace clause {

// Gives a list of references. Null until a resource has monitored some process.
inline constinit std::atomic<Term (*)(Heap& heap, Term pid)> list_native_watchers{nullptr};

}  // namespace clause
