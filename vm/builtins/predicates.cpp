// vm/builtins/predicates.cpp: type tests, comparisons and boolean operators, for when they are called as functions.
#include "vm/code/records.h"
#include "vm/context/builtin.h"
#include "vm/data/compare.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"

namespace clause {
namespace {

using Integer = Checked<&Term::is_integer>;

template <bool (Term::*Test)() const>
Result has_type(Context& /*context*/, Term term) {
  return Term::boolean((term.*Test)());
}

Result is_whole_binary(Context& /*context*/, Term term) { return Term::boolean(is_binary(term)); }

Result is_function_of_arity(Context& /*context*/, Term term, Integer arity) {
  if (is_negative(arity)) return badarg();
  return Term::boolean(term.is_fun() && arity.same_word(Term::small(term.as<Fun>().arity())));
}

Result is_integer_between(Context& /*context*/, Term term, Integer lowest, Integer highest) {
  return Term::boolean(term.is_integer() && compare(lowest, term) <= 0 && compare(term, highest) <= 0);
}

bool is_tagged(Term term, Term tag) {
  return term.is_tuple() && Tuple(term).arity() > 0 && Tuple(term)[0].same_word(tag);
}

Result is_record_of(Context& /*context*/, Term term, Atom name) {
  return Term::boolean(term.is_record() ? term.as<Record>().name().same_word(name) : is_tagged(term, name));
}

// Either a tag and a size, or a module and a name.
Result is_record_exactly(Context& /*context*/, Term term, Atom first, Term second) {
  if (second.is_atom()) return Term::boolean(is_record_named(term, first, second));
  if (!second.is_small()) return badarg();
  return Term::boolean(is_tagged(term, first) && static_cast<int64_t>(Tuple(term).arity()) == second.as_small());
}

Result are_same(Context& /*context*/, Term left, Term right) { return Term::boolean(same(left, right)); }
Result are_not_same(Context& /*context*/, Term left, Term right) { return Term::boolean(!same(left, right)); }
Result are_equal(Context& /*context*/, Term left, Term right) { return Term::boolean(equal(left, right)); }
Result are_not_equal(Context& /*context*/, Term left, Term right) { return Term::boolean(!equal(left, right)); }
Result is_less(Context& /*context*/, Term left, Term right) { return Term::boolean(compare(left, right) < 0); }
Result is_greater(Context& /*context*/, Term left, Term right) { return Term::boolean(compare(left, right) > 0); }
Result is_at_most(Context& /*context*/, Term left, Term right) { return Term::boolean(compare(left, right) <= 0); }
Result is_at_least(Context& /*context*/, Term left, Term right) { return Term::boolean(compare(left, right) >= 0); }

// Of two equal terms, both give the first.
Result minimum(Context& /*context*/, Term left, Term right) { return compare(left, right) <= 0 ? left : right; }
Result maximum(Context& /*context*/, Term left, Term right) { return compare(left, right) >= 0 ? left : right; }

Result key_order(Context& /*context*/, Term left, Term right) {
  const int order = compare_keys(left, right);
  return Term::small(order < 0 ? -1 : static_cast<int>(order > 0));
}

Result both(Context& /*context*/, Boolean left, Boolean right) { return Term::boolean(left.value && right.value); }
Result either(Context& /*context*/, Boolean left, Boolean right) { return Term::boolean(left.value || right.value); }
Result differ(Context& /*context*/, Boolean left, Boolean right) { return Term::boolean(left.value != right.value); }
Result negate(Context& /*context*/, Boolean operand) { return Term::boolean(!operand.value); }

Result this_node(Context& /*context*/) { return local_node(); }

Result node_of_identity(Context& /*context*/, Term term) {
  return term.is_pid() || term.is_port() || term.is_reference() ? node_of(term) : badarg();
}

constexpr Builtin kBuiltins[] = {
    builtin<has_type<&Term::is_atom>>("erlang", "is_atom"),
    builtin<has_type<&Term::is_bitstring>>("erlang", "is_bitstring"),
    builtin<has_type<&Term::is_boolean>>("erlang", "is_boolean"),
    builtin<has_type<&Term::is_float>>("erlang", "is_float"),
    builtin<has_type<&Term::is_fun>>("erlang", "is_function"),
    builtin<has_type<&Term::is_integer>>("erlang", "is_integer"),
    builtin<has_type<&Term::is_list>>("erlang", "is_list"),
    builtin<has_type<&Term::is_map>>("erlang", "is_map"),
    builtin<has_type<&Term::is_number>>("erlang", "is_number"),
    builtin<has_type<&Term::is_pid>>("erlang", "is_pid"),
    builtin<has_type<&Term::is_port>>("erlang", "is_port"),
    builtin<has_type<&Term::is_record>>("erlang", "is_record"),
    builtin<has_type<&Term::is_reference>>("erlang", "is_reference"),
    builtin<has_type<&Term::is_tuple>>("erlang", "is_tuple"),
    builtin<is_whole_binary>("erlang", "is_binary"),
    builtin<is_function_of_arity>("erlang", "is_function"),
    builtin<is_integer_between>("erlang", "is_integer"),
    builtin<is_record_of>("erlang", "is_record"),
    builtin<is_record_exactly>("erlang", "is_record"),
    builtin<are_same>("erlang", "=:="),
    builtin<are_not_same>("erlang", "=/="),
    builtin<are_equal>("erlang", "=="),
    builtin<are_not_equal>("erlang", "/="),
    builtin<is_less>("erlang", "<"),
    builtin<is_greater>("erlang", ">"),
    builtin<is_at_most>("erlang", "=<"),
    builtin<is_at_least>("erlang", ">="),
    builtin<minimum>("erlang", "min"),
    builtin<maximum>("erlang", "max"),
    builtin<key_order>("erts_internal", "cmp_term"),
    builtin<both>("erlang", "and"),
    builtin<either>("erlang", "or"),
    builtin<differ>("erlang", "xor"),
    builtin<negate>("erlang", "not"),
    builtin<this_node>("erlang", "node"),
    builtin<node_of_identity>("erlang", "node"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
