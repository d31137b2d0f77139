// vm/builtins/list_search.h: searching one stretch of a list for an element, or for a tuple by its key.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/yielding.h"
#include "vm/data/list_walk.h"

namespace clause {

// Where a search through one stretch has stopped.
struct SearchStop {
  Term rest;
  bool has_found;  // the head of `rest`
};

template <class Test>
[[gnu::always_inline]] inline SearchStop find_in_stretch(Context& context, Term list, Test test) {
  size_t steps = 0;
  list = walk_list(list, steps, kStretch, [&](Term element) __attribute__((always_inline)) { return !test(element); });
  charge_steps(context, steps);
  return {list, list.is_cons() && steps < kStretch};
}

template <class Test>
[[gnu::always_inline]] inline SearchStop find_by_key(Context& context, size_t position, Term list, Test is_key) {
  return find_in_stretch(context, list, [&](Term element) __attribute__((always_inline)) {
    if (is_rare(!element.is_tuple()) || is_rare(Tuple(element).arity() < position)) return false;
    return is_key(element.words()[position]);
  });
}

SearchStop find_same_object(Context& context, Term wanted, Term list);
SearchStop find_other_key(Context& context, Term key, size_t position, Term list);

// By =:=.
[[gnu::always_inline]] inline SearchStop find_same(Context& context, Term wanted, Term list) {
  if (!wanted.is_immediate()) return find_same_object(context, wanted, list);
  return find_in_stretch(context, list, [wanted](Term element) { return element.same_word(wanted); });
}

// By ==. The position counts from one.
[[gnu::always_inline]] inline SearchStop find_keyed(Context& context, Term key, size_t position, Term list) {
  if (key.is_atom()) return find_by_key(context, position, list, [key](Term other) { return other.same_word(key); });
  if (key.is_small()) {
    // Only a float can equal a small integer without being the same word. The general search goes on from the first.
    const SearchStop stop = find_by_key(context, position, list, [key](Term other) {
      return is_rare(!other.is_small()) ? other.is_float() : is_rare(other.same_word(key));
    });
    if (!stop.has_found || stop.rest.head().words()[position].same_word(key)) return stop;
    list = stop.rest;
  }
  return find_other_key(context, key, position, list);
}

}  // namespace clause
