// vm/builtins/map_building.cpp: maps:from_list/1 and from_keys/2, a stretch of the list at a time.
//
// Each stretch is merged into the map while that is small. In a large one it would copy nodes all over the trie, so the
// rest of the list is first dealt into piles by the keys' hashes. Each pile then goes into a branch of its own.
#include <array>
#include <vector>

#include "vm/context/yielding.h"
#include "vm/data/hash.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/data/work_stack.h"

namespace clause {
namespace {

constexpr size_t kLargestMergedInto = 3 * kStretch;
constexpr int kPileBits = 8;
constexpr size_t kPiles = size_t{1} << kPileBits;

// `piles` is [] or a list of kPiles piles. A pile is a list of tuples of keys and values, the latest first.
Term deal(Heap& heap, std::span<const Term> keys_and_values, Term piles) {
  std::array<std::vector<Term>, kPiles> hands;
  for (size_t at = 0; at < keys_and_values.size(); at += 2) {
    std::vector<Term>& hand = hands[hash_term(keys_and_values[at]) >> (64 - kPileBits)];
    hand.insert(hand.end(), {keys_and_values[at], keys_and_values[at + 1]});
  }
  ListBuilder larger(heap);
  for (const std::vector<Term>& hand : hands) {
    larger.push(heap.cons(heap.tuple_of(hand), piles.is_cons() ? piles.head() : Term::nil()));
    if (piles.is_cons()) piles = piles.tail();
  }
  return larger.finish();
}

// `map` is [] at first.
Term add_pairs(Context& context, Term map, std::span<const Term> keys_and_values) {
  context.charge(keys_and_values.size() / 2);
  const Term added = map_from_pairs(context.heap, keys_and_values);
  return map.is_nil() ? added : map_merge(context.heap, map, added);
}

template <detail::AtomSpelling Name>
Result add_piles(Context& context, Term map, Term piles) {
  if (piles.is_nil()) return map;
  Term earliest_first = Term::nil();
  for (const Term hand : ListElements(piles.head())) earliest_first = context.heap.cons(hand, earliest_first);
  std::vector<Term> keys_and_values;
  for (const Term hand : ListElements(earliest_first)) {
    const std::span<const Term> words = Tuple(hand).elements();
    keys_and_values.insert(keys_and_values.end(), words.begin(), words.end());
  }
  return continue_with<add_piles<Name>, "maps", Name>(context,
                                                      {add_pairs(context, map, keys_and_values), piles.tail()});
}

// The element is a key, or a pair if `value` is none(). Gives false if it is not.
[[gnu::always_inline]] inline bool read_entry(Term element, Term value, Term* key_and_value) {
  if (value.is_none() && !element.is_tuple_of(2)) return false;
  key_and_value[0] = value.is_none() ? Tuple(element)[0] : element;
  key_and_value[1] = value.is_none() ? Tuple(element)[1] : value;
  return true;
}

// Adds one stretch of a list to the map or the piles, and moves `list` past it. Gives false for a bad list.
bool add_stretch(Context& context, Term& list, Term value, Term& map, Term& piles) {
  WorkStack<Term, 16 * FlatMap::kMaxSize> stretch;
  for (; list.is_cons() && stretch.size() < 2 * kStretch; list = list.tail()) {
    Term entry[2];
    if (!read_entry(list.head(), value, entry)) return false;
    stretch.push(entry[0]);
    stretch.push(entry[1]);
  }
  if (!list.is_list()) return false;
  const std::span<const Term> keys_and_values = stretch.pop(stretch.size());
  if (map.is_nil() || map_size(map) < kLargestMergedInto) {
    map = add_pairs(context, map, keys_and_values);
  } else {
    charge_steps(context, keys_and_values.size());
    piles = deal(context.heap, keys_and_values, piles);
  }
  return true;
}

Result more_from_list(Context& context, Term list, Term rest, Term map, Term piles) {
  if (!add_stretch(context, rest, Term::none(), map, piles)) return badarg_in<"maps", "from_list">(context, list);
  if (rest.is_nil()) return add_piles<"from_list">(context, map, piles);
  return continue_with<more_from_list, "maps", "from_list">(context, {list, rest, map, piles});
}

Result more_from_keys(Context& context, Term list, Term value, Term rest, Term map, Term piles) {
  if (!add_stretch(context, rest, value, map, piles)) return badarg_in<"maps", "from_keys">(context, list, value);
  if (rest.is_nil()) return add_piles<"from_keys">(context, map, piles);
  return continue_with<more_from_keys, "maps", "from_keys">(context, {list, value, rest, map, piles});
}

// Most lists are short, and need none of the above. Gives none() for any other, or a bad one.
[[gnu::always_inline]] inline Term from_short_list(Context& context, Term list, Term value) {
  Term keys_and_values[2 * FlatMap::kMaxSize];
  size_t size = 0;
  for (; list.is_cons() && size < std::size(keys_and_values); list = list.tail(), size += 2) {
    if (!read_entry(list.head(), value, keys_and_values + size)) return Term::none();
  }
  return list.is_nil() ? add_pairs(context, Term::nil(), {keys_and_values, size}) : Term::none();
}

Result from_list(Context& context, Term list) {
  if (const Term map = from_short_list(context, list, Term::none()); !map.is_none()) return map;
  return more_from_list(context, list, list, Term::nil(), Term::nil());
}

Result from_keys(Context& context, Term list, Term value) {
  if (const Term map = from_short_list(context, list, value); !map.is_none()) return map;
  return more_from_keys(context, list, value, list, Term::nil(), Term::nil());
}

constexpr Builtin kBuiltins[] = {builtin<from_list>("maps", "from_list"), builtin<from_keys>("maps", "from_keys")};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
