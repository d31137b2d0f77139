// vm/ets/key_order.cpp: where keys, and patterns of keys, fall in the order of an ordered_set.
//
// Threads: any that may read the terms.
#include "vm/ets/key_order.h"

#include <algorithm>

#include "vm/data/compare.h"
#include "vm/data/work_stack.h"
#include "vm/memory/long_walk.h"

namespace clause::ets {
namespace {

// Walks two terms in step, up to the first parts that differ or that `is_decisive`, and returns those parts.
template <class IsDecisive>
[[gnu::always_inline]] inline std::optional<std::pair<Term, Term>> first_difference(Term left, Term right,
                                                                                    IsDecisive is_decisive) {
  struct Siblings {
    const Term* left;
    const Term* right;
    size_t count;
  };
  WorkStack<Siblings> postponed;
  Siblings current{&left, &right, 1};
  while (current.count > 0 || !postponed.empty()) {
    if (current.count == 0) current = postponed.pop();
    const Term one = *current.left++;
    const Term other = *current.right++;
    --current.count;
    const bool cells = one.is_cons() && other.is_cons();
    if (cells || (one.is_tuple() && other.is_tuple_of(Tuple(one).arity()))) {
      if (current.count > 0) postponed.push(current);
      current = cells ? Siblings{one.cell(), other.cell(), 2}
                      : Siblings{one.words() + 1, other.words() + 1, Tuple(one).arity()};
    } else if (is_decisive(one, other) || !equal(one, other)) {
      return std::pair(one, other);
    }
  }
  return std::nullopt;
}

// The pattern that reaches further down (direction -1) or up (1).
Term furthest(Term left, Term right, int direction) {
  const auto parts = first_difference(left, right, [](Term one, Term other) { return is_open(one) || is_open(other); });
  if (!parts || is_open(parts->first)) return left;
  if (is_open(parts->second)) return right;
  return (compare(parts->first, parts->second) < 0) == (direction < 0) ? left : right;
}

}  // namespace

uint32_t number_after_dollar(std::string_view name) {
  const std::string_view digits = name.substr(1);
  if (digits.empty() || (digits[0] == '0' && digits.size() > 1)) return kNoVariable;
  uint32_t number = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9') return kNoVariable;
    number = std::min(number * 10 + (digit - '0'), kVariableLimit);
  }
  return number;
}

bool is_fully_bound(Term pattern) {
  if (!pattern.is_cons() && !pattern.is_tuple()) return !is_open(pattern);
  WorkStack<Term> pending;
  const auto meet = [&](Term part) {
    if (part.is_cons() || part.is_tuple()) pending.push(part);
    return !is_open(part);
  };
  pending.push(pattern);
  for (LongWalk walk({&pattern, 1}, LongWalk::Purpose::read); !pending.empty();) {
    const Term whole = pending.pop();
    const std::span<const Term> parts =
        whole.is_cons() ? std::span<const Term>(whole.cell(), 2) : Tuple(whole).elements();
    if (!std::ranges::all_of(parts, meet)) return false;
    walk.count(parts.size() + 1);
  }
  return true;
}

int compare_with_range(Term key, Term pattern) {
  const auto parts = first_difference(key, pattern, [](Term /*key*/, Term part) { return is_open(part); });
  return !parts || is_open(parts->second) ? 0 : compare(parts->first, parts->second);
}

Term first_to_begin(Term left, Term right) { return furthest(left, right, -1); }
Term last_to_end(Term left, Term right) { return furthest(left, right, 1); }

}  // namespace clause::ets
