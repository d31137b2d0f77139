// vm/data/compare.h: equality and the order of terms.
//
// Threads: any that may read both terms.
#pragma once

#include "vm/term/term.h"

namespace clause {

// The general cases, which accept any two terms.
bool same_slow(Term left, Term right);
bool equal_slow(Term left, Term right);
int compare_slow(Term left, Term right);
int compare_keys_slow(Term left, Term right);

// =:=. An immediate has one form only, so it is the same as nothing but its own word.
inline bool same(Term left, Term right) {
  if (left.same_word(right)) return true;
  if (left.is_immediate() || right.is_immediate()) return false;
  return same_slow(left, right);
}

// ==
inline bool equal(Term left, Term right) {
  if (left.same_word(right)) return true;
  if ((left.is_small() && right.is_small()) || left.is_atom()) return false;
  return equal_slow(left, right);
}

inline int compare_smalls(Term left, Term right) {
  const auto left_bits = static_cast<int64_t>(left.bits());
  const auto right_bits = static_cast<int64_t>(right.bits());
  return static_cast<int>(left_bits > right_bits) - static_cast<int>(left_bits < right_bits);
}

// The order of < and ==: negative, zero or positive.
inline int compare(Term left, Term right) {
  return left.is_small() && right.is_small() ? compare_smalls(left, right) : compare_slow(left, right);
}

// The order of map keys, in which every integer precedes every float, and only terms that are the same give zero.
inline int compare_keys(Term left, Term right) {
  return left.is_small() && right.is_small() ? compare_smalls(left, right) : compare_keys_slow(left, right);
}

}  // namespace clause
