// vm/builtins/lists.cpp: the builtins of `lists`, and the list operations of `erlang`.
#include "vm/data/lists.h"

#include <algorithm>
#include <vector>

#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/data/maps.h"
#include "vm/exec/yielding.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

Result head(Context& /*context*/, Term list) { return list.is_cons() ? list.head() : badarg(); }

Result tail(Context& /*context*/, Term list) { return list.is_cons() ? list.tail() : badarg(); }

// A guard, so it cannot yield.
Result length(Context& context, Term list) {
  const std::optional<size_t> count = list_length(list);
  if (!count) return badarg();
  charge_steps(context, *count);
  return natural(*count);
}

// Calls `visit` on the elements of one stretch, until it gives false. Gives the rest of the list from there.
template <class Visit>
[[gnu::always_inline]] inline Term walk_stretch(Context& context, Term list, Visit visit, size_t steps_each = 1) {
  size_t steps = 0;
  for (; list.is_cons() && steps < kStretch && visit(list.head()); list = list.tail()) steps += steps_each;
  charge_steps(context, steps);
  return list;
}

Term skip_stretch(Context& context, Term list) {
  return walk_stretch(context, list, [](Term /*element*/) { return true; });
}

// Calls `fill` with each element of one stretch and a fresh cell, keeping the heap's top in a register meanwhile.
template <class Fill>
[[gnu::always_inline]] inline Term fill_cells(Context& context, Term list, Fill fill) {
  Heap& heap = context.heap;
  size_t steps = 0;
  while (list.is_cons() && steps < kStretch) {
    Term* cell = heap.allocate(2);
    const size_t room = std::min(static_cast<size_t>(heap.limit - cell) / 2, kStretch - steps);
    const Term* const first = cell;
    for (const Term* const end = cell + 2 * room; list.is_cons() && cell != end; cell += 2) {
      const Term element = list.head();
      list = list.tail();
      fill(element, cell);
    }
    steps += static_cast<size_t>(cell - first) / 2;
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

constexpr size_t kStepsPerMapChange = 32;

// The second half of a long subtraction. `counts` maps each unwanted element to how many of it are still to go.
Result drop_counted(Context& context, Term rest, Term counts, Term kept, Term left, Term right) {
  Heap& heap = context.heap;
  const auto visit = [&](Term element) {
    const Term count = map_get(counts, element);
    if (count.is_none()) {
      kept = heap.cons(element, kept);
    } else if (count.as_small() == 1) {
      counts = map_remove(heap, counts, element);
    } else {
      counts = map_put(heap, counts, element, Term::small(count.as_small() - 1));
    }
    return true;
  };
  rest = walk_stretch(context, rest, visit, kStepsPerMapChange);
  if (rest.is_cons()) return continue_with<drop_counted, "erlang", "--">(context, {rest, counts, kept, left, right});
  return rest.is_nil() ? reverse(context, kept, Term::nil()) : badarg_in<"erlang", "--">(context, left, right);
}

Result count_unwanted(Context& context, Term rest, Term counts, Term left, Term right) {
  const auto visit = [&](Term element) {
    const Term count = map_get(counts, element);
    counts = map_put(context.heap, counts, element, Term::small(count.is_none() ? 1 : count.as_small() + 1));
    return true;
  };
  rest = walk_stretch(context, rest, visit, kStepsPerMapChange);
  if (rest.is_cons()) return continue_with<count_unwanted, "erlang", "--">(context, {rest, counts, left, right});
  if (!rest.is_nil()) return badarg_in<"erlang", "--">(context, left, right);
  return drop_counted(context, left, counts, Term::nil(), left, right);
}

// The elements that a subtraction within one stretch has yet to drop: a table with open addressing, or if they are
// few, a row that is searched from its start.
class Unwanted {
public:
  Unwanted(Term list, size_t length) : left_(length) {
    if (length > kMaxUnhashed) {
      table_.resize(std::bit_ceil(2 * length));
      slots_ = table_;
    }
    for (const Term element : ListElements(list)) {
      Slot& slot = find(element);
      slot = {element, slot.count + 1};
    }
  }

  bool empty() const { return left_ == 0; }
  bool take(Term element) {
    Slot& slot = find(element);
    if (slot.count == 0) return false;
    --slot.count;
    --left_;
    return true;
  }

private:
  static constexpr size_t kMaxUnhashed = 7;
  struct Slot {
    Term element = Term::none();
    size_t count = 0;
  };

  // Gives a free slot if the element has none.
  Slot& find(Term element) {
    for (size_t index = table_.empty() ? 0 : hash_term(element);; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.element.is_none() || same(slot.element, element)) return slot;
    }
  }

  Slot row_[kMaxUnhashed + 1];
  std::vector<Slot> table_;
  std::span<Slot> slots_{row_};
  size_t left_;
};

// The usual subtraction: a few immediates, from a short list. Which elements go is hard to predict, so no branch
// depends on it. Gives none() for any other.
Term subtract_few(Context& context, Term left, Term right) {
  constexpr size_t kMostUnwanted = 16, kLongest = 64;
  Term unwanted[kMostUnwanted];
  size_t count = 0;
  for (; right.is_cons() && count < kMostUnwanted && right.head().is_immediate(); right = right.tail()) {
    unwanted[count++] = right.head();
  }
  if (!right.is_nil()) return Term::none();

  Term kept[kLongest];
  size_t length = 0;
  uint32_t remaining = (uint32_t{1} << count) - 1;
  for (size_t seen = 0; left.is_cons() && seen < kLongest; left = left.tail(), ++seen) {
    uint32_t matches = 0;
    for (size_t index = 0; index < count; ++index) matches = 2 * matches + unwanted[index].same_word(left.head());
    matches &= remaining;
    remaining ^= matches & (0 - matches);
    kept[length] = left.head();
    length += matches == 0;
  }
  if (!left.is_nil()) return Term::none();
  charge_steps(context, length * count);
  return context.heap.list_of({kept, length});
}

Result subtract(Context& context, Term left, Term right) {
  if (const Term difference = subtract_few(context, left, right); !difference.is_none()) return difference;
  size_t length = 0;
  const Term right_rest = walk_stretch(context, right, [&length](Term /*element*/) { return ++length > 0; });
  const Term left_rest = skip_stretch(context, left);
  if (!left_rest.is_list() || !right_rest.is_list()) return badarg();
  if (left_rest.is_cons() || right_rest.is_cons()) {
    return count_unwanted(context, right, empty_map(context.heap), left, right);
  }

  Unwanted unwanted(right, length);
  ListBuilder kept(context.heap);
  const auto visit = [&](Term element) {
    if (unwanted.empty()) return false;
    if (!unwanted.take(element)) kept.push(element);
    return true;
  };
  return kept.finish(walk_stretch(context, left, visit));
}

// Looks through one stretch for an element that passes the test, and moves `list` past what it has seen.
template <class Test>
[[gnu::always_inline]] inline Term find_in_stretch(Context& context, Term& list, Test test) {
  Term found = Term::none();
  list = walk_stretch(context, list, [&](Term element) {
    if (!test(element)) return true;
    found = element;
    return false;
  });
  return found;
}

Result member_from(Context& context, Term wanted, Term list, Term rest) {
  const Term found = wanted.is_immediate()
                         ? find_in_stretch(context, rest, [wanted](Term element) { return element.same_word(wanted); })
                         : find_in_stretch(context, rest, [wanted](Term element) { return same(element, wanted); });
  if (!found.is_none() || rest.is_nil()) return Term::boolean(!found.is_none());
  if (rest.is_cons()) return continue_with<member_from, "lists", "member">(context, {wanted, list, rest});
  return badarg_in<"lists", "member">(context, wanted, list);
}

Result member(Context& context, Term wanted, Term list) { return member_from(context, wanted, list, list); }

[[gnu::always_inline]] inline Term find_keyed(Context& context, Term key, size_t position, Term& list) {
  const auto has_position = [position](Term element) {
    return element.is_tuple() && Tuple(element).arity() >= position;
  };
  if (key.is_atom()) {
    return find_in_stretch(
        context, list, [=](Term element) { return has_position(element) && element.words()[position].same_word(key); });
  }
  if (key.is_small()) {
    return find_in_stretch(context, list, [=](Term element) {
      if (!has_position(element)) return false;
      const Term other = element.words()[position];
      return other.is_small() ? other.same_word(key) : other.is_float() && equal_slow(key, other);
    });
  }
  return find_in_stretch(context, list,
                         [=](Term element) { return has_position(element) && equal(key, element.words()[position]); });
}

Term as_tuple(Heap& /*heap*/, Term found) { return found; }
Term as_true(Heap& /*heap*/, Term /*found*/) { return Term::boolean(true); }
Term as_value(Heap& heap, Term found) { return heap.tuple("value"_atom, found); }

template <detail::AtomSpelling Name, Term (*Present)(Heap&, Term)>
Result key_search_from(Context& context, Term key, Term position, Term list, Term rest) {
  const Term found = find_keyed(context, key, static_cast<size_t>(position.as_small()), rest);
  if (!found.is_none()) return Present(context.heap, found);
  if (rest.is_nil()) return Term::boolean(false);
  if (!rest.is_cons()) return badarg_in<"lists", Name>(context, key, position, list);
  return continue_with<key_search_from<Name, Present>, "lists", Name>(context, {key, position, list, rest});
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
    builtin<subtract>("erlang", "--"),
    builtin<subtract>("erlang", "subtract"),
    builtin<reverse>("lists", "reverse"),
    builtin<member>("lists", "member"),
    builtin<key_search<"keyfind", as_tuple>>("lists", "keyfind"),
    builtin<key_search<"keymember", as_true>>("lists", "keymember"),
    builtin<key_search<"keysearch", as_value>>("lists", "keysearch"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
