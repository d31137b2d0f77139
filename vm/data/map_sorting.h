// vm/data/map_sorting.h: a large map's entries in key order, a stretch of work at a time.
//
// It is a merge sort whose whole state is a term, so it can outlast a collection.
// Threads: the one that owns the heap.
#pragma once

#include <vector>

#include "vm/data/maps.h"

namespace clause {

struct SortingStep {
  std::vector<MapEntry> entries;  // the next in order; none while runs are still being sorted
  Term rest;                      // a tuple to give to the next step, or [] after the last
  size_t comparisons;             // roughly
};

// The first step takes the map itself.
SortingStep sort_map_further(Heap& heap, Term state);

}  // namespace clause
