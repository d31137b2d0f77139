// vm/memory/literals.h: terms that every process may point to and no collector moves: the constants of modules, and
// persistent terms. They all lie in one range of addresses, so that telling them apart costs one comparison.
//
// Threads: any.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "vm/term/term.h"

namespace clause {

class SharedParts;

struct LiteralRange {
  uint64_t start = 0;
  uint64_t size = 0;
};

extern LiteralRange literal_range;

inline bool is_literal(Term pointer) { return pointer.bits() - literal_range.start < literal_range.size; }

// Copies a term into the literal range. An immediate is returned as it is.
Term make_literal(Term term);
// The same, keeping the sharing within the term.
Term make_literal(Term term, SharedParts& parts);

// The words of a result of make_literal() that is not an immediate.
std::span<Term> words_of_literal(Term literal);
// Nothing may point into them any more: retire_literal() sees to that.
void free_literal(std::span<Term> words);

// The words of literals that are about to be freed.
class RetiredLiterals {
public:
  explicit RetiredLiterals(std::vector<std::span<Term>> blocks);

  bool contain(Term literal) const;  // or any part of one
  std::span<const std::span<Term>> blocks() const { return blocks_; }

private:
  std::vector<std::span<Term>> blocks_;  // in order of address
};

// While one of these exists, this thread's copies may share literals, except those that are being freed. It is made
// for each time slice, so that the answer cannot change between measuring a term and copying it.
class LiteralSharing {
public:
  LiteralSharing() {
    allowed_ = true;
    excluded_ = being_freed.load(std::memory_order_acquire);
  }
  LiteralSharing(const LiteralSharing&) = delete;
  LiteralSharing& operator=(const LiteralSharing&) = delete;
  ~LiteralSharing() { allowed_ = false; }

  static bool allows_any() { return allowed_; }
  static bool allows_all() { return allowed_ && excluded_ == nullptr; }
  static bool allows(Term literal) { return allowed_ && (excluded_ == nullptr || !excluded_->contain(literal)); }

  // What this pointed to must last until every scheduler has passed a safe point.
  static inline constinit std::atomic<const RetiredLiterals*> being_freed{nullptr};

private:
  static inline constinit thread_local bool allowed_ = false;
  static inline constinit thread_local const RetiredLiterals* excluded_ = nullptr;
};

}  // namespace clause
