// vm/interpreter/control_steps.h: the steps that call, jump, raise and receive. Part of interpreter.cpp.
#pragma once

#include "vm/context/builtin.h"
#include "vm/context/receive.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/compare.h"
#include "vm/execution/operations.h"
#include "vm/execution/stacktrace.h"
#include "vm/interpreter/state.h"
#include "vm/scheduler/seeded.h"

namespace clause::steps {

CLAUSE_STEP execute(Jump, Interpreter&, const Step*, Operands operands) { return operands[0].label; }

CLAUSE_STEP execute(Return, Interpreter& state, const Step*, Operands) {
  state.pop_frame();
  return state.resume();
}

// A tail call drops the frame; any other notes in it where to come back to.
inline void leave_for_call(Interpreter& state, const Step* step, bool is_tail_call) {
  if (is_tail_call) {
    state.pop_frame();
  } else {
    state.frame().step = step;
  }
}

CLAUSE_STEP execute(Call, Interpreter& state, const Step* step, Operands operands) {
  state.frame().step = step;
  return state.call(*operands[0].function);
}

CLAUSE_STEP execute(TailCall, Interpreter& state, const Step*, Operands operands) {
  state.pop_frame();
  return state.call(*operands[0].function);
}

CLAUSE_STEP call_import(Interpreter& state, const Step* step, bool is_tail_call) {
  const Export& import = *step->operands[0].import;
  const bool is_traced = state.is_traced && !trace::stands_in_for_runtime(state.function().module_name);
  if (import.builtin == nullptr) {
    leave_for_call(state, step, is_tail_call);
    const Function* function = import.function.load(std::memory_order_acquire);
    return function != nullptr && !is_traced ? state.call(*function) : state.call_elsewhere(import);
  }
  if (is_traced && trace::wants_call(state.context, import)) [[unlikely]] {
    state.frame().step = step;
    if (is_tail_call) trace::builtin_ends_caller(state.context);
    return state.call_elsewhere(import);
  }
  state.frame().step = step;
  --state.context.reductions;
  Result result = import.builtin->function(state.context, state.machine.x);
  if (run_is_seeded && result.ok() && state.context.reductions <= 0) [[unlikely]] {
    // Another scheduler could act between any two builtins, so a seeded run must be able to switch there too.
    result = state.context.tail_call("clause_process"_atom, "resume_with"_atom, {result.value()});
  }
  if (!result.ok()) return state.act_on_builtin(result, &import, state.machine.x, is_tail_call);
  state.machine.x[0] = result.value();
  if (is_tail_call) state.pop_frame();
  return state.resume();  // a builtin that collects may have moved the stack
}

CLAUSE_STEP execute(CallImport, Interpreter& state, const Step* step, Operands) {
  return call_import(state, step, /*is_tail_call=*/false);
}

CLAUSE_STEP execute(TailCallImport, Interpreter& state, const Step* step, Operands) {
  return call_import(state, step, /*is_tail_call=*/true);
}

// Makes the call that call_fun() or call_by_name() has prepared.
CLAUSE_STEP finish_call(Interpreter& state, const Step* step, Result prepared, bool is_tail_call) {
  if (prepared.action() != Result::Action::tail_call) return state.act(step, prepared);
  const Callable* target = state.machine.target;
  // The JIT may inline the target if it is always the same.
  const void* earlier = step->detail.load(std::memory_order_relaxed);
  if (earlier == nullptr) {
    step->detail.store(target, std::memory_order_release);
  } else if (earlier != target) {
    step->note(Step::kVaries);
  }
  leave_for_call(state, step, is_tail_call);
  return state.leave(Next::call);
}

CLAUSE_STEP call_fun_step(Interpreter& state, const Step* step, bool is_tail_call) {
  const auto arity = static_cast<uint32_t>(step->operands[0].number);
  return finish_call(state, step, call_fun(state.context, state[step->operands[1]], arity), is_tail_call);
}

CLAUSE_STEP execute(CallFun, Interpreter& state, const Step* step, Operands) {
  return call_fun_step(state, step, /*is_tail_call=*/false);
}

CLAUSE_STEP execute(TailCallFun, Interpreter& state, const Step* step, Operands) {
  return call_fun_step(state, step, /*is_tail_call=*/true);
}

CLAUSE_STEP apply_step(Interpreter& state, const Step* step, bool is_tail_call) {
  const auto arity = static_cast<uint32_t>(step->operands[0].number);
  const Term* names = state.machine.x + arity;
  // A call that is sure to fail keeps its caller, to show in the trace.
  const bool leaves = is_tail_call && names[0].is_atom() && names[1].is_atom();
  const Result prepared = call_by_name(state.context, names[0], names[1], arity);
  const bool will_raise =
      state.is_traced && prepared.action() == Result::Action::tail_call && always_raises(*state.machine.target);
  return finish_call(state, step, prepared, leaves && !will_raise);
}

CLAUSE_STEP execute(Apply, Interpreter& state, const Step* step, Operands) {
  return apply_step(state, step, /*is_tail_call=*/false);
}
CLAUSE_STEP execute(TailApply, Interpreter& state, const Step* step, Operands) {
  return apply_step(state, step, /*is_tail_call=*/true);
}

inline const Step* call_guard(Interpreter& state, const Step* step, Operands operands) {
  const Export& guard = *operands[1].import;
  const std::span<const Term> arguments = state.gather(step, 3);
  if (!arguments.empty()) note_operands(step, arguments.front(), arguments.back());
  const Result result =
      guard.builtin != nullptr ? guard.builtin->function(state.context, arguments.data()) : fail("undef"_atom);
  if (result.ok()) {
    if (result.value().is_object()) step->note(Step::kNotSmall);
    state[operands[2]] = result.value();
    return step + 1;
  }
  if (operands[0].label != nullptr) return operands[0].label;
  state.frame().step = step;
  return state.act_on_builtin(result, &guard, arguments.data(), /*is_tail_call=*/false);
}

// The operands are label, import and target, and then the arguments.
CLAUSE_STEP execute(Guard, Interpreter& state, const Step* step, Operands operands) {
  if (step->shortcut != Shortcut::none && state[operands[3]].is_small() && state[operands[4]].is_small()) {
    const int64_t left = state[operands[3]].as_small();
    const int64_t right = state[operands[4]].as_small();
    const int64_t value = step->shortcut == Shortcut::add ? left + right : left - right;
    if (Term::fits_small(value)) {
      step->note(Step::kLeftNotFloat | Step::kRightNotFloat);
      state[operands[2]] = Term::small(value);
      return step + 1;
    }
  }
  return call_guard(state, step, operands);
}

CLAUSE_STEP execute(SelectValue, Interpreter& state, const Step* step, Operands operands) {
  const Term value = state[operands[1]];
  for (size_t index = 2; index < step->operand_count; index += 2) {
    if (same(value, state[operands[index]])) return operands[index + 1].label;
  }
  return operands[0].label;
}

CLAUSE_STEP execute(SelectArity, Interpreter& state, const Step* step, Operands operands) {
  const Term value = state[operands[1]];
  for (size_t index = 2; index < step->operand_count; index += 2) {
    if (value.is_tuple_of(operands[index].number)) return operands[index + 1].label;
  }
  return operands[0].label;
}

CLAUSE_STEP execute(FunctionClause, Interpreter& state, const Step* step, Operands) {
  return state.act(step, raise_function_clause(state.context, {state.machine.x, state.function().arity}));
}

CLAUSE_STEP execute(Fail, Interpreter& state, const Step* step, Operands operands) {
  const auto kind = static_cast<bytecode::FailureKind>(operands[0].number);
  return state.act(step, raise_failure(state.context, kind, state[operands[1]]));
}

CLAUSE_STEP execute(Reraise, Interpreter& state, const Step* step, Operands operands) {
  return state.act(step, raise_again(state.context, state[operands[0]], state[operands[1]]));
}

CLAUSE_STEP execute(RaiseWithClass, Interpreter& state, const Step* step, Operands) {
  const Term* x = state.machine.x;
  const StepOperand x0{.place = {StepOperand::kRegisters, 0, 0}};
  return state.store(step, raise_with_class(state.context, x[0], x[1], x[2]), nullptr, x0);
}

CLAUSE_STEP execute(BuildStacktrace, Interpreter& state, const Step* step, Operands) {
  state.machine.x[0] = build_stacktrace(state.heap, state.machine.x[0]);
  return step + 1;
}

CLAUSE_STEP execute(CatchValue, Interpreter& state, const Step* step, Operands) {
  Term* x = state.machine.x;
  x[0] = catch_value(state.heap, x[0], x[1], x[2]);
  return step + 1;
}

CLAUSE_STEP execute(PeekMessage, Interpreter& state, const Step* step, Operands operands) {
  state.frame().step = step;
  const Result message = peek_message(state.context);
  return state.store(step, message, message.value().is_none() ? operands[0].label : nullptr, operands[1]);
}

CLAUSE_STEP execute(SkipMessage, Interpreter& state, const Step* step, Operands) {
  skip_message(state.context);
  if (state.context.reductions > 0) return step + 1;
  state.frame().step = step;
  return state.leave(Next::preempt);
}

CLAUSE_STEP execute(RemoveMessage, Interpreter& state, const Step* step, Operands) {
  remove_message(state.context);
  return step + 1;
}

CLAUSE_STEP execute(Wait, Interpreter& state, const Step* step, Operands) {
  state.frame().step = step;
  return state.leave(Next::wait);
}

CLAUSE_STEP execute(WaitTimeout, Interpreter& state, const Step* step, Operands operands) {
  const Result timed_out = receive_timed_out(state.context, state[operands[1]]);
  if (!timed_out.ok()) return state.act(step, timed_out);
  return timed_out.value().is_true() ? step + 1 : execute(Wait(), state, step, operands);
}

CLAUSE_STEP execute(ReserveMarker, Interpreter& state, const Step* step, Operands operands) {
  state[operands[0]] = reserve_marker(state.context);
  return step + 1;
}

CLAUSE_STEP execute(BindMarker, Interpreter& state, const Step* step, Operands operands) {
  bind_marker(state.context, state[operands[0]], state[operands[1]]);
  return step + 1;
}

CLAUSE_STEP execute(UseMarker, Interpreter& state, const Step* step, Operands operands) {
  use_marker(state.context, state[operands[0]]);
  return step + 1;
}

CLAUSE_STEP execute(ClearMarker, Interpreter& state, const Step* step, Operands operands) {
  clear_marker(state.context, state[operands[0]]);
  return step + 1;
}

}  // namespace clause::steps
