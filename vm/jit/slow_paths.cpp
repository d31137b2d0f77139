// vm/jit/slow_paths.cpp: collects garbage, or grows the stack, in the middle of native code.
#include "vm/jit/slow_paths.h"

#include <algorithm>

#include "vm/exec/machine.h"
#include "vm/runtime/collector.h"
#include "vm/runtime/frames.h"

namespace clause::jit {

Result collect_in_slow_path(Context& context, Result result) {
  Machine& machine = *context.machine;
  const uint16_t live = Frame(context.stack.pointer).site().registers;
  for (size_t index = 0; index < Machine::kSavedRegisters; ++index) {
    if ((live >> index & 1) == 0) machine.saved[index] = Term::nil();
  }
  // The result rides in the place of a register that holds no value.
  Term& carried = machine.saved[std::countr_one(live)];
  carried = result.value();
  collect_garbage(context, Collection::needed, machine.saved);
  return context.survives_collection() ? carried : Context::stop();
}

Result reserve_in_slow_path(Context& context, size_t words) {
  Heap& heap = context.heap;
  heap.retract(heap.allocate(words));
  if (!heap.wants_collection) return Term::nil();
  const Result result = collect_in_slow_path(context, Term::nil());
  heap.retract(heap.allocate(words));
  return result;
}

Result grow_stack(Context& context) {
  Stack& stack = context.stack;
  stack.reserve(stack.capacity() - std::min(stack.used(), stack.capacity()) + 1);  // native code checks again
  return Term::nil();
}

}  // namespace clause::jit
