// vm/data/compare.cpp: equality and the order of terms.
//
// Terms are walked by recursion, which is quicker than a stack of our own and needs no setting up. At a set depth the
// walk suspends: each level saves what it has left and returns, and a loop takes the saved work from there.
#include "vm/data/compare.h"

#include <climits>
#include <cmath>
#include <vector>

#include "vm/data/bit_order.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/limbs.h"
#include "vm/data/record_layout.h"
#include "vm/data/trie_contest.h"
#include "vm/memory/long_walk.h"
#include "vm/support/three_way.h"
#include "vm/term/callable.h"

namespace clause {
namespace {

int order_of_atoms(Term left, Term right) { return left.same_word(right) ? 0 : compare_atoms(left, right); }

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

int compare_record_names(const Record& left, const Record& right) {
  if (const int order = order_of_atoms(left.module(), right.module())) return order;
  if (const int order = order_of_atoms(left.name(), right.name())) return order;
  return three_way(left.exported(), right.exported());
}

enum class Rank : uint8_t { number, atom, reference, fun, port, pid, tuple, record, map, nil, cons, bitstring };

[[gnu::always_inline]] inline Rank rank_of(Term term) {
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

[[gnu::noinline]] int compare_identities(Term left, Term right) {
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
  if (one.type == Identity::Type::pid) return by_number != 0 ? by_number : by_node;
  return by_node != 0 ? by_node : by_number;
}

// Runs of terms that are yet to be compared, pair by pair.
struct Runs {
  const Term* left;
  const Term* right;
  size_t size;
  bool as_keys;
};

// The words of two objects that follow the header and `skipped` more.
[[gnu::always_inline]] inline Runs words_of(Term left, Term right, size_t skipped, bool as_keys) {
  return {left.words() + 1 + skipped, right.words() + 1 + skipped, left.words()->header_size() - skipped, as_keys};
}

[[gnu::always_inline]] inline void skip_same_words(Runs& runs) {
  size_t count = 0;
  while (count < runs.size && !is_rare(!runs.left[count].same_word(runs.right[count]))) ++count;
  runs.left += count;
  runs.right += count;
  runs.size -= count;
}

[[gnu::always_inline]] inline bool both_cells(Term left, Term right) {
  return Term::from_bits((left.bits() - Term::kConsTag) | (right.bits() - Term::kConsTag)).tag() == 0;
}

// Passes the cells of two long lists for as long as their heads are the same word and they lie at even distances. The
// next addresses are then known before they are loaded, as in list_walk.h. Both stay list cells.
struct Cells {
  Term left, right;
};
[[gnu::noinline]] Cells skip_evenly_spaced(Term left, Term right) {
  const uint64_t left_distance = left.tail().bits() - left.bits();
  const uint64_t right_distance = right.tail().bits() - right.bits();
  if (!both_cells(left.tail(), right.tail())) return {left, right};
  for (;;) {
    const Cells next{Term::from_bits(left.bits() + left_distance), Term::from_bits(right.bits() + right_distance)};
    const uint64_t surprise = (left.head().bits() ^ right.head().bits()) | (left.tail().bits() ^ next.left.bits()) |
                              (right.tail().bits() ^ next.right.bits());
    if (is_rare(surprise != 0) || is_rare(next.left.same_word(next.right))) return {left, right};
    left = next.left;
    right = next.right;
  }
}

// Both are list cells. Gives the number of cells passed.
[[gnu::always_inline]] inline size_t skip_same_heads(Term& left, Term& right) {
  size_t cells = 0;
  while (!is_rare(!left.head().same_word(right.head()))) {
    left = left.tail();
    right = right.tail();
    ++cells;
    if (is_rare(!both_cells(left, right)) || is_rare(left.same_word(right))) break;
  }
  return cells;
}

// Both are heap_bits with the same header.
[[gnu::always_inline]] inline bool same_short_bits(Term left, Term right) {
  const size_t last = left.words()->header_size();
  for (size_t index = 1; index < last; ++index) {
    if (is_rare(!left.words()[index].same_word(right.words()[index]))) return false;
  }
  // The last word is the size of an empty one; in any other, its end may hold anything.
  const auto unused = static_cast<uint64_t>(-left.as<HeapBits>().size.as_small()) % 64;
  return __builtin_bswap64(left.words()[last].bits() ^ right.words()[last].bits()) >> unused == 0;
}

// The left object holds no terms, or only immediates.
[[gnu::noinline]] bool same_other_leaves(Term left, Term right) {
  if (left.is_bitstring()) return right.is_bitstring() && same_bits(left, right);
  if (left.is_local_reference()) {
    return right.is_local_reference() && reference_number(left).same_word(reference_number(right));
  }
  if (left.is(Kind::external_reference))
    return right.is(Kind::external_reference) && compare_identities(left, right) == 0;
  for (size_t index = 0, last = left.words()->header_size(); index <= last; ++index) {
    if (!left.words()[index].same_word(right.words()[index])) return false;
  }
  return true;
}

[[gnu::always_inline]] inline bool same_leaves(Term left, Term right) {
  if (left.kind() != Kind::heap_bits || right.kind() != Kind::heap_bits) return same_other_leaves(left, right);
  return left.words()->same_word(*right.words()) && same_short_bits(left, right);
}

// Such as the keys of two small maps. False says nothing.
[[gnu::always_inline]] inline bool are_same_flat_tuples(Term left, Term right) {
  if (!left.is_tuple() || !right.is_object() || !left.words()->same_word(*right.words())) return false;
  Runs elements = words_of(left, right, 0, false);
  skip_same_words(elements);
  return elements.size == 0;
}

bool is_leaf(Term object) { return object.kind() > Kind::record; }

// What a comparison finds out. For sameness, any result but zero only says that the terms differ.
enum class Relation : bool { sameness, order };

template <Relation Wanted>
class Comparison {
public:
  [[gnu::always_inline]] static int of(const Term* left, const Term* right, size_t size, bool as_keys) {
    Comparison comparison({left, size});
    const int order = comparison.visit(left, right, size, as_keys, kMaxDepth);
    return order == kSuspended ? comparison.resume() : order;
  }

private:
  static constexpr int kMaxDepth = 64;
  static constexpr int kSuspended = INT_MIN;
  static constexpr size_t kTries = SIZE_MAX;  // as the size of runs that stand for two large maps

  explicit Comparison(std::span<const Term> roots) : walk_(roots, LongWalk::Purpose::read) {}

  [[gnu::always_inline]] int visit(const Term* left, const Term* right, size_t size, bool as_keys, int depth) {
    if constexpr (Wanted == Relation::order) {
      return find_order(left, right, size, as_keys, depth);
    } else {
      return find_difference(left, right, size, depth);
    }
  }

  // Maps are the same word for word, as their keys give their shape.
  int find_difference(const Term* left, const Term* right, size_t size, int depth) {
    while (size > 0) {
      Term one = *left++;
      Term other = *right++;
      --size;
      if (one.same_word(other)) continue;
      if (both_cells(one, other)) {
        walk_.count(skip_same_heads(one, other));
        if (one.same_word(other)) continue;
      }
      Runs parts{};
      if (both_cells(one, other)) {
        parts = {one.cell(), other.cell(), 2};
      } else if (is_rare(!one.is_object()) || is_rare(!other.is_object())) {
        return 1;
      } else if (is_leaf(one)) {
        if (is_rare(!same_leaves(one, other))) return 1;
        continue;
      } else {
        if (is_rare(!one.words()->same_word(*other.words()))) return 1;
        parts = words_of(one, other, 0, false);
        if (is_rare(one.is_fun())) {
          if (compare_fun_targets(*one.as<Fun>().target, *other.as<Fun>().target) != 0) return 1;
          parts = words_of(one, other, 1, false);
        }
      }
      walk_.count(parts.size);
      if (size == 0) {
        left = parts.left;
        right = parts.right;
        size = parts.size;
      } else if (const int result = descend(parts, depth); is_rare(result != 0)) {
        return result == kSuspended ? suspend(left, right, size, false) : result;
      }
    }
    return 0;
  }

  int find_order(const Term* left, const Term* right, size_t size, bool as_keys, int depth) {
    Runs rest{left, right, size, as_keys};
    for (skip_same_words(rest); rest.size > 0; skip_same_words(rest)) {
      Term one = *rest.left++;
      Term other = *rest.right++;
      --rest.size;
      if (both_cells(one, other)) {
        walk_.count(skip_same_heads(one, other));
        if (one.same_word(other)) continue;
      }
      Runs parts{nullptr, nullptr, 0, as_keys};
      int order = 0;
      if (both_cells(one, other)) {
        parts = {one.cell(), other.cell(), 2, as_keys};
      } else if (one.is_object() && other.is_object() && holds_like_terms(one, other)) {
        parts = words_of(one, other, 0, as_keys);
      } else {
        order = order_of_shells(one, other, parts, depth);
      }
      if (order == 0 && parts.size > 0) {
        walk_.count(parts.size);
        if (rest.size == 0) {
          rest = {parts.left, parts.right, parts.size, as_keys};
          continue;
        }
        order = descend(parts, depth);
      }
      if (is_rare(order != 0)) return order == kSuspended ? suspend(rest.left, rest.right, rest.size, as_keys) : order;
    }
    return 0;
  }

  // Whether the objects compare as their words do.
  [[gnu::always_inline]] static bool holds_like_terms(Term left, Term right) {
    if (!left.words()->same_word(*right.words())) return false;
    if (left.kind() == Kind::tuple) return true;
    return left.kind() == Kind::flat_map && left.as<FlatMap>().keys.same_word(right.as<FlatMap>().keys);
  }

  [[gnu::always_inline]] int descend(Runs parts, int depth) {
    skip_same_words(parts);
    if (parts.size == 0) return 0;
    if (depth == 0) return suspend(parts.left, parts.right, parts.size, parts.as_keys);
    return visit(parts.left, parts.right, parts.size, parts.as_keys, depth - 1);
  }

  [[gnu::noinline]] int suspend(const Term* left, const Term* right, size_t size, bool as_keys) {
    if (size > 0) pending_.push_back({left, right, size, as_keys});
    return kSuspended;
  }

  // Compares what two terms hold besides other terms, and gives those in `parts`.
  [[gnu::always_inline]] int order_of_shells(Term left, Term right, Runs& parts, int depth) {
    if (left.is_small() && right.is_small()) return compare_smalls(left, right);
    if (left.is_atom() && right.is_atom()) return compare_atoms(left, right);
    if (left.is_bitstring() && right.is_bitstring()) return order_of_bits(left, right);
    const Rank rank = rank_of(left);
    if (const int order = three_way(rank, rank_of(right))) return order;
    size_t skipped = 0;
    switch (rank) {
      case Rank::number: return parts.as_keys ? compare_number_keys(left, right) : compare_numbers(left, right);
      case Rank::tuple: break;
      case Rank::fun:
        if (const int order = compare_fun_targets(*left.as<Fun>().target, *right.as<Fun>().target)) return order;
        skipped = 1;
        break;
      case Rank::record:
        if (const int order = compare_record_names(left.as<Record>(), right.as<Record>())) return order;
        break;
      case Rank::map:
        if (const int order = order_of_map_keys(left, right, parts.as_keys, depth)) return order;
        skipped = 1;
        break;
      default: return compare_identities(left, right);
    }
    parts = words_of(left, right, skipped, parts.as_keys);
    return three_way(left.words()->header_size(), right.words()->header_size());
  }

  [[gnu::always_inline]] int order_of_map_keys(Term left, Term right, bool as_keys, int depth) {
    if (const int order = three_way(map_size(left), map_size(right))) return order;
    if (left.kind() != Kind::flat_map) return suspend(left.words(), right.words(), kTries, as_keys);
    auto& one = left.as<FlatMap>();
    auto& other = right.as<FlatMap>();
    const int order = descend(words_of(one.keys, other.keys, 0, true), depth);
    return order == kSuspended ? suspend(one.values(), other.values(), one.size(), as_keys) : order;
  }

  // Takes pending work until some pair differs. Within a contest, that only answers the contest's latest question.
  [[gnu::noinline]] int resume() {
    std::ranges::reverse(pending_);
    std::vector<TrieContest> contests;
    for (int order = 0;;) {
      const size_t base = contests.empty() ? 0 : contests.back().base;
      if (order == 0 && pending_.size() > base) {
        const Runs next = pending_.back();
        pending_.pop_back();
        if (next.size != kTries) {
          order = visit_anew(next);
          continue;
        }
        const Term left = Term::object(next.left);
        const Term right = Term::object(next.right);
        if (contests.empty() && same_slow(left, right)) continue;  // trying at every level would take quadratic time
        walk_.count(map_size(left));
        contests.emplace_back(left, right, next.as_keys, pending_.size());
      } else if (contests.empty()) {
        return order;
      } else {
        pending_.resize(base);
        contests.back().answer(order);
      }
      if (contests.back().decided()) {
        order = contests.back().verdict();
        contests.pop_back();
      } else {
        const TrieContest::Question question = contests.back().question();
        order = visit_anew({&question.left, &question.right, 1, question.as_keys});
      }
    }
  }

  // Zero means that only the work that this has left pending can differ.
  int visit_anew(const Runs& runs) {
    const auto earlier = std::ssize(pending_);
    const int order = visit(runs.left, runs.right, runs.size, runs.as_keys, kMaxDepth);
    if (order != kSuspended) return order;
    std::reverse(pending_.begin() + earlier, pending_.end());  // it was saved from the innermost level out
    return 0;
  }

  LongWalk walk_;
  std::vector<Runs> pending_;
};

[[gnu::noinline]] int compare_in_full(Term left, Term right, bool as_keys) {
  return Comparison<Relation::order>::of(&left, &right, 1, as_keys);
}

[[gnu::noinline]] bool same_in_full(const Term* left, const Term* right, size_t size) {
  return Comparison<Relation::sameness>::of(left, right, size, false) == 0;
}

[[gnu::noinline]] bool same_in_full(Term left, Term right) {
  return Comparison<Relation::sameness>::of(&left, &right, 1, false) == 0;
}

[[gnu::noinline]] bool same_lists_or_others(Term left, Term right) {
  constexpr size_t kCellsBetweenGuesses = 32;
  for (size_t cells = 1; both_cells(left, right) && left.head().same_word(right.head()); ++cells) {
    if (is_rare(left.same_word(right))) return true;
    if (is_rare(cells % kCellsBetweenGuesses == 0)) {
      const Cells later = skip_evenly_spaced(left, right);
      if (!later.left.head().same_word(later.right.head())) return same_in_full(later.left, later.right);
      left = later.left;
      right = later.right;
    }
    left = left.tail();
    right = right.tail();
  }
  if (left.is_immediate()) return left.same_word(right);
  return !(left.is_cons() && left.head().is_immediate()) && same_in_full(left, right);
}

// The first place where the whole terms differ in a word holds these two.
[[gnu::noinline]] int compare_from_leaves(Term left, Term right, Term whole_left, Term whole_right, bool as_keys) {
  if (left.is_atom() && right.is_atom()) return compare_atoms(left, right);
  if (left.is_bitstring() && right.is_bitstring()) {
    const int order = order_of_bits(left, right);
    if (order != 0 || left.same_word(whole_left)) return order;
  } else if (left.is_immediate_float() && right.is_immediate_float() && left.as_float() != right.as_float()) {
    return left.as_float() < right.as_float() ? -1 : 1;
  } else if (left.is_integer() && right.is_integer()) {
    const int order = compare_integers(left, right);
    if (order != 0 || left.same_word(whole_left)) return order;
  }
  return compare_in_full(whole_left, whole_right, as_keys);
}

// Most comparisons are settled by the first place where two terms differ in a word, and need no recursion.
[[gnu::always_inline]] inline int compare_terms(const Term whole_left, const Term whole_right, bool as_keys) {
  if (whole_left.same_word(whole_right)) return 0;
  Term left = whole_left;
  Term right = whole_right;
  Runs outer{};  // if the whole terms are tuples, their elements from those that are being compared
  for (size_t depth = 0;; ++depth) {
    if (left.is_tuple() && right.is_object() && left.words()->same_word(*right.words())) {
      Runs parts = words_of(left, right, 0, as_keys);
      skip_same_words(parts);
      if (is_rare(parts.size == 0) && depth == 1 && outer.size != 0) {
        parts = {outer.left + 1, outer.right + 1, outer.size - 1};
        skip_same_words(parts);
        depth = 0;
      }
      if (is_rare(parts.size == 0)) return depth == 0 ? 0 : compare_in_full(whole_left, whole_right, as_keys);
      if (depth == 0) outer = parts;
      left = *parts.left;
      right = *parts.right;
    } else if (left.is_atom() && right.is_atom() && atom_entry(left).prefix != atom_entry(right).prefix) {
      return atom_entry(left).prefix < atom_entry(right).prefix ? -1 : 1;
    } else if (both_cells(left, right)) {
      skip_same_heads(left, right);
      if (left.same_word(right)) return depth == 0 ? 0 : compare_in_full(whole_left, whole_right, as_keys);
      if (both_cells(left, right)) {
        left = left.head();
        right = right.head();
      }
    } else {
      return compare_from_leaves(left, right, whole_left, whole_right, as_keys);
    }
    if (Term::from_bits(left.bits() | right.bits()).is_small()) return compare_smalls(left, right);
  }
}

}  // namespace

// Tuples of immediates, strings and binaries, which are the usual keys, need no recursion.
bool same_slow(Term left, Term right) {
  if (left.is_object()) {
    if (!right.is_object()) return false;
    if (is_leaf(left)) return same_leaves(left, right);
    if (!left.words()->same_word(*right.words())) return false;
    if (!left.is_fun()) {
      Runs parts = words_of(left, right, 0, false);
      skip_same_words(parts);
      if (parts.size != 0 && are_same_flat_tuples(*parts.left, *parts.right)) {
        parts = {parts.left + 1, parts.right + 1, parts.size - 1};
        skip_same_words(parts);
      }
      if (parts.size == 0) return true;
      if (parts.left->is_immediate() || parts.left->tag() != parts.right->tag()) return false;
      return same_in_full(parts.left, parts.right, parts.size);
    }
  }
  return same_lists_or_others(left, right);
}

bool equal_slow(Term left, Term right) {
  if (left.is_nil() || right.is_nil() || right.is_atom()) return left.same_word(right);
  if (left.is_bitstring()) return right.is_bitstring() && same_bits(left, right);
  // Of different kinds, only numbers can be equal.
  if (left.is_cons() != right.is_cons() || left.is_tuple() != right.is_tuple()) return false;
  return compare_slow(left, right) == 0;
}

int compare_slow(Term left, Term right) { return compare_terms(left, right, false); }

int compare_keys_slow(Term left, Term right) { return compare_terms(left, right, true); }

}  // namespace clause
