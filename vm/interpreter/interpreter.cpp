// vm/interpreter/interpreter.cpp: the dispatch loop. It is expanded from the instruction table, so a row with no
// execute() does not compile. Each execute() takes its operands in the order of that row, and gives the step to run
// next, or null to leave for the dispatcher.
#include "vm/interpreter/interpreter.h"

#include "vm/interpreter/bit_steps.h"
#include "vm/interpreter/control_steps.h"
#include "vm/interpreter/data_steps.h"

namespace clause {
namespace {

[[gnu::noinline]] Next dispatch(Context& context, const Routine* callee, const Step* step, bool traced) {
  Interpreter state(context, traced);
  if (callee != nullptr) {
    step = state.enter(*callee);
  } else {
    state.load_frame();
  }
  while (step != nullptr) {
    step->count_visit();
    step->prefetch_later();
    switch (step->opcode) {
#define CLAUSE_EXECUTE(name, ...) \
  case bytecode::Opcode::name: step = steps::execute(steps::name(), state, step, step->operands); break;
      CLAUSE_INSTRUCTIONS(CLAUSE_EXECUTE)
#undef CLAUSE_EXECUTE
      default: __builtin_unreachable();  // the verifier has seen every opcode
    }
  }
  return state.next;
}

}  // namespace

Next interpret_call(Context& context, const Routine& routine, bool traced) {
  return dispatch(context, &routine, nullptr, traced);
}

Next interpret_step(Context& context, bool traced) {
  return dispatch(context, nullptr, Frame(context.stack.pointer).interpreted().step, traced);
}

Next interpret_resume(Context& context, bool traced) {
  return dispatch(context, nullptr, step_after(Frame(context.stack.pointer).interpreted().step), traced);
}

Next interpret_handler(Context& context, bool traced) {
  const InterpretedFrame& frame = Frame(context.stack.pointer).interpreted();
  return dispatch(context, nullptr, &frame.routine->steps[frame.step->handler], traced);
}

}  // namespace clause
