// vm/context/machine.h: one thread's registers, through which the two tiers and the builtins hand values to each other.
// Nothing here outlives a run(): a process that stops keeps all its state on its stack.
//
// Threads: each scheduler has its own.
#pragma once

#include "bytecode/function_body.h"
#include "vm/context/context.h"
#include "vm/context/foreign_calls.h"

namespace clause {

struct Export;

// What a tier asks the dispatcher to do when it cannot go on by itself.
enum class Next : uint32_t {
  call,       // machine.target, with its arguments in the X registers
  resume,     // the frame on top of the stack, with x0 as the result of its call
  interpret,  // the frame on top of the stack, from its own step: native code has handed it over
  act,        // on machine.result, which a builtin or slow path gave to the frame on top of the stack
  wait,       // for a message, then resume
  preempt,    // then resume
  kill,       // the process runs no more code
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
  static constexpr size_t kSavedRegisters = 13, kSavedFloats = 14;

  // Native code reaches the fields near the start with the shortest instructions.
  void* native_stack = nullptr;  // the scheduler's stack pointer, while native code runs on the process's stack
  Term saved[kSavedRegisters];   // the registers of native code that has called C++
  Term x[bytecode::kRegisterCount];
  double saved_floats[kSavedFloats];

  const Callable* target = nullptr;
  Term fun = Term::nil();  // when the target is a lambda
  Result result = Term::nil();

  // With Next::act: the builtin that gave the result, if one did; its arguments; and whether it was called last.
  const Export* builtin = nullptr;
  const Term* builtin_arguments = nullptr;
  bool builtin_was_tail_call = false;

  int64_t first_reductions = 0;  // that the process had at the start of its time slice
  PreparedEnvironment foreign;
  Exception exception;
  double floats[bytecode::kFloatRegisterCount];
};

}  // namespace clause
