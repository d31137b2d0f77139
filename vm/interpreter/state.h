// vm/interpreter/state.h: the interpreter's view of the running process. Included only by interpreter.cpp, through the
// files of steps, so that everything is inlined into one loop.
//
// The frame on top of the stack is always the current routine's; only its `step` may be out of date.
#pragma once

#include <algorithm>
#include <vector>

#include "vm/code/module.h"
#include "vm/context/machine.h"
#include "vm/execution/frames.h"
#include "vm/execution/tiers.h"

#define CLAUSE_STEP [[gnu::always_inline]] inline const Step*

namespace clause {

// A type for each instruction, by which execute() is overloaded.
namespace steps {
#define CLAUSE_DECLARE(name, ...) \
  struct name {};
CLAUSE_INSTRUCTIONS(CLAUSE_DECLARE)
#undef CLAUSE_DECLARE
}  // namespace steps

using Operands = const StepOperand*;

// Where a frame goes on when it is resumed.
inline const Step* step_after(const Step* step) {
  const bool is_wait = step->opcode == bytecode::Opcode::Wait || step->opcode == bytecode::Opcode::WaitTimeout;
  return is_wait ? step->operands[0].label : step + 1;
}

class Interpreter {
public:
  Interpreter(Context& running, bool traced)
      : context(running), heap(running.heap), machine(*running.machine), is_traced(traced) {
    banks_[StepOperand::kRegisters] = machine.x;
  }

  Term& operator[](StepOperand operand) const { return banks_[operand.place.bank][operand.place.index]; }
  double& floating(StepOperand operand) const { return machine.floats[operand.number]; }
  InterpretedFrame& frame() const { return Frame(context.stack.pointer).interpreted(); }
  const Function& function() const { return *frame().routine->function; }

  // The values of every `stride`th operand from `first` on, until the next call of this.
  std::span<Term> gather(const Step* step, size_t first, size_t stride = 1) const {
    const size_t count = (step->operand_count - first + stride - 1) / stride;
    const std::span<Term> values = scratch(count);
    for (size_t index = 0; index < count; ++index) values[index] = (*this)[step->operands[first + index * stride]];
    return values;
  }

  static std::span<Term> scratch(size_t count) {
    thread_local std::vector<Term> terms;
    if (terms.size() < count) terms.resize(count);
    return {terms.data(), count};
  }

  void load_frame() {
    banks_[StepOperand::kSlots] = frame().slots();
    banks_[StepOperand::kConstants] = const_cast<Term*>(frame().routine->constants.data());
  }

  void pop_frame() { context.stack.pointer += InterpretedFrame::kWords + frame().routine->slot_count; }

  // Pushes a frame. The count of calls is not incremented atomically: it need only be about right.
  const Step* enter(const Routine& routine) {
    routine.prefetch_start();
    --context.reductions;
    std::atomic<uint32_t>& calls = routine.function->calls;
    if (jit::settings.enabled) calls.store(calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
    push_interpreted_frame(context.stack, routine, routine.steps.data());
    load_frame();
    return routine.steps.data();
  }

  // Ends the loop, and hands over to the dispatcher.
  const Step* leave(Next reason) {
    next = reason;
    return nullptr;
  }

  // The caller's frame is on top, with its step noted.
  const Step* call(const Function& callee) {
    const Routine* routine = callee.routine.load(std::memory_order_acquire);
    if (routine != nullptr && context.reductions > 0 && !heap.wants_collection && !jit::is_hot(callee) && !is_traced) {
      return enter(*routine);
    }
    return call_elsewhere(callee);
  }

  const Step* call_elsewhere(const Callable& callee) {
    machine.target = &callee;
    return leave(Next::call);
  }

  // Goes on with the frame on top, whose call has put its result in x0.
  const Step* resume() {
    if (!Frame(context.stack.pointer).is_interpreted() || heap.wants_collection) return leave(Next::resume);
    load_frame();
    return frame().step + 1;
  }

  // Hands over a result that is no value.
  const Step* act(const Step* step, Result result) {
    frame().step = step;
    return act_on_builtin(result, nullptr, nullptr, false);
  }

  const Step* act_on_builtin(Result result, const Export* builtin, const Term* arguments, bool is_tail_call) {
    machine.result = result;
    machine.builtin = builtin;
    machine.builtin_arguments = arguments;
    machine.builtin_was_tail_call = is_tail_call;
    return leave(Next::act);
  }

  // Stores a value; or else jumps to the label, or raises if there is none.
  const Step* store(const Step* step, Result result, const Step* failure, StepOperand target) {
    if (!result.ok()) return failure != nullptr ? failure : act(step, result);
    (*this)[target] = result.value();
    return step + 1;
  }

  Context& context;
  Heap& heap;
  Machine& machine;
  const bool is_traced;
  Next next = Next::kill;

private:
  Term* banks_[3];  // by StepOperand::Bank, so that reading an operand takes no branch
};

// For a test, whose first operand is where to go if it does not hold.
inline const Step* continue_if(bool holds, const Step* step) { return holds ? step + 1 : step->operands[0].label; }

// The JIT guesses that operands are smalls, or floats, until they have been seen to be something else.
inline void note_operands(const Step* step, Term left, Term right) {
  if (left.is_small() && right.is_small()) return step->note(Step::kLeftNotFloat | Step::kRightNotFloat);
  step->note(Step::kNotSmall);
  if (!left.is_float()) step->note(Step::kLeftNotFloat);
  if (!right.is_float()) step->note(Step::kRightNotFloat);
}

}  // namespace clause
