// vm/jit/translate/numbers.h: integers and floats, for the other translations.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/translate/translations.h"

namespace clause::jit {

using Operator = op::Arithmetic::Operator;
using FloatOperator = op::FloatArithmetic::Operator;

// integers.cpp

// For operands that are small, and a result that is certain to be.
Node* on_smalls(Builder& builder, Operator operation, const Value& left, const Value& right);

// For operands of any type. It fails as the builtin does, to the label if there is one.
Value on_integers(Builder& builder, Operator operation, const Export& builtin, Value left, Value right,
                  const MaybePosition& label);

// Whether the step has a profile of its operands, and they were all small.
bool expects_smalls(const Builder& builder);

// Leaves by `failure` unless the number is a multiple.
void require_multiple(Builder& builder, const Value& number, uint32_t factor, const Exit& failure);

// floats.cpp

// By its type, or else by a guess: the interpreter has seen nothing but floats there.
bool expects_float(const Builder& builder, const Value& value, Step::Seen not_float);

// Gives the value as an unboxed float, and leaves by `failure` if it is of another type.
Node* unbox(Builder& builder, const Value& given, bool accepts_small, const Exit& failure);
Node* unbox_float(Builder& builder, const Value& value);  // which is known to be one

// Gives null nodes, having added nothing, unless the result is expected to be a float.
struct FloatOperands {
  Node *left = nullptr, *right = nullptr;
};
FloatOperands unbox_operands(Builder& builder, const Value& left, const Value& right, bool divides,
                             const Exit& failure);

// Leaves by `failure` if the result is not finite.
Node* on_floats(Builder& builder, FloatOperator operation, Node* left, Node* right, const Exit& failure);

// The same comparison, after any guesses that make it quicker: that the operands are smalls, or floats.
Predicate with_guesses(Builder& builder, Predicate predicate);

}  // namespace clause::jit
