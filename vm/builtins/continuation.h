// vm/builtins/continuation.h: how a builtin with a large input yields. It does one time slice's work and then calls a
// continuation, with its state as the arguments. No module exports a continuation, so it can trust them.
//
// Threads: any.
#pragma once

#include "vm/builtins/builtin.h"

namespace clause {

// A callable that is in no table, and lives as long as the VM.
const Callable& make_continuation(const Builtin& builtin);

// `Function` has a builtin's signature.
template <auto Function, class... Arguments>
Result continue_with(Context& context, Arguments... arguments) {
  static constexpr Builtin kRow = builtin<Function>("erts_internal", "continue_builtin");
  static_assert(kRow.arity == sizeof...(Arguments));
  static const Callable& continuation = make_continuation(kRow);
  const Term terms[] = {arguments...};
  return context.tail_call(continuation, terms);
}

// A position or size, as a continuation's argument.
inline Term natural(size_t value) { return Term::small(static_cast<int64_t>(value)); }

// Raises badarg from a continuation, with the stack trace of the original call: {Module, Function, Argument, ...}.
Result badarg_in(Context& context, Term call);

}  // namespace clause
