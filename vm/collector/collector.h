// vm/collector/collector.h: the generational copying collector.
//
// Threads: the one that is running the process.
#pragma once

#include <span>

#include "vm/memory/root_visitor.h"

namespace clause {

class Context;
class Heap;

enum class Collection : uint8_t {
  needed,   // the young terms, and the old ones if their space is full
  promote,  // the same, and leaves no young term
  full,     // leaves no young term either
  compact,  // full, and leaves no spare room in heap or stack: for a process that is going to sleep
};

// The roots are the stack, Context::visit_roots() and `extra_roots`; every other term of the process becomes invalid.
// May be called while the process is not running, or by a builtin that is not a guard.
void collect_garbage(Context& context, Collection collection, std::span<Term> extra_roots = {});

// Tells the collector that a process is about to wait, perhaps for long, so should not keep a large nursery.
// Gives true if it collected.
bool note_waiting(Context& context);

// Objects laid end to end, dead ones among them.
std::span<Term> old_space_of(Heap& heap);

}  // namespace clause
