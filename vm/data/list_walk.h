// vm/data/list_walk.h: walking a list faster than its pointers can be followed.
//
// A plain loop waits for each tail to be loaded before it can load the next. But the cells of a long list mostly lie at
// equal distances, so the walk guesses the next address and only checks the guess, and the processor runs ahead.
// Threads: any that may read the list.
#pragma once

#include <algorithm>
#include <optional>

#include "vm/data/rare.h"
#include "vm/term/term.h"

namespace clause {

// Calls `visit` on each element until it gives false, or `steps`, which counts the elements passed, reaches the limit.
// Gives the rest of the list from there.
template <class Visit>
[[gnu::always_inline]] inline Term walk_list(Term list, size_t& steps, size_t limit, Visit visit) {
  // Short lists never guess, and a wrong guess costs little once it is spread over this many cells.
  constexpr size_t kCellsBetweenGuesses = 16;
  for (;;) {
    Term previous = list;
    for (const size_t stop = std::min(limit, steps + kCellsBetweenGuesses); steps < stop; ++steps) {
      if (is_rare(!list.is_cons()) || is_rare(!visit(list.head()))) return list;
      previous = list;
      list = list.tail();
    }
    if (steps >= limit || !list.is_cons()) return list;
    for (const uint64_t distance = list.bits() - previous.bits();;) {
      if (is_rare(steps >= limit) || is_rare(!visit(list.head()))) return list;
      ++steps;
      const Term guess = Term::from_bits(list.bits() + distance);
      uint64_t error = guess.bits() ^ list.tail().bits();
      asm("" : "+r"(error));  // or else the compiler would put the loaded tail in place of the equal guess
      if (is_rare(error != 0)) {
        list = Term::from_bits(guess.bits() ^ error);
        break;
      }
      list = guess;
    }
  }
}

// As list_length(), for where the list may well be long.
[[gnu::always_inline]] inline std::optional<size_t> long_list_length(Term list) {
  size_t length = 0;
  if (!walk_list(list, length, SIZE_MAX, [](Term /*element*/) { return true; }).is_nil()) return std::nullopt;
  return length;
}

}  // namespace clause
