// vm/code/lambdas.h: lambdas, which outlast their modules. A fun may lie anywhere, such as in a table, so a lambda is
// never freed. Instead the next load of the very same code takes it over. Only its function has a name.
//
// Threads: any.
#pragma once

#include "vm/term/callable.h"

namespace clause {

struct LambdaIdentity {
  Term module;
  std::array<uint8_t, 16> md5;
  uint32_t index;
  uint32_t old_unique;
  uint32_t arity;
  uint32_t free_count;
};

// For a module that is being made: a lambda without a function, which no other module has.
Lambda& take_lambda(const LambdaIdentity& identity);
// For a module that is being freed.
void give_back_lambda(Lambda& lambda);

// The function that a fun runs: its own, or else that of the very same code loaded again. Null if there is neither.
const Function* body_of(const Lambda& lambda);

}  // namespace clause
