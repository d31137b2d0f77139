// vm/memory/literal_retirement.h: what the rest of the VM does so that retired literals can be freed.
//
// Threads: the one that is running the process.
#pragma once

#include <span>

#include "vm/memory/heap.h"

namespace clause {

class Context;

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

// Objects laid end to end, dead ones among them.
std::span<Term> old_space_of(Heap& heap);

// Gives the process its own copy of whatever it uses within these blocks, which are in order of address.
void copy_out_literals(Context& context, std::span<const std::span<Term>> blocks);

}  // namespace clause
