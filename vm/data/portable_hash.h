// vm/data/portable_hash.h: computes portable_hash() a stretch at a time, for a builtin that yields.
//
// Threads: any that may read the term.
#pragma once

#include "vm/data/work_stack.h"

namespace clause {

class PortableHasher {
public:
  // Either start() comes next, or `saved` is from save().
  explicit PortableHasher(Term saved = Term::nil());

  void start(Term term) { pending_.push(term); }
  // Takes about one from the budget for each word. Gives false if that ran out first.
  bool run(int64_t& budget);
  Term save(Heap& heap);

  uint32_t result() const { return hash_; }

private:
  void mix(uint64_t first, uint64_t second, uint32_t salt);
  void push_mark(int64_t mark);
  void end_of(int64_t mark);
  void add(Term term);
  void add_integer(Term integer);
  void add_list(Term list);
  void add_map(Term map);
  void add_bits(BitView bits);
  void add_fun(Fun& fun);
  void add_identity(Term term);

  // Terms to hash. A none() means that a mark lies under it.
  TermStack pending_;
  uint32_t hash_ = 0;
  uint32_t entries_hash_ = 0;  // of the innermost map so far, in which order must not matter
  int64_t budget_ = 0;
};

}  // namespace clause
