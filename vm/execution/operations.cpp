// vm/execution/operations.cpp: type tests, the errors that instructions raise, and calls whose target is computed.
#include "vm/execution/operations.h"

#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/context/process_hooks.h"
#include "vm/context/trace_hooks.h"
#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/execution/stacktrace.h"

namespace clause {
namespace {

Term name_of(bytecode::FailureKind kind) {
  switch (kind) {
    case bytecode::FailureKind::badmatch: return "badmatch"_atom;
    case bytecode::FailureKind::case_clause: return "case_clause"_atom;
    case bytecode::FailureKind::try_clause: return "try_clause"_atom;
    case bytecode::FailureKind::badrecord: return "badrecord"_atom;
    case bytecode::FailureKind::if_clause: break;
  }
  return "if_clause"_atom;
}

bool is_apply(Term module, Term function, uint32_t arity) {
  return arity == 3 && function.same_word("apply"_atom) && module.same_word("erlang"_atom);
}

}  // namespace

bool has_type(Term term, bytecode::TypeTest test) {
  using enum bytecode::TypeTest;
  switch (test) {
    case atom: return term.is_atom();
    case boolean: return term.is_boolean();
    case integer: return term.is_integer();
    case floating: return term.is_float();
    case number: return term.is_number();
    case list: return term.is_list();
    case nil: return term.is_nil();
    case cons: return term.is_cons();
    case tuple: return term.is_tuple();
    case map: return term.is_map();
    case binary: return is_binary(term);
    case bitstring: return term.is_bitstring();
    case function: return term.is_fun();
    case pid: return term.is_pid();
    case port: return term.is_port();
    case reference: return term.is_reference();
    case native_record: return term.is_record();
  }
  return false;
}

Result raise_in_caller(Context& context, Term exception_class, Term reason) {
  const Result result = context.raise(exception_class, reason);
  context.machine->exception.shows_builtin = false;
  return result;
}

Result raise_function_clause(Context& context, std::span<const Term> arguments) {
  const Result result = context.error("function_clause"_atom);
  context.machine->exception.arguments = context.heap.list_of(arguments);
  return result;
}

Result raise_failure(Context& context, bytecode::FailureKind kind, Term value) {
  const Term name = name_of(kind);
  return context.error(kind == bytecode::FailureKind::if_clause ? name : context.heap.tuple(name, value));
}

Result raise_again(Context& context, Term raw_trace, Term reason) {
  const Result result = context.raise(raw_trace_class(raw_trace), reason);
  context.machine->exception.raw_trace = raw_trace;
  return result;
}

Result raise_with_class(Context& context, Term exception_class, Term reason, Term raw_trace) {
  if (!exception_class.same_word("error"_atom) && !exception_class.same_word("exit"_atom) &&
      !exception_class.same_word("throw"_atom)) {
    return "badarg"_atom;
  }
  return raise_again(context, raw_trace_with_class(context.heap, raw_trace, exception_class), reason);
}

Term catch_value(Heap& heap, Term exception_class, Term reason, Term raw_trace) {
  if (exception_class.same_word("throw"_atom)) return reason;
  if (exception_class.same_word("error"_atom)) reason = heap.tuple(reason, build_stacktrace(heap, raw_trace));
  return heap.tuple("EXIT"_atom, reason);
}

Result update_map(Context& context, Term map, std::span<const Term> keys_and_values) {
  Term missing = Term::nil();
  const Term updated = map_update_many(context.heap, map, keys_and_values, &missing);
  if (!updated.is_none()) return updated;
  // Of several missing keys, OTP names the least.
  for (size_t at = 0; at < keys_and_values.size(); at += 2) {
    const Term key = keys_and_values[at];
    if (compare_keys(key, missing) < 0 && map_get(map, key).is_none()) missing = key;
  }
  return context.error(context.heap.tuple("badkey"_atom, missing));
}

Result call_fun(Context& context, Term fun, uint32_t arity) {
  Machine& machine = *context.machine;
  Heap& heap = context.heap;
  if (!fun.is_fun()) return raise_in_caller(context, "error"_atom, heap.tuple("badfun"_atom, fun));
  if (fun.as<Fun>().arity() != arity) {
    return raise_in_caller(context, "error"_atom,
                           heap.tuple("badarity"_atom, heap.tuple(fun, heap.list_of({machine.x, arity}))));
  }
  machine.fun = fun;
  machine.target = fun.as<Fun>().target;
  return Result::action(Result::Action::tail_call);
}

Result call_missing_lambda(Context& context, const Lambda& lambda, Term fun) {
  if (current_module(lambda.module_name) != nullptr) return context.error(context.heap.tuple("badfun"_atom, fun));
  const Term arguments = context.heap.list_of({context.machine->x, lambda.arity});
  return context.tail_call(error_handler_of(context), "undefined_lambda"_atom, {lambda.module_name, fun, arguments});
}

Result call_undefined(Context& context, Term module, Term function, uint32_t arity) {
  const Term* const given = context.machine->x;
  const Term handler = error_handler_of(context);
  // The handler itself is missing, so the call that it was to handle fails.
  if (module.same_word(handler) && function.same_word("undefined_function"_atom) && arity == 3) {
    return context.tail_call("error_handler"_atom, "raise_undef_exception"_atom, {given[0], given[1], given[2]});
  }
  const Term arguments = context.heap.list_of({given, arity});
  return context.tail_call(handler, "undefined_function"_atom, {module, function, arguments});
}

Result spread_arguments(Context& context, Term arguments) {
  const std::optional<size_t> count = list_length(arguments);
  if (!count) return badarg();
  if (*count >= bytecode::kRegisterCount) return system_limit();
  Term* next = context.machine->x;
  for (const Term argument : ListElements(arguments)) *next++ = argument;
  return Term::small(static_cast<int64_t>(*count));
}

bool always_raises(const Callable& target) {
  if (target.type != Callable::Type::exported || !target.module_name.same_word("erlang"_atom)) return false;
  if (static_cast<const Export&>(target).builtin == nullptr) return false;
  return target.name.same_word("error"_atom) || target.name.same_word("throw"_atom) ||
         (target.name.same_word("exit"_atom) && target.arity == 1);
}

bool may_raise_in_caller(const Export& target) {
  return always_raises(target) || is_apply(target.module_name, target.name, target.arity);
}

Result call_by_name(Context& context, Term module, Term function, uint32_t arity) {
  Machine& machine = *context.machine;
  while (is_apply(module, function, arity) && machine.x[0].is_atom() && machine.x[1].is_atom()) {
    const Term names[] = {machine.x[0], machine.x[1]};
    const Result count = spread_arguments(context, machine.x[2]);
    if (!count.ok()) break;
    module = names[0];
    function = names[1];
    arity = static_cast<uint32_t>(count.value().as_small());
  }
  if (!module.is_atom() || !function.is_atom()) {
    const Term arguments = context.heap.list_of({machine.x, arity});
    // As a call of apply/3, so that the error shows what was wrong.
    return context.tail_call("erlang"_atom, "apply"_atom, {module, function, arguments});
  }
  if (const Export* known = find_export(module, function, arity)) {
    const auto is_traced = [&] {
      return trace::watches(context.id, trace::kSlices) && trace::wants_call(context, *known);
    };
    if (always_raises(*known) && !is_traced()) return known->builtin->function(context, machine.x);
    machine.target = known;
    return Result::action(Result::Action::tail_call);
  }
  // Exports are never freed, so one is not made for every name that a program tries.
  if (load_directly(module) != nullptr && find_export(module, function, arity) != nullptr) {
    return call_by_name(context, module, function, arity);
  }
  return call_undefined(context, module, function, arity);
}

}  // namespace clause
