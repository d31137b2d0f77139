// vm/execution/operations.h: the instructions, or parts of them, that both tiers leave to one C++ function.
//
// Threads: the one that is running the process.
#pragma once

#include "bytecode/instruction_set.h"
#include "vm/context/machine.h"

namespace clause {

struct Lambda;

// Whether a term passes an IsType instruction.
bool has_type(Term term, bytecode::TypeTest test);

// The size of a segment that is being matched, in bits; negative if it is no size.
inline int64_t segment_bits(Term size, uint32_t unit) {
  int64_t bits = 0;
  if (!size.is_small() || __builtin_mul_overflow(size.as_small(), int64_t{unit}, &bits)) return -1;
  return bits;
}

// From a builtin, as if its caller had raised it: the trace has no entry for the builtin.
Result raise_in_caller(Context& context, Term exception_class, Term reason);
Result raise_function_clause(Context& context, std::span<const Term> arguments);
Result raise_failure(Context& context, bytecode::FailureKind kind, Term value);
Result raise_again(Context& context, Term raw_trace, Term reason);
// Gives the atom badarg if the class is not one.
Result raise_with_class(Context& context, Term exception_class, Term reason, Term raw_trace);
Term catch_value(Heap& heap, Term exception_class, Term reason, Term raw_trace);

// Raises {badkey, Key}.
Result update_map(Context& context, Term map, std::span<const Term> keys_and_values);

// Puts the elements of a list in the X registers, and gives their number.
Result spread_arguments(Context& context, Term arguments);

// error/1 and its kin.
bool always_raises(const Callable& target);
// Even a tail call by name keeps its frame for these, to head the stack trace.
bool may_raise_in_caller(const Export& target);

// These take the arguments in the X registers, and give a tail call or an error.
Result call_fun(Context& context, Term fun, uint32_t arity);
Result call_by_name(Context& context, Term module, Term function, uint32_t arity);
Result call_missing_lambda(Context& context, const Lambda& lambda, Term fun);
Result call_undefined(Context& context, Term module, Term function, uint32_t arity);

}  // namespace clause
