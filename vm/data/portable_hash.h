// vm/data/portable_hash.h: computes portable_hash() a stretch at a time, for a builtin that yields.
//
// Threads: any that may read the term.
#pragma once

#include "vm/data/work_stack.h"

namespace clause {

class PortableHasher {
public:
  PortableHasher() = default;           // start() comes next
  explicit PortableHasher(Term saved);  // from save()

  void start(Term term) { pending_.push(term); }
  // Takes about one from the budget for each word. Gives false if that ran out first.
  bool run(int64_t& budget);
  Term save(Heap& heap);

  uint32_t result() const { return hash_; }

private:
  void mix(uint64_t first, uint64_t second, uint32_t salt);
  void visit(Term term, int depth);
  void visit_all(std::span<const Term> terms, int depth);
  void defer_mark(int64_t mark);
  void end_of(int64_t mark);
  void end_map(uint32_t outer_hash, uint32_t outer_entries_hash);
  void add(Term term, int depth);
  void add_integer(Term integer);
  Term add_bytes(Term list);
  void add_list(Term list, int depth);
  void add_map(Term map, int depth);
  void add_bits(Term bitstring);
  void add_fun(Fun& fun, int depth);
  void add_identity(Term term);

  // Terms to hash. A none() means that a mark lies under it.
  TermStack pending_;
  uint32_t hash_ = 0;
  uint32_t entries_hash_ = 0;  // of the innermost map so far, in which order must not matter
  int64_t budget_ = 0;
};

// The hash of an atom, a short natural number or a short tuple of those, as most keys are. Negative for any other term.
int64_t portable_hash_at_once(Term term);

}  // namespace clause
