// vm/execution/unwinding.cpp: finding a handler, and handing an exception to it.
#include "vm/execution/unwinding.h"

#include "vm/context/machine.h"
#include "vm/context/trace_hooks.h"
#include "vm/execution/stacktrace.h"

namespace clause {
namespace {

// A recursion leaves a run of like frames. Stepping over them by one size spares the lookup of each one's site.
Frame caller_beyond_recursion(Frame frame) {
  Frame caller = frame.caller();
  if (!frame.is_native()) return caller;
  const ptrdiff_t words = caller.start() - frame.start();
  while (caller.return_address() == frame.return_address()) caller = Frame(caller.start() + words);
  return caller;
}

}  // namespace

Frame find_handler(Stack& stack) {
  Frame frame(stack.pointer);
  while (!frame.is_bottom() && !frame.has_handler()) frame = caller_beyond_recursion(frame);
  return frame;
}

void unwind_to(Context& context, Frame handler, Result failure) {
  Machine& machine = *context.machine;
  if (failure.action() == Result::Action::fail) machine.exception = {"error"_atom, failure.failure_reason()};
  const Exception& exception = machine.exception;
  Term raw_trace = exception.raw_trace;
  if (raw_trace.is_none()) {
    const uint8_t bit = exception_bit(exception.exception_class, exception.reason);
    const bool is_unread = handler.is_native() && (handler.site().untraced & bit) != 0;
    raw_trace = is_unread ? Term::nil() : capture_raw_trace(context);
  }
  if (trace::watches(context.id, trace::kSlices)) trace::unwinding(context, handler.start());
  context.stack.pointer = handler.start();
  machine.x[0] = exception.exception_class;
  machine.x[1] = exception.reason;
  machine.x[2] = raw_trace;
}

}  // namespace clause
