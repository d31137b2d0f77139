// vm/ets/key_order.cpp: where keys, and patterns of keys, fall in the order of an ordered_set.
//
// Threads: any that may read the terms.
#include "vm/ets/key_order.h"

#include <climits>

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
    if (one.is_immediate() && one.same_word(other) && !is_decisive(one, other)) continue;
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

constexpr int kAgrees = INT_MIN;  // so far, and no part of the pattern was open
constexpr int kMostRecursion = 8;

[[gnu::noinline]] int compare_any_part(Term key, Term pattern) {
  const auto parts = first_difference(key, pattern, [](Term /*key*/, Term part) { return is_open(part); });
  if (!parts) return kAgrees;
  return is_open(parts->second) ? 0 : compare(parts->first, parts->second);
}

// Most keys are tuples of immediates and of such tuples, for which recursion is quicker.
int compare_part(Term key, Term pattern, int depth) {
  if (depth == 0 || !pattern.is_tuple() || !key.is_tuple_of(Tuple(pattern).arity()))
    return compare_any_part(key, pattern);
  const Term* next = key.words() + 1;
  for (const Term other : Tuple(pattern).elements()) {
    const Term one = *next++;
    if (!other.is_immediate()) {
      if (const int order = compare_part(one, other, depth - 1); order != kAgrees) return order;
    } else if (is_open(other)) {
      return 0;
    } else if (!one.same_word(other)) {
      if (const int order = compare(one, other); order != 0) return order;
    }
  }
  return kAgrees;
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
  const Term root = pattern;
  WorkStack<Term> pending;
  LongWalk walk({&root, 1}, LongWalk::Purpose::read);
  for (;; pattern = pending.pop()) {
    const std::span<const Term> parts =
        pattern.is_cons() ? std::span<const Term>(pattern.cell(), 2) : Tuple(pattern).elements();
    for (const Term part : parts) {
      if (is_open(part)) return false;
      if (!part.is_immediate() && (part.is_cons() || part.is_tuple())) pending.push(part);
    }
    if (pending.empty()) return true;
    walk.count(parts.size() + 1);
  }
}

int compare_with_range(Term key, Term pattern) {
  const int order = compare_part(key, pattern, kMostRecursion);
  return order == kAgrees ? 0 : order;
}

Term first_to_begin(Term left, Term right) { return furthest(left, right, -1); }
Term last_to_end(Term left, Term right) { return furthest(left, right, 1); }

}  // namespace clause::ets
