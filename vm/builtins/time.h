// vm/builtins/time.h: the sources behind erlang:now/0 and unique_integer/0, which NIFs draw on too.
//
// Threads: any.
#pragma once

#include "vm/memory/heap.h"

namespace clause {

int64_t unique_microseconds();  // of system time; never the same twice
Term timestamp_of(Heap& heap, int64_t microseconds);

// Every one is positive and greater than those before, which satisfies any modifiers.
Term next_unique_integer();

}  // namespace clause
