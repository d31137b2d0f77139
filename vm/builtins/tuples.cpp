// vm/builtins/tuples.cpp: the tuple builtins of `erlang`.
#include <algorithm>

#include "vm/context/yielding.h"
#include "vm/data/list_walk.h"
#include "vm/data/lists.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

// With elements that the caller fills in.
Tuple allocate_tuple(Context& context, size_t arity) {
  charge_steps(context, arity);
  return Tuple(Term::object(context.heap.object(Kind::tuple, arity)));
}

// Here and below, position zero wraps round to a huge index.
Result element(Context& /*context*/, Natural position, Tuple tuple) {
  return position.value - 1 < tuple.arity() ? tuple[position.value - 1] : badarg();
}

Result set_element(Context& context, Natural position, Tuple tuple, Term value) {
  if (position.value - 1 >= tuple.arity()) return badarg();
  const Tuple copy = allocate_tuple(context, tuple.arity());
  std::copy_n(tuple.elements().data(), tuple.arity(), copy.elements().data());
  copy.elements()[position.value - 1] = value;
  return copy.term();
}

Result tuple_size(Context& /*context*/, Tuple tuple) { return natural(tuple.arity()); }

Result size(Context& context, Term term) {
  if (term.is_bitstring()) return natural(BitView::of(term).size / 8);
  return term.is_tuple() ? tuple_size(context, Tuple(term)) : badarg();
}

Result tuple_to_list(Context& context, Tuple tuple) {
  charge_steps(context, tuple.arity());
  return context.heap.list_of(tuple.elements());
}

Result list_to_tuple(Context& context, Term list) {
  const std::optional<size_t> arity = long_list_length(list);
  if (!arity || *arity > kMaxTupleArity) return badarg();
  const Tuple tuple = allocate_tuple(context, *arity);
  Term* const elements = tuple.elements().data();
  size_t index = 0;
  walk_list(list, index, *arity, [&](Term element) {
    elements[index] = element;
    return true;
  });
  return tuple.term();
}

Result make_tuple(Context& context, Natural arity, Term initial) {
  if (arity.value > kMaxTupleArity) return badarg();
  const Tuple tuple = allocate_tuple(context, arity.value);
  Term* const elements = tuple.elements().data();
#pragma GCC unroll 4
  for (size_t index = 0; index < arity.value; ++index) elements[index] = initial;
  return tuple.term();
}

Result make_tuple_with(Context& context, Natural arity, Term initial, ListElements changes) {
  const Result tuple = make_tuple(context, arity, initial);
  if (!tuple.ok()) return tuple;
  for (const Term change : changes) {
    if (!change.is_tuple_of(2) || !Natural::accepts(Tuple(change)[0])) return badarg();
    const size_t index = Natural(Tuple(change)[0]).value - 1;
    if (index >= arity.value) return badarg();
    Tuple(tuple.value()).elements()[index] = Tuple(change)[1];
  }
  return tuple;
}

Result with_inserted(Context& context, Tuple tuple, size_t index, Term value) {
  if (index > tuple.arity() || tuple.arity() == kMaxTupleArity) return badarg();
  const Tuple longer = allocate_tuple(context, tuple.arity() + 1);
  Term* gap = std::copy_n(tuple.elements().data(), index, longer.elements().data());
  *gap = value;
  std::copy_n(tuple.elements().data() + index, tuple.arity() - index, gap + 1);
  return longer.term();
}

Result insert_element(Context& context, Natural position, Tuple tuple, Term value) {
  return with_inserted(context, tuple, position.value - 1, value);
}

Result append_element(Context& context, Tuple tuple, Term value) {
  return with_inserted(context, tuple, tuple.arity(), value);
}

Result delete_element(Context& context, Natural position, Tuple tuple) {
  if (position.value - 1 >= tuple.arity()) return badarg();
  const Tuple shorter = allocate_tuple(context, tuple.arity() - 1);
  Term* rest = std::copy_n(tuple.elements().data(), position.value - 1, shorter.elements().data());
  std::copy_n(tuple.elements().data() + position.value, tuple.arity() - position.value, rest);
  return shorter.term();
}

constexpr Builtin kBuiltins[] = {
    builtin<element>("erlang", "element"),
    builtin<set_element>("erlang", "setelement"),
    builtin<tuple_size>("erlang", "tuple_size"),
    builtin<size>("erlang", "size"),
    builtin<tuple_to_list>("erlang", "tuple_to_list", Effects::local),
    builtin<list_to_tuple>("erlang", "list_to_tuple", Effects::local),
    builtin<make_tuple>("erlang", "make_tuple", Effects::local),
    builtin<make_tuple_with>("erlang", "make_tuple", Effects::local),
    builtin<insert_element>("erlang", "insert_element", Effects::local),
    builtin<append_element>("erlang", "append_element", Effects::local),
    builtin<delete_element>("erlang", "delete_element", Effects::local),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
