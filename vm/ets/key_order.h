// vm/ets/key_order.h: where keys, and patterns of keys, fall in the order of an ordered_set.
//
// A pattern such as {user, '$1', 3} stands for the range of keys that agree with it up to its first open part: a
// variable, '_' or a map.
// Threads: any that may read the terms.
#pragma once

#include <optional>

#include "vm/ets/index.h"

namespace clause::ets {

// N for the atom '$N'. A number past any that a match specification may use is given as kVariableLimit.
inline constexpr uint32_t kVariableLimit = 100'000'001;
std::optional<uint32_t> variable_number(Term term);

// Whether a pattern has no open part, so that it matches one term only.
bool is_fully_bound(Term pattern);

// The code abbreviates the key: a smaller key never has a greater code, and keys that are equal (==) have the same.
Key ordered_key(Term term);

// Includes the code of every key in the pattern's range.
struct CodeRange {
  uint64_t low, high;
};
CodeRange code_range(Term pattern);

// Negative if the key precedes the pattern's range, zero if it is inside, positive if it follows.
int compare_with_range(Term key, Term pattern);

// Of two patterns, the one whose range begins first, and the one whose range ends last.
Term first_to_begin(Term left, Term right);
Term last_to_end(Term left, Term right);

}  // namespace clause::ets
