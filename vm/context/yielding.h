// vm/context/yielding.h: how a builtin with a large input does its work in stretches, letting other processes run in
// between. It hands its state to a continuation: a builtin that no export names, which may therefore trust that state.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/builtin.h"
#include "vm/term/callable.h"

namespace clause {

// A step is the like of visiting one list cell. A stretch of them uses up a time slice.
inline constexpr size_t kStepsPerReduction = 16;
inline constexpr size_t kStretch = kTimeSlice * kStepsPerReduction;

inline void charge_steps(Context& context, size_t steps) { context.charge(steps / kStepsPerReduction); }

namespace detail {

struct Continuation : Export {
  explicit Continuation(const Builtin& row) : Export(intern(row.module), intern(row.name), row.arity) {
    builtin = &row;
  }
};

}  // namespace detail

// Stack traces show the continuation as Module:Name.
template <auto Function, detail::AtomSpelling Module, detail::AtomSpelling Name>
const Callable& continuation() {
  static constexpr Builtin kRow = builtin<Function>(Module.text, Name.text);
  static const detail::Continuation callable(kRow);
  return callable;
}

// The builtin returns what these return.
template <auto Function, detail::AtomSpelling Module, detail::AtomSpelling Name>
Result continue_with(Context& context, std::initializer_list<Term> state) {
  return context.tail_call(continuation<Function, Module, Name>(), state);
}

// For a continuation that finds bad input: fails as the original call would have.
template <detail::AtomSpelling Module, detail::AtomSpelling Name, std::same_as<Term>... Terms>
Result badarg_in(Context& context, Terms... original_arguments) {
  const Term arguments = context.heap.list(original_arguments...);
  return context.badarg_in_call(context.heap.tuple(intern(Module.text), intern(Name.text), arguments));
}

}  // namespace clause
