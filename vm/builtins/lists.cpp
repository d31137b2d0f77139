// vm/builtins/lists.cpp: the builtins of `lists`, and the list operations of `erlang` but `--`.
#include "vm/data/lists.h"

#include <algorithm>

#include "vm/builtins/list_search.h"
#include "vm/builtins/list_stretches.h"
#include "vm/context/yielding.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

Result head(Context& /*context*/, Term list) { return list.is_cons() ? list.head() : badarg(); }

Result tail(Context& /*context*/, Term list) { return list.is_cons() ? list.tail() : badarg(); }

// A guard, so it cannot yield.
Result length(Context& context, Term list) {
  const std::optional<size_t> count = long_list_length(list);
  if (!count) return badarg();
  charge_steps(context, *count);
  return natural(*count);
}

// Calls `fill` with each element of one stretch and a fresh cell, keeping the heap's top in a register meanwhile.
template <class Fill>
[[gnu::always_inline]] inline Term fill_cells(Context& context, Term list, Fill fill) {
  Heap& heap = context.heap;
  size_t steps = 0;
  while (list.is_cons() && steps < kStretch) {
    Term* cell = heap.allocate(2);
    const size_t room = std::min(static_cast<size_t>(heap.limit - cell) / 2, kStretch - steps);
    list = walk_list(list, steps, steps + room, [&](Term element) {
      fill(element, std::exchange(cell, cell + 2));
      return true;
    });
    heap.retract(cell);
  }
  charge_steps(context, steps);
  return list;
}

[[gnu::always_inline]] inline Term reverse_stretch(Context& context, Term list, Term& reversed) {
  return fill_cells(context, list, [&reversed](Term element, Term* cell) {
    cell[0] = element;
    cell[1] = std::exchange(reversed, Term::cons(cell));
  });
}

Result reverse_more(Context& context, Term rest, Term reversed, Term list, Term onto) {
  rest = reverse_stretch(context, rest, reversed);
  if (rest.is_cons()) return continue_with<reverse_more, "lists", "reverse">(context, {rest, reversed, list, onto});
  return rest.is_nil() ? reversed : badarg_in<"lists", "reverse">(context, list, onto);
}

Result reverse(Context& context, Term list, Term onto) {
  Term reversed = onto;
  const Term rest = reverse_stretch(context, list, reversed);
  if (rest.is_cons()) return continue_with<reverse_more, "lists", "reverse">(context, {rest, reversed, list, onto});
  return rest.is_nil() ? reversed : badarg();
}

// Copies one stretch in front of `tail`, and moves `list` past it.
[[gnu::always_inline]] inline Term copy_stretch(Context& context, Term& list, Term tail) {
  Term first;
  Term* link = &first;
  list = fill_cells(context, list, [&link](Term element, Term* cell) {
    cell[0] = element;
    *std::exchange(link, cell + 1) = Term::cons(cell);
  });
  *link = tail;
  return first;
}

// A cell must not point to a younger one, so a long list is copied from its last stretch to its first.
Result append_stretches(Context& context, Term starts, Term result) {
  Term start = starts.head();
  result = copy_stretch(context, start, result);
  if (starts.tail().is_nil()) return result;
  return continue_with<append_stretches, "erlang", "++">(context, {starts.tail(), result});
}

Result find_stretches(Context& context, Term starts, Term left, Term right) {
  const Term rest = skip_stretch(context, starts.head());
  if (rest.is_cons()) {
    return continue_with<find_stretches, "erlang", "++">(context, {context.heap.cons(rest, starts), left, right});
  }
  return rest.is_nil() ? append_stretches(context, starts, right) : badarg_in<"erlang", "++">(context, left, right);
}

Result append(Context& context, Term left, Term right) {
  if (right.is_nil() && skip_stretch(context, left).is_nil()) return left;
  Term rest = left;
  const Term result = copy_stretch(context, rest, right);
  if (rest.is_cons()) return find_stretches(context, context.heap.list(left), left, right);
  return rest.is_nil() ? result : badarg();
}

inline Result member_from(Context& context, Term wanted, Term list, Term rest);

[[gnu::noinline]] Result member_later(Context& context, Term wanted, Term list, Term rest) {
  if (!rest.is_cons()) return badarg_in<"lists", "member">(context, wanted, list);
  return continue_with<member_from, "lists", "member">(context, {wanted, list, rest});
}

[[gnu::always_inline]] inline Result member_from(Context& context, Term wanted, Term list, Term rest) {
  const SearchStop stop = find_same(context, wanted, rest);
  return stop.has_found || stop.rest.is_nil() ? Term::boolean(stop.has_found)
                                              : member_later(context, wanted, list, stop.rest);
}

Result member(Context& context, Term wanted, Term list) { return member_from(context, wanted, list, list); }

Term as_tuple(Heap& /*heap*/, Term found) { return found; }
Term as_true(Heap& /*heap*/, Term /*found*/) { return Term::boolean(true); }
Term as_value(Heap& heap, Term found) { return heap.tuple("value"_atom, found); }

template <detail::AtomSpelling Name, Term (*Present)(Heap&, Term)>
inline Result key_search_from(Context& context, Term key, Term position, Term list, Term rest);

template <detail::AtomSpelling Name, Term (*Present)(Heap&, Term)>
[[gnu::noinline]] Result key_search_later(Context& context, Term key, Term position, Term list, Term rest) {
  if (!rest.is_cons()) return badarg_in<"lists", Name>(context, key, position, list);
  return continue_with<key_search_from<Name, Present>, "lists", Name>(context, {key, position, list, rest});
}

template <detail::AtomSpelling Name, Term (*Present)(Heap&, Term)>
[[gnu::always_inline]] inline Result key_search_from(Context& context, Term key, Term position, Term list, Term rest) {
  const SearchStop stop = find_keyed(context, key, static_cast<size_t>(position.as_small()), rest);
  if (stop.has_found) return Present(context.heap, stop.rest.head());
  return stop.rest.is_nil() ? Term::boolean(false)
                            : key_search_later<Name, Present>(context, key, position, list, stop.rest);
}

template <detail::AtomSpelling Name, Term (*Present)(Heap&, Term)>
Result key_search(Context& context, Term key, Term position, Term list) {
  if (!position.is_small() || position.as_small() < 1) return badarg();
  return key_search_from<Name, Present>(context, key, position, list, list);
}

constexpr Builtin kBuiltins[] = {
    builtin<head>("erlang", "hd"),
    builtin<tail>("erlang", "tl"),
    builtin<length>("erlang", "length"),
    builtin<append>("erlang", "++"),
    builtin<append>("erlang", "append"),
    builtin<reverse>("lists", "reverse"),
    builtin<member>("lists", "member"),
    builtin<key_search<"keyfind", as_tuple>>("lists", "keyfind"),
    builtin<key_search<"keymember", as_true>>("lists", "keymember"),
    builtin<key_search<"keysearch", as_value>>("lists", "keysearch"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
