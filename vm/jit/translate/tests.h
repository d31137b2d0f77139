// vm/jit/translate/tests.h: the one type test that kinds cannot settle, for the other translations.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/translate/translations.h"

namespace clause::jit {

// A match context is a binary only if it has whole bytes left.
void require_binary(Builder& builder, const Value& value, const Exit& failure);

}  // namespace clause::jit
