// vm/exec/machine.h: one thread's registers, through which the two tiers and the builtins hand values to each other.
// Nothing here outlives a run(): a process that stops keeps all its state on its stack.
//
// Threads: each scheduler has its own.
#pragma once

#include "bytecode/function_body.h"
#include "vm/exec/context.h"

namespace clause {

struct Export;

// What a tier asks the dispatcher to do when it cannot go on by itself.
enum class Next : uint32_t {
  call,     // machine.target, with its arguments in the X registers
  resume,   // the frame on top of the stack, with x0 as the result of its call
  act,      // on machine.result, which a builtin or slow path gave to the frame on top of the stack
  wait,     // for a message, then resume
  preempt,  // then resume
  kill,     // the process runs no more code
};

// An exception on its way from where it is raised to the start of unwinding.
struct Exception {
  Term exception_class;
  Term reason;
  Term cause = Term::none();       // for error_info
  Term arguments = Term::none();   // to show in place of the current function's arity
  Term details = Term::nil();      // to add to the current function's location
  Term raw_trace = Term::none();   // when raising again
  bool shows_builtin = true;       // false for error/1 and its kin, which leave no frame of their own
  Term shown_call = Term::none();  // {Module, Name, Arguments}, to show in place of the builtin's
};

struct Machine {
  static constexpr size_t kSavedRegisters = 16;

  // Native code reaches the fields near the start with the shortest instructions.
  Term* heap_limit = nullptr;   // copies of the context's, while native code runs
  Term* stack_limit = nullptr;  //
  Context* context = nullptr;
  void* native_stack = nullptr;
  uint64_t float_bias = Term::kFloatBias;
  const Callable* target = nullptr;
  Term fun = Term::nil();  // when the target is a lambda
  Result result = Term::nil();
  Term x[bytecode::kRegisterCount];

  // The machine registers of native code that is in a slow path.
  Term saved[kSavedRegisters];
  double saved_floats[kSavedRegisters];

  // With Next::act: the builtin that gave the result, if one did; its arguments; and whether it was called last.
  const Export* builtin = nullptr;
  const Term* builtin_arguments = nullptr;
  bool builtin_was_tail_call = false;

  Exception exception;
  double floats[bytecode::kFloatRegisterCount];
};

}  // namespace clause
