// vm/term/shorthands.h: terms that many builtins make or test for.
//
// Threads: any that may read the term.
#pragma once

#include "vm/term/objects.h"

namespace clause {

// A size, a position or a count, which always fits a small.
constexpr Term natural(size_t value) { return Term::small(static_cast<int64_t>(value)); }

// {Tag, ...}, of that arity.
inline bool is_tagged_tuple(Term term, Term tag, size_t arity) {
  return term.is_tuple_of(arity) && Tuple(term)[0].same_word(tag);
}

// {Tag, Value}, as most options are.
inline bool is_tagged_pair(Term term, Term tag) { return is_tagged_tuple(term, tag, 2); }

}  // namespace clause
