// vm/jit/slow_paths.cpp: collects garbage, grows the stack or unwinds it, in the middle of native code.
#include "vm/jit/slow_paths.h"

#include <algorithm>

#include "vm/collector/collector.h"
#include "vm/context/machine.h"
#include "vm/execution/unwinding.h"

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

const void* catch_in_native_code(Context& context, Result result) {
  Machine& machine = *context.machine;
  const Frame top(context.stack.pointer);  // not native if the builtin has replaced the stack
  machine.result = result;
  machine.builtin = top.is_native() ? top.site().builtin : nullptr;
  machine.builtin_arguments = machine.x;
  machine.builtin_was_tail_call = top.is_native() && top.site().is_tail_call;
  if (result.action() != Result::Action::fail && result.action() != Result::Action::raise) return nullptr;
  const Frame frame = find_handler(context.stack);
  if (!frame.is_native()) return nullptr;
  unwind_to(context, frame, result);
  ++context.stack.pointer;  // past the return address
  return frame.site().handler;
}

}  // namespace clause::jit
