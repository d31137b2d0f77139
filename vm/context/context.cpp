// vm/context/context.cpp: a builtin's exception or tail call is left in the Machine, and its Result says which.
#include "vm/context/context.h"

#include <algorithm>

#include "vm/context/machine.h"
#include "vm/term/callable.h"

namespace clause {

Result Context::raise(Term exception_class, Term reason) {
  machine->exception = {exception_class, reason};
  return Result::action(Result::Action::raise);
}

Result Context::error_with_cause(Term reason, Term cause) {
  machine->exception = {"error"_atom, reason, cause};
  return Result::action(Result::Action::raise);
}

Result Context::bad_option() { return error_with_cause("badarg"_atom, "badopt"_atom); }

Result Context::badarg_in_call(Term call) {
  machine->exception = {.exception_class = "error"_atom, .reason = "badarg"_atom, .shown_call = call};
  return Result::action(Result::Action::raise);
}

Result Context::tail_call(const Callable& target, std::span<const Term> arguments) {
  assert(arguments.size() == target.arity);
  // The arguments may already be in the registers, though never before their place.
  for (size_t index = 0; index < arguments.size(); ++index) machine->x[index] = arguments[index];
  machine->target = &target;
  return Result::action(Result::Action::tail_call);
}

Result Context::tail_call(Term module, Term function, std::initializer_list<Term> arguments) {
  return tail_call(export_of(module, function, static_cast<uint32_t>(arguments.size())), arguments);
}

Result Context::pause_then_call(const Callable& target, std::span<const Term> arguments) {
  static_cast<void>(tail_call(target, arguments));
  return Result::action(Result::Action::pause);
}

Result Context::pause_then_call(Term module, Term function, std::initializer_list<Term> arguments) {
  return pause_then_call(export_of(module, function, static_cast<uint32_t>(arguments.size())), arguments);
}

}  // namespace clause
