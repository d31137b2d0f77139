// vm/data/trie_contest.h: the order of two large maps, for compare.cpp.
//
// Threads: each is a local variable.
#pragma once

#include <vector>

#include "vm/data/maps.h"

namespace clause {

// Of two tries of one size, the one that alone has the least key is the lesser. If their keys are the same, the values
// of the least key whose values differ decide. A contest finds that key, one comparison at a time, so that maps within
// maps need neither sorting nor recursion.
class TrieContest {
public:
  struct Question {
    Term left, right;
    bool as_keys;
  };

  TrieContest(Term left, Term right, bool as_keys, size_t stack_size) : base(stack_size), as_keys_(as_keys) {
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

}  // namespace clause
