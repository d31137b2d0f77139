// tests/fuzz/promises.h: what the targets check, besides that nothing crashes. A broken promise aborts.
//
// Threads: one at a time.
#pragma once

#include "vm/memory/heap.h"

namespace clause::fuzz {

void require(bool holds, const char* promise);
// The term must survive a round trip through the external format.
void check_term(Heap& heap, Term term);

}  // namespace clause::fuzz
