// tools/clause/pack/support_check.h: warns, at pack time, of calls that cannot work on Clause.
#pragma once

#include "tools/clause/pack/linker.h"
#include "tools/clause/pack/reach.h"

namespace clause::pack {

// For each module that makes the calls: whether it calls a function that Clause lacks, one that needs such a function,
// or one that is in `left_out`.
void warn_of_missing_support(const Calls& calls, const Program& program, const Linker& linker, const Library& library,
                             const Library& left_out);

}  // namespace clause::pack
