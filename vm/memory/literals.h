// vm/memory/literals.h: terms that every process may point to and no collector moves: the constants of modules, and
// persistent terms. They all lie in one range of addresses, so that telling them apart costs one comparison.
//
// Threads: any.
#pragma once

#include "vm/term/term.h"

namespace clause {

struct LiteralRange {
  uint64_t start = 0;
  uint64_t size = 0;
};

extern LiteralRange literal_range;

inline bool is_literal(Term pointer) { return pointer.bits() - literal_range.start < literal_range.size; }

// Copies a term into the literal range. An immediate is returned as it is.
Term make_literal(Term term);

// Says that no table or code gives out this result of make_literal() any more. It is freed once every process has
// copied the parts that it still uses.
void retire_literal(Term literal);

}  // namespace clause
