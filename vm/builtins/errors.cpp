// vm/builtins/errors.cpp: raising exceptions.
#include <algorithm>

#include "vm/context/builtin.h"
#include "vm/data/lists.h"
#include "vm/execution/operations.h"
#include "vm/execution/stacktrace.h"
#include "vm/term/callable.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

Result throw_value(Context& context, Term value) { return raise_in_caller(context, "throw"_atom, value); }
Result exit_with(Context& context, Term reason) { return raise_in_caller(context, "exit"_atom, reason); }
Result error(Context& context, Term reason) { return raise_in_caller(context, "error"_atom, reason); }

Result error_with_arguments(Context& context, Term reason, Term arguments) {
  const Result result = error(context, reason);
  if (list_length(arguments)) context.machine->exception.arguments = arguments;
  return result;
}

Result error_with_options(Context& context, Term reason, Term arguments, Term options) {
  const Result result = error_with_arguments(context, reason, arguments);
  for (const Term option : ListElements(options)) {
    if (is_tagged_pair(option, "error_info"_atom) && Tuple(option)[1].is_map()) {
      context.machine->exception.details = context.heap.list(option);
    }
  }
  return result;
}

// An entry with its location, which is added if it is left out; or none() if it is no entry.
Term complete_entry(Heap& heap, Term term) {
  if (!term.is_tuple()) return Term::none();
  const Tuple entry(term);
  const bool names_fun = entry.arity() >= 2 && entry[0].is_fun();
  if (!names_fun && (entry.arity() < 3 || !entry[0].is_atom() || !entry[1].is_atom())) return Term::none();
  const size_t location = names_fun ? 2 : 3;
  if (entry.arity() == location + 1) return entry[location].is_list() ? term : Term::none();
  if (entry.arity() != location) return Term::none();
  return names_fun ? heap.tuple(entry[0], entry[1], Term::nil())
                   : heap.tuple(entry[0], entry[1], entry[2], Term::nil());
}

// Bad arguments are answered, not raised.
Result raise(Context& context, Term exception_class, Term reason, Term stacktrace) {
  if (!list_length(stacktrace)) return "badarg"_atom;
  ListBuilder entries(context.heap);
  size_t room = std::max(backtrace_depth.load(std::memory_order_relaxed), 1U);
  for (const Term given : ListElements(stacktrace)) {
    const Term entry = complete_entry(context.heap, given);
    if (entry.is_none()) return "badarg"_atom;
    if (room == 0) continue;
    entries.push(entry);
    --room;
  }
  const Term raw_trace = raw_trace_of(context.heap, exception_class, entries.finish());
  return raise_with_class(context, exception_class, reason, raw_trace);
}

// The body of a function that OTP implements in C. It runs only if Clause has no builtin of that name.
Result nif_error(Context& context, Term reason) {
  const Term trace = current_stacktrace(context, context.heap, 1);
  if (!(reason.same_word("undef"_atom) || reason.same_word("undefined"_atom)) || trace.is_nil()) {
    return error(context, reason);
  }
  const Tuple caller(trace.head());
  return error(context,
               context.heap.tuple("not_implemented"_atom, context.heap.tuple(caller[0], caller[1], caller[2])));
}

constexpr Builtin kBuiltins[] = {
    builtin<throw_value>("erlang", "throw"),
    builtin<exit_with>("erlang", "exit"),
    builtin<error>("erlang", "error"),
    builtin<error_with_arguments>("erlang", "error"),
    builtin<error_with_options>("erlang", "error"),
    builtin<raise>("erlang", "raise"),
    builtin<nif_error>("erlang", "nif_error"),
    builtin<error_with_arguments>("erlang", "nif_error"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
