// vm/jit/translate/tests.h: the one type test that kinds cannot settle, for the other translations.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/translate/translations.h"

namespace clause::jit {

// A match context is a binary only if it has whole bytes left.
void require_binary(Builder& builder, const Value& value, const Exit& failure);

// Ordered structures ask A < B and then A > B. This rephrases `<` or `==` of two terms that may be costly to compare,
// as a test of their order, which is worked out once.
void share_order(Builder& builder, Predicate::Related& comparison);

}  // namespace clause::jit
