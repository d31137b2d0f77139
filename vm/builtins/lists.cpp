// vm/builtins/lists.cpp: the builtins of `lists`, and the list operations of `erlang` but `--`.
#include "vm/data/lists.h"

#include <algorithm>

#include "vm/builtins/list_stretches.h"
#include "vm/data/bit_order.h"
#include "vm/data/compare.h"
#include "vm/exec/yielding.h"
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
Term copy_stretch(Context& context, Term& list, Term tail) {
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

// Where a search through one stretch has stopped.
struct Stop {
  Term rest;
  bool has_found;  // the head of `rest`
};

template <class Test>
[[gnu::always_inline]] inline Stop find_in_stretch(Context& context, Term list, Test test) {
  size_t steps = 0;
  list = walk_list(list, steps, kStretch, [&](Term element) __attribute__((always_inline)) { return !test(element); });
  charge_steps(context, steps);
  return {list, list.is_cons() && steps < kStretch};
}

// Rules out most lists and tuples without a call. Two different words of these kinds are not even equal (==).
[[gnu::always_inline]] inline bool plainly_differ(Term left, Term right) {
  const auto differ = [](Term one, Term other) {
    return !one.same_word(other) &&
           (one.is_atom() || ((one.bits() | other.bits()) & Term::kTagMask) == Term::kSmallTag);
  };
  if (left.is_cons()) return !right.is_cons() || differ(left.head(), right.head());
  if (!left.is_tuple()) return false;
  const size_t arity = Tuple(left).arity();
  if (!right.is_tuple_of(arity)) return true;
  return arity > 0 && (differ(left.words()[1], right.words()[1]) || differ(left.words()[arity], right.words()[arity]));
}

[[gnu::noinline]] Stop find_same_object(Context& context, Term wanted, Term list) {
  if (wanted.is_bitstring()) return find_in_stretch(context, list, SameBits(wanted));
  return find_in_stretch(context, list,
                         [wanted](Term element) { return !plainly_differ(wanted, element) && same(element, wanted); });
}

inline Result member_from(Context& context, Term wanted, Term list, Term rest);

[[gnu::noinline]] Result member_later(Context& context, Term wanted, Term list, Term rest) {
  if (!rest.is_cons()) return badarg_in<"lists", "member">(context, wanted, list);
  return continue_with<member_from, "lists", "member">(context, {wanted, list, rest});
}

[[gnu::always_inline]] inline Result member_from(Context& context, Term wanted, Term list, Term rest) {
  const auto is_wanted = [wanted](Term element) { return element.same_word(wanted); };
  const Stop stop =
      wanted.is_immediate() ? find_in_stretch(context, rest, is_wanted) : find_same_object(context, wanted, rest);
  return stop.has_found || stop.rest.is_nil() ? Term::boolean(stop.has_found)
                                              : member_later(context, wanted, list, stop.rest);
}

Result member(Context& context, Term wanted, Term list) { return member_from(context, wanted, list, list); }

[[gnu::always_inline]] inline bool has_position(Term element, size_t position) {
  return !is_rare(!element.is_tuple()) && !is_rare(Tuple(element).arity() < position);
}

[[gnu::noinline]] Stop find_other_key(Context& context, Term key, size_t position, Term list) {
  const auto find = [&](auto is_key) __attribute__((always_inline)) {
    return find_in_stretch(context, list, [&](Term element) __attribute__((always_inline)) {
      return has_position(element, position) && is_key(element.words()[position]);
    });
  };
  if (key.is_small()) {
    return find([key](Term other) {
      return is_rare(!other.is_small()) ? other.is_float() && equal_slow(key, other) : other.same_word(key);
    });
  }
  if (key.is_bitstring()) return find(SameBits(key));
  return find([key](Term other) { return !plainly_differ(key, other) && equal(key, other); });
}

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
  const auto index = static_cast<size_t>(position.as_small());
  const auto has_key = [=](Term element) {
    return has_position(element, index) && element.words()[index].same_word(key);
  };
  const Stop stop = key.is_atom() ? find_in_stretch(context, rest, has_key) : find_other_key(context, key, index, rest);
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
