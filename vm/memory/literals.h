// vm/memory/literals.h: terms that every process may point to and no collector moves: the constants of modules, and
// persistent terms. They all lie in one range of addresses, so that telling them apart costs one comparison.
//
// Threads: any.
#pragma once

#include <atomic>
#include <span>

#include "vm/term/term.h"

namespace clause {

struct LiteralRange {
  uint64_t start = 0;
  uint64_t size = 0;
};

extern LiteralRange literal_range;

inline bool is_literal(Term pointer) { return pointer.bits() - literal_range.start < literal_range.size; }

// Copies a term into the literal range. An immediate is returned as it is.
Term make_literal(Term term);

// The words of a result of make_literal() that is not an immediate.
std::span<Term> words_of_literal(Term literal);
// Nothing may point into them any more: retire_literal() sees to that.
void free_literal(std::span<Term> words);

// While one of these exists, this thread's copies may share literals, unless some are being freed just then. It is made
// for each time slice, so that the answer cannot change between measuring a term and copying it.
class LiteralSharing {
public:
  LiteralSharing() { allowed_ = !suspended.load(std::memory_order_relaxed); }
  LiteralSharing(const LiteralSharing&) = delete;
  LiteralSharing& operator=(const LiteralSharing&) = delete;
  ~LiteralSharing() { allowed_ = false; }

  static bool allowed() { return allowed_; }
  static inline constinit std::atomic<bool> suspended{false};

private:
  static inline constinit thread_local bool allowed_ = false;
};

}  // namespace clause
