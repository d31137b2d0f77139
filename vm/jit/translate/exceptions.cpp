// vm/jit/translate/exceptions.cpp: the instructions that raise, and those that handlers start with.
#include "vm/execution/operations.h"
#include "vm/execution/stacktrace.h"
#include "vm/jit/helpers.h"
#include "vm/jit/translate/objects.h"

namespace clause::jit {
namespace {

std::span<Node*> first_terms(Builder& builder, size_t count) { return builder.terms(builder.first_x_values(count)); }

void function_clause(Builder& builder) {
  Node* arguments = build_list(builder, first_terms(builder, builder.scope().routine.function->arity));
  builder.raise_by(builder.helper(helpers::function_clause, "function_clause", builder.nodes({arguments})));
}

void fail(Builder& builder, uint64_t kind, const Value& value) {
  builder.raise_by(builder.helper(raise_failure, "fail", builder.nodes({builder.word(kind), builder.term(value)})));
}

void reraise(Builder& builder, const Value& raw_trace, const Value& reason) {
  builder.raise_by(
      builder.helper(raise_again, "reraise", builder.nodes({builder.term(raw_trace), builder.term(reason)})));
}

void raise_class(Builder& builder) {
  builder.x(0) = builder.may_raise(builder.helper(raise_with_class, "raise", first_terms(builder, 3)));
}

void stacktrace(Builder& builder) {
  builder.x(0) = builder.pure_helper(build_stacktrace, "stacktrace", first_terms(builder, 1), Type::of(kNil | kCons));
}

void caught_value(Builder& builder) {
  builder.x(0) = builder.pure_helper(catch_value, "catch_value", first_terms(builder, 3));
}

constexpr Translation kRows[] = {
    translation<Opcode::FunctionClause, function_clause>(),
    translation<Opcode::Fail, fail>(),
    translation<Opcode::Reraise, reraise>(),
    translation<Opcode::RaiseWithClass, raise_class>(),
    translation<Opcode::BuildStacktrace, stacktrace>(),
    translation<Opcode::CatchValue, caught_value>(),
};

}  // namespace

std::span<const Translation> exception_translations() { return kRows; }

}  // namespace clause::jit
