// vm/data/compare.cpp: equality and the order of terms.
#include "vm/data/compare.h"

#include <cmath>
#include <vector>

#include "vm/data/bit_fields.h"
#include "vm/data/bitstrings.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/maps.h"
#include "vm/data/record_layout.h"
#include "vm/data/work_stack.h"
#include "vm/memory/long_walk.h"
#include "vm/support/three_way.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

int order_of_atoms(Term left, Term right) { return left.same_word(right) ? 0 : compare_atoms(left, right); }

// Short bitstrings are compared a word at a time, which the padding after a term's bytes allows.
int order_of_bits(Term left, Term right) {
  const BitView one = BitView::of(left);
  const BitView other = BitView::of(right);
  const size_t common = std::min(one.size, other.size);
  if (common > HeapBits::kMaxBytes * 8 || (one.start | other.start) % 8 != 0) return compare_bits(one, other);
  for (size_t done = 0; done < common; done += 64) {
    const size_t excess = 64 - std::min<size_t>(common - done, 64);
    const uint64_t first = load_big_endian(one.data + (one.start + done) / 8) >> excess;
    const uint64_t second = load_big_endian(other.data + (other.start + done) / 8) >> excess;
    if (first != second) return first < second ? -1 : 1;
  }
  return three_way(one.size, other.size);
}

bool same_bits(Term left, Term right) {
  return BitView::of(left).size == BitView::of(right).size && order_of_bits(left, right) == 0;
}

// Ignores the environment. Two loads of one module have different lambdas, which are equal nonetheless.
int compare_fun_targets(const Callable& left, const Callable& right) {
  if (&left == &right) return 0;
  if (left.type != right.type) return left.type == Callable::Type::lambda ? -1 : 1;
  if (const int order = order_of_atoms(left.module_name, right.module_name)) return order;
  if (left.type == Callable::Type::exported) {
    if (const int order = order_of_atoms(left.name, right.name)) return order;
  } else {
    const auto& left_lambda = static_cast<const Lambda&>(left);
    const auto& right_lambda = static_cast<const Lambda&>(right);
    if (const int order = three_way(left_lambda.index, right_lambda.index)) return order;
    if (const int order = three_way(left_lambda.old_unique, right_lambda.old_unique)) return order;
  }
  return three_way(left.arity, right.arity);
}

// Runs of terms that are yet to be compared, pair by pair.
struct Runs {
  const Term* left;
  const Term* right;
  size_t size;
};

// Compares what two objects hold besides terms, and gives the terms in `rest`.
bool same_shell(Term left, Term right, Runs& rest) {
  const Term header = left.words()[0];
  rest.size = 0;
  switch (header.header_kind()) {
    case Kind::slice:
    case Kind::match_context:
    case Kind::heap_bits: return right.is_bitstring() && same_bits(left, right);
    case Kind::reference:
    case Kind::resource: return right.is_local_reference() && reference_number(left).same_word(reference_number(right));
    case Kind::big:
    case Kind::floating:
      return header.same_word(right.words()[0]) &&
             std::equal(left.words() + 1, left.words() + 1 + header.header_size(), right.words() + 1,
                        [](Term one, Term other) { return one.same_word(other); });
    case Kind::fun:
      rest = {left.words() + 2, right.words() + 2, header.header_size() - 1};
      return header.same_word(right.words()[0]) &&
             compare_fun_targets(*left.as<Fun>().target, *right.as<Fun>().target) == 0;
    default:
      // This covers maps, because their shape follows from their keys.
      rest = {left.words() + 1, right.words() + 1, header.header_size()};
      return header.same_word(right.words()[0]);
  }
}

enum class Rank : uint8_t { number, atom, reference, fun, port, pid, tuple, record, map, nil, cons, bitstring };

Rank rank_of(Term term) {
  if (term.is_cons()) return Rank::cons;
  if (term.is_atom()) return Rank::atom;
  if (term.is_nil()) return Rank::nil;
  if (term.is_local_pid()) return Rank::pid;
  if (term.is_local_port()) return Rank::port;
  if (!term.is_object()) return Rank::number;
  switch (term.kind()) {
    case Kind::tuple: return Rank::tuple;
    case Kind::fun: return Rank::fun;
    case Kind::flat_map:
    case Kind::hash_map: return Rank::map;
    case Kind::record: return Rank::record;
    case Kind::external_pid: return Rank::pid;
    case Kind::external_port: return Rank::port;
    case Kind::big:
    case Kind::floating: return Rank::number;
    default: return term.is_bitstring() ? Rank::bitstring : Rank::reference;
  }
}

int compare_number_keys(Term left, Term right) {
  if (left.is_float() != right.is_float()) return left.is_float() ? 1 : -1;
  const int order = compare_numbers(left, right);
  if (order != 0 || !left.is_float()) return order;
  return three_way(std::signbit(right.as_float()), std::signbit(left.as_float()));
}

int compare_identities(Term left, Term right) {
  if (left.is_immediate() && right.is_immediate()) return three_way(left.bits(), right.bits());
  if (left.is_local_reference() && right.is_local_reference()) {
    return compare_smalls(reference_number(left), reference_number(right));
  }
  const Identity one = identity_of(left);
  const Identity other = identity_of(right);
  int by_node = order_of_atoms(one.node, other.node);
  if (by_node == 0) by_node = three_way(one.creation, other.creation);
  int by_number = 0;
  for (size_t index = Identity::kMaxWords; by_number == 0 && index-- > 0;) {
    by_number = three_way(one.words[index], other.words[index]);
  }
  if (by_number == 0) by_number = three_way(one.size, other.size);
  if (one.type == Identity::Type::pid) return by_number != 0 ? by_number : by_node;
  return by_node != 0 ? by_node : by_number;
}

// Of two tries of one size, the one that alone has the least key is the lesser. If their keys are the same, the values
// of the least key whose values differ decide. A contest finds that key, one comparison at a time, so that maps within
// maps need neither sorting nor recursion.
class Contest {
public:
  struct Question {
    Term left, right;
    bool as_keys;
  };

  Contest(Term left, Term right, bool as_keys, size_t stack_size) : base(stack_size), as_keys_(as_keys) {
    std::vector<Candidate> unmatched;
    for (const auto [key, value] : Map(left)) {
      const Term other = map_get(right, key);
      if (other.is_none()) {
        unmatched.push_back({key, value, other, -1});
      } else if (unmatched.empty() && !value.same_word(other)) {
        candidates_.push_back({key, value, other, 0});
      }
    }
    if (unmatched.empty()) return;
    for (const auto [key, value] : Map(right)) {
      if (map_get(left, key).is_none()) unmatched.push_back({key, Term::none(), value, 1});
    }
    candidates_ = std::move(unmatched);
  }

  bool decided() const { return candidates_.empty(); }
  int verdict() const { return least_.order; }

  Question question() const {
    const Candidate& candidate = candidates_.back();
    if (candidate.order == 0) return {candidate.left, candidate.right, as_keys_};
    return {candidate.key, least_.order == 0 ? candidate.key : least_.key, true};
  }

  void answer(int order) {
    Candidate& candidate = candidates_.back();
    if (candidate.order == 0) {
      candidate.order = order;
      if (order != 0) return;
    } else if (order <= 0) {
      least_ = candidate;
    }
    candidates_.pop_back();
  }

  size_t base;  // the work below this on the stack comes after the contest

private:
  struct Candidate {
    Term key, left, right;
    int order;  // of the two maps, if this key decides; zero until its values have been compared
  };

  std::vector<Candidate> candidates_;
  Candidate least_{};
  bool as_keys_;
};

class Comparison {
public:
  explicit Comparison(Term left) : left_(left) {}

  // Takes pending work until some pair differs. Within a contest, that only answers the contest's latest question.
  int run(Term right, bool as_keys) {
    int order = visit(left_, right, as_keys);
    for (;;) {
      const size_t base = contests_.empty() ? 0 : contests_.back().base;
      if (contest_is_new_) {
        contest_is_new_ = false;
      } else if (order == 0 && pending_.size() > base) {
        order = visit_next();
        continue;
      } else if (contests_.empty()) {
        return order;
      } else {
        pending_.pop(pending_.size() - base);
        contests_.back().answer(order);
      }
      order = continue_contest();
    }
  }

private:
  struct Pending {
    Runs runs;
    bool as_keys;
  };

  int continue_contest() {
    const Contest& contest = contests_.back();
    if (!contest.decided()) {
      const auto [left, right, as_keys] = contest.question();
      return visit(left, right, as_keys);
    }
    const int verdict = contest.verdict();
    contests_.pop_back();
    return verdict;
  }

  void defer(const Term* left, const Term* right, size_t size, bool as_keys) {
    walk_.count(size);
    if (size > 0) pending_.push({{left, right, size}, as_keys});
  }

  int visit_next() {
    const auto [runs, as_keys] = pending_.pop();
    for (size_t index = 0; index < runs.size; ++index) {
      if (runs.left[index].same_word(runs.right[index])) continue;
      defer(runs.left + index + 1, runs.right + index + 1, runs.size - index - 1, as_keys);
      return visit(runs.left[index], runs.right[index], as_keys);
    }
    return 0;
  }

  // Zero means that only the deferred parts can differ.
  int visit(Term left, Term right, bool as_keys) {
    while (left.is_cons() && right.is_cons() && !left.same_word(right)) {
      if (left.head().same_word(right.head())) {
        walk_.count(1);
        left = left.tail();
        right = right.tail();
      } else {
        defer(left.cell() + 1, right.cell() + 1, 1, as_keys);
        left = left.head();
        right = right.head();
      }
    }
    if (left.is_small() && right.is_small()) return compare_smalls(left, right);
    if (left.same_word(right)) return 0;

    const Rank rank = rank_of(left);
    if (const int order = three_way(rank, rank_of(right))) return order;
    switch (rank) {
      case Rank::number: return as_keys ? compare_number_keys(left, right) : compare_numbers(left, right);
      case Rank::atom: return compare_atoms(left, right);
      case Rank::bitstring: return order_of_bits(left, right);
      case Rank::tuple: return visit_words(left, right, 0, as_keys);
      case Rank::fun:
        if (const int order = compare_fun_targets(*left.as<Fun>().target, *right.as<Fun>().target)) return order;
        return visit_words(left, right, 1, as_keys);
      case Rank::record: return visit_records(left, right, as_keys);
      case Rank::map: return visit_maps(left, right, as_keys);
      default: return compare_identities(left, right);
    }
  }

  // By size, and then by the words that follow the header and `skipped` more.
  int visit_words(Term left, Term right, size_t skipped, bool as_keys) {
    const size_t size = left.words()->header_size();
    if (const int order = three_way(size, right.words()->header_size())) return order;
    defer(left.words() + 1 + skipped, right.words() + 1 + skipped, size - skipped, as_keys);
    return 0;
  }

  int visit_records(Term left, Term right, bool as_keys) {
    const auto& one = left.as<Record>();
    const auto& other = right.as<Record>();
    if (const int order = order_of_atoms(one.module(), other.module())) return order;
    if (const int order = order_of_atoms(one.name(), other.name())) return order;
    if (const int order = three_way(one.exported(), other.exported())) return order;
    return visit_words(left, right, 0, as_keys);
  }

  int visit_maps(Term left, Term right, bool as_keys) {
    if (const int order = three_way(map_size(left), map_size(right))) return order;
    if (left.kind() == Kind::flat_map) {
      auto& one = left.as<FlatMap>();
      auto& other = right.as<FlatMap>();
      defer(one.values(), other.values(), one.size(), as_keys);
      defer(&one.keys, &other.keys, 1, true);
    } else if (!contests_.empty() || !same_slow(left, right)) {  // trying at every level would take quadratic time
      walk_.count(map_size(left));
      contests_.emplace_back(left, right, as_keys, pending_.size());
      contest_is_new_ = true;
    }
    return 0;
  }

  const Term left_;
  LongWalk walk_{{&left_, 1}, LongWalk::Purpose::read};
  WorkStack<Pending> pending_;
  std::vector<Contest> contests_;
  bool contest_is_new_ = false;
};

[[gnu::noinline]] int compare_in_full(Term left, Term right, bool as_keys) {
  Comparison comparison(left);
  return comparison.run(right, as_keys);
}

// Most comparisons are settled by the first place where two terms differ in a word, and need no stack.
int compare_terms(const Term whole_left, const Term whole_right, bool as_keys) {
  Term left = whole_left;
  Term right = whole_right;
  while (left.tag() == right.tag() && !left.same_word(right)) {
    if (left.is_small()) return compare_smalls(left, right);
    if (left.is_atom()) return compare_atoms(left, right);
    if (left.is_cons()) {
      const size_t part = left.head().same_word(right.head()) ? 1 : 0;
      left = left.cell()[part];
      right = right.cell()[part];
    } else if (left.is_tuple() && left.words()->same_word(*right.words())) {
      const size_t arity = Tuple(left).arity();
      size_t index = 1;
      while (index <= arity && left.words()[index].same_word(right.words()[index])) ++index;
      if (index > arity) break;
      left = left.words()[index];
      right = right.words()[index];
    } else if (left.is_bitstring() && right.is_bitstring()) {
      const int order = order_of_bits(left, right);
      if (order != 0 || left.same_word(whole_left)) return order;
      break;
    } else if (left.is_immediate_float() && left.as_float() != right.as_float()) {
      return left.as_float() < right.as_float() ? -1 : 1;
    } else {
      break;
    }
  }
  return compare_in_full(whole_left, whole_right, as_keys);
}

[[gnu::noinline]] bool same_in_full(Runs runs) {
  WorkStack<Runs> pending;
  LongWalk walk({runs.left, runs.size}, LongWalk::Purpose::read);
  for (;;) {
    while (runs.size == 0) {
      if (pending.empty()) return true;
      runs = pending.pop();
    }
    const Term one = *runs.left++;
    const Term other = *runs.right++;
    --runs.size;
    if (one.same_word(other)) continue;
    if (one.tag() != other.tag() || one.is_immediate()) return false;
    Runs parts;
    if (one.is_cons()) {
      parts = {one.cell(), other.cell(), 2};
    } else if (!same_shell(one, other, parts)) {
      return false;
    }
    if (parts.size == 0) continue;
    walk.count(parts.size);
    if (runs.size > 0) pending.push(runs);
    runs = parts;
  }
}

}  // namespace

// Tuples of immediates, strings and binaries, which are the usual keys, need no stack.
bool same_slow(Term left, Term right) {
  if (left.is_tuple() && right.is_object()) {
    const Term* one = left.words();
    const Term* other = right.words();
    const Term* end = one + 1 + one->header_size();
    for (; one->same_word(*other); ++other) {
      if (++one == end) return true;
    }
    return !one->is_immediate() && same_in_full({one, other, static_cast<size_t>(end - one)});
  }
  if (left.is_bitstring()) return right.is_bitstring() && same_bits(left, right);
  while (left.is_cons() && right.is_cons() && left.head().is_immediate() && !left.same_word(right)) {
    if (!left.head().same_word(right.head())) return false;
    left = left.tail();
    right = right.tail();
  }
  if (left.is_immediate()) return left.same_word(right);
  const Term pair[] = {left, right};
  return same_in_full({pair, pair + 1, 1});
}

bool equal_slow(Term left, Term right) {
  if (left.is_nil() || right.is_nil() || right.is_atom()) return left.same_word(right);
  if (left.is_bitstring()) return right.is_bitstring() && same_bits(left, right);
  return compare_terms(left, right, false) == 0;
}

int compare_slow(Term left, Term right) { return compare_terms(left, right, false); }

int compare_keys_slow(Term left, Term right) { return compare_terms(left, right, true); }

}  // namespace clause
