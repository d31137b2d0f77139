// vm/ets/key_order.h: where keys, and patterns of keys, fall in the order of an ordered_set.
//
// A pattern such as {user, '$1', 3} stands for the range of keys that agree with it up to its first open part: a
// variable, '_' or a map.
// Threads: any that may read the terms.
#pragma once

#include <optional>

#include "vm/term/atoms.h"

namespace clause::ets {

inline constexpr uint32_t kVariableLimit = 100'000'001, kNoVariable = UINT32_MAX;
uint32_t number_after_dollar(std::string_view name);  // or kNoVariable

// N for the atom '$N'. A number past any that a match specification may use is given as kVariableLimit.
[[gnu::always_inline]] inline std::optional<uint32_t> variable_number(Term term) {
  if (!term.is_atom() || atom_entry(term).prefix >> 56 != '$') return std::nullopt;
  const uint32_t number = number_after_dollar(atom_text(term));
  return number != kNoVariable ? std::optional(number) : std::nullopt;
}

[[gnu::always_inline]] inline bool is_open(Term pattern) {
  return pattern.is_atom() ? pattern.same_word("_"_atom) || variable_number(pattern) : pattern.is_map();
}

// Whether a pattern has no open part, so that it matches one term only.
bool is_fully_bound(Term pattern);

// Negative if the key precedes the pattern's range, zero if it is inside, positive if it follows.
int compare_with_range(Term key, Term pattern);

// Of two patterns, the one whose range begins first, and the one whose range ends last.
Term first_to_begin(Term left, Term right);
Term last_to_end(Term left, Term right);

}  // namespace clause::ets
