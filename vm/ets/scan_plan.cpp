// vm/ets/scan_plan.cpp: what a match specification says about keys, found before it is run.
//
// Threads: any that may read the specification.
#include "vm/ets/scan_plan.h"

#include <algorithm>
#include <vector>

#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/ets/key_order.h"

namespace clause::ets {
namespace {

// The value of an expression that is plainly a constant, or none().
Term constant_value(Term expression) {
  if (expression.is_tuple()) {
    return expression.is_tuple_of(2) && Tuple(expression)[0].same_word("const"_atom) ? Tuple(expression)[1]
                                                                                     : Term::none();
  }
  const bool computed = expression.is_cons() || expression.is_map() || variable_number(expression) ||
                        expression.same_word("$_"_atom) || expression.same_word("$$"_atom);
  return computed ? Term::none() : expression;
}

// The tuple of expressions in {{Element, ...}}, or none().
Term constructed_tuple(Term expression) {
  return expression.is_tuple_of(1) && Tuple(expression)[0].is_tuple() ? Tuple(expression)[0] : Term::none();
}

Term element_or_none(Term tuple, size_t index) {
  return tuple.is_tuple() && index < Tuple(tuple).arity() ? Tuple(tuple)[index] : Term::none();
}

// The expression that a guard requires the variable to be the same as, or none().
Term required_value(const MatchClause& clause, Term variable) {
  if (!variable_number(variable)) return Term::none();
  for (const Term guard : ListElements(clause.guards)) {
    if (!guard.is_tuple_of(3) || !Tuple(guard)[0].same_word("=:="_atom)) continue;
    if (Tuple(guard)[1].same_word(variable)) return Tuple(guard)[2];
    if (Tuple(guard)[2].same_word(variable)) return Tuple(guard)[1];
  }
  return Term::none();
}

// The one key that a clause with this pattern for a key can match, or none().
Term only_key(const MatchClause& clause, Term pattern) {
  return is_fully_bound(pattern) ? pattern : constant_value(required_value(clause, pattern));
}

// Whether the expression builds whatever the pattern has matched.
bool rebuilds(const MatchClause& clause, Term key_pattern, Term key_expression) {
  std::vector<std::pair<Term, Term>> pending = {{key_pattern, key_expression}};
  while (!pending.empty()) {
    const auto [pattern, expression] = pending.back();
    pending.pop_back();
    const Term elements = constructed_tuple(expression);
    if (pattern.is_cons() && expression.is_cons()) {
      pending.emplace_back(pattern.head(), expression.head());
      pending.emplace_back(pattern.tail(), expression.tail());
    } else if (pattern.is_tuple() && elements.is_tuple_of(Tuple(pattern).arity())) {
      for (size_t index = 0; index < Tuple(pattern).arity(); ++index) {
        pending.emplace_back(Tuple(pattern)[index], Tuple(elements)[index]);
      }
    } else if (const Term value = constant_value(expression); !value.is_none()) {
      if (!same(only_key(clause, pattern), value)) return false;
    } else if (!variable_number(pattern) ||
               !(pattern.same_word(expression) || same(required_value(clause, pattern), expression))) {
      return false;
    }
  }
  return true;
}

bool keeps_key(const MatchClause& clause, size_t key_index) {
  if (!clause.body.tail().is_nil()) return false;
  const Term result = clause.body.head();
  if (result.same_word("$_"_atom)) return true;
  const Term pattern = element_or_none(clause.head, key_index);
  if (pattern.is_none()) return false;
  const Term constant_key = element_or_none(constant_value(result), key_index);
  if (!constant_key.is_none()) return same(only_key(clause, pattern), constant_key);
  const Term expression = element_or_none(constructed_tuple(result), key_index);
  return !expression.is_none() && rebuilds(clause, pattern, expression);
}

}  // namespace

ScanPlan::ScanPlan(const MatchSpec& spec, size_t key_index, bool ordered) {
  const auto pattern_of = [key_index](const MatchClause& clause) {
    const bool matches_all = clause.head.same_word("_"_atom) || variable_number(clause.head);
    return matches_all ? "_"_atom : element_or_none(clause.head, key_index);
  };
  for (const MatchClause& clause : spec.clauses) {
    const Term pattern = pattern_of(clause);
    if (pattern.is_none()) continue;  // no object of this table matches
    if (const Term key = only_key(clause, pattern); !key.is_none()) {
      keys.push(key);
    } else {
      by_keys = false;
    }
    if (!ordered) continue;
    lowest = lowest.is_none() ? pattern : first_to_begin(lowest, pattern);
    highest = highest.is_none() ? pattern : last_to_end(highest, pattern);
  }
  for (Term* bound : {&lowest, &highest}) {
    if (bound->is_atom() && !is_fully_bound(*bound)) *bound = Term::none();
  }
  if (keys.size() < 2) return;
  const auto order = ordered ? compare : compare_keys;
  std::ranges::sort(keys.items(), [order](Term left, Term right) { return order(left, right) < 0; });
  keys.pop(std::ranges::unique(keys.items(), ordered ? equal : same).size());
}

bool keeps_keys(const MatchSpec& spec, size_t key_index) {
  return std::all_of(spec.clauses.begin(), spec.clauses.end(),
                     [key_index](const MatchClause& clause) { return keeps_key(clause, key_index); });
}

}  // namespace clause::ets
