// vm/memory/pending_slots.h: the stack of a depth-first walk over terms. It holds the addresses of the words that are
// still to be followed, and allocates only for a deep or wide term.
//
// The walk keeps the top in a local variable, so that it stays in a register. WorkStack keeps its own in memory, which
// is simpler to use and slower.
// Threads: each is a local variable.
#pragma once

#include <algorithm>
#include <memory>

#include "vm/term/term.h"

namespace clause {

class PendingSlots {
public:
  PendingSlots() { first_[0] = nullptr; }
  PendingSlots(const PendingSlots&) = delete;
  PendingSlots& operator=(const PendingSlots&) = delete;

  // The top of the empty stack. Below it lies a null, which the walk pops last.
  Term** empty() const { return start_ + 1; }

  // Gives the top, which may have moved, with room for that many more.
  Term** reserve(Term** top, size_t count) {
    if (count == 1 ? top == end_ : static_cast<size_t>(end_ - top) < count) [[unlikely]] {
      return grow(top, count);
    }
    return top;
  }

private:
  static constexpr size_t kInlineSlots = 256;

  [[gnu::noinline]] Term** grow(Term** top, size_t count) {
    const size_t capacity = 2 * static_cast<size_t>(top - start_) + count + kInlineSlots;
    auto larger = std::make_unique_for_overwrite<Term*[]>(capacity);
    top = std::copy(start_, top, larger.get());
    more_ = std::move(larger);
    start_ = more_.get();
    end_ = start_ + capacity;
    return top;
  }

  Term** start_ = first_;
  Term** end_ = first_ + kInlineSlots;
  std::unique_ptr<Term*[]> more_;
  Term* first_[kInlineSlots];
};

}  // namespace clause
