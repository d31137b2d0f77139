// vm/memory/prefaulting.h: lets one thread take the page faults of a mapping ahead of another that is filling it.
//
// One mapping at a time is pending, and a later request replaces an earlier one.
// Threads: any.
#pragma once

#include <cstddef>

namespace clause {

bool can_prefault();

// The bytes from `first` to before `end` of the mapping at `start`. Both are whole numbers of pages.
void request_prefaulting(void* start, size_t first, size_t end);
// To be called before a mapping is changed or changes hands.
void cancel_prefaulting(void* start);

bool is_prefaulting_pending();
// Does up to a time slice's worth.
void prefault_some();

}  // namespace clause
