// vm/collector/literal_retirement.h: freeing literals that processes may still point to.
//
// Threads: any.
#pragma once

#include "vm/term/term.h"

namespace clause {

// Says that no table or code gives out this result of make_literal() any more. It is freed once every process has
// copied the parts that it still uses.
void retire_literal(Term literal);

}  // namespace clause
