// vm/data/arithmetic.h: Erlang's arithmetic operators, for any terms. Each fails with badarith or system_limit, charges
// for work on big integers, and never collects or yields, so guards may use it.
//
// Threads: the one that is running the process.
#pragma once

#include "vm/context/context.h"

namespace clause {

Result add(Context& context, Term left, Term right);
Result subtract(Context& context, Term left, Term right);
Result multiply(Context& context, Term left, Term right);
Result divide(Context& context, Term left, Term right);  // `/`
Result integer_divide(Context& context, Term left, Term right);
Result remainder(Context& context, Term left, Term right);
Result negate(Context& context, Term operand);

Result bit_and(Context& context, Term left, Term right);
Result bit_or(Context& context, Term left, Term right);
Result bit_xor(Context& context, Term left, Term right);
Result shift_left(Context& context, Term value, Term count);
Result shift_right(Context& context, Term value, Term count);
Result bit_not(Context& context, Term operand);

}  // namespace clause
