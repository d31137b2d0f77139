// vm/builtins/list_stretches.h: walking one stretch of a list, for a builtin that yields.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/yielding.h"
#include "vm/data/list_walk.h"

namespace clause {

// Calls `visit` on the elements of one stretch, until it gives false. Gives the rest of the list from there.
template <class Visit>
[[gnu::always_inline]] inline Term walk_stretch(Context& context, Term list, Visit visit, size_t steps_each = 1) {
  size_t elements = 0;
  list = walk_list(list, elements, kStretch / steps_each, visit);
  charge_steps(context, elements * steps_each);
  return list;
}

inline Term skip_stretch(Context& context, Term list) {
  return walk_stretch(context, list, [](Term /*element*/) { return true; });
}

}  // namespace clause
