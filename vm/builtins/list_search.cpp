// vm/builtins/list_search.cpp: the searches whose test is more than a comparison of two words.
#include "vm/builtins/list_search.h"

#include "vm/data/bit_order.h"
#include "vm/data/compare.h"

namespace clause {
namespace {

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

}  // namespace

SearchStop find_same_object(Context& context, Term wanted, Term list) {
  if (wanted.is_bitstring()) return find_in_stretch(context, list, SameBits(wanted));
  return find_in_stretch(context, list,
                         [wanted](Term element) { return !plainly_differ(wanted, element) && same(element, wanted); });
}

SearchStop find_other_key(Context& context, Term key, size_t position, Term list) {
  if (key.is_bitstring()) return find_by_key(context, position, list, SameBits(key));
  return find_by_key(context, position, list,
                     [key](Term other) { return !plainly_differ(key, other) && equal(key, other); });
}

}  // namespace clause
