// vm/ets/scan_plan.h: what a match specification says about keys, found before it is run.
//
// Threads: any that may read the specification.
#pragma once

#include "vm/ets/match_spec.h"

namespace clause::ets {

// Which keys can match.
struct ScanPlan {
  ScanPlan(const MatchSpec& spec, size_t key_index, bool ordered);

  bool by_keys = true;      // only `keys` can
  WorkStack<Term, 8> keys;  // ascending, each once
  // Otherwise, in an ordered_set, the patterns whose ranges (key_order.h) begin first and end last; none() for no
  // bound.
  Term lowest = Term::none();
  Term highest = Term::none();
};

// Whether every clause visibly gives an object with the key that it matched, as ets:select_replace/2 demands.
bool keeps_keys(const MatchSpec& spec, size_t key_index);

}  // namespace clause::ets
