// vm/builtins/numbers.cpp: the arithmetic operators as functions, rounding, and the `math` module.
//
// Threads: the one that is running the process.
#include <cmath>

#include "vm/context/builtin.h"
#include "vm/data/arithmetic.h"
#include "vm/data/integers.h"

namespace clause {
namespace {

using Number = Checked<&Term::is_number>;
using Unary = double (*)(double);

Result unary_plus(Context& /*context*/, Term operand) { return operand.is_number() ? operand : badarith(); }

Result absolute(Context& context, Number number) {
  if (number.is_float()) return context.heap.floating(std::fabs(number.as_float()));
  return is_negative(number) ? negate(context, number) : number.term();
}

Result to_float(Context& context, Term number) {
  const std::optional<double> value = number_to_double(number);
  return value ? context.heap.floating(*value) : badarg();
}

template <Unary Round>
Result to_integer(Context& context, Number number) {
  return number.is_float() ? integer_from_double(context.heap, Round(number.as_float())) : number.term();
}

double unrounded(double value) { return value; }  // integer_from_double() drops the fraction

Result finite(Context& context, double value) {
  return std::isfinite(value) ? context.heap.floating(value) : badarith();
}

Result refuse_operand(Term operand) { return operand.is_number() ? badarith() : badarg(); }

template <Unary Function>
Result math_1(Context& context, Term operand) {
  const std::optional<double> value = operand.is_float() ? operand.as_float() : number_to_double(operand);
  return value ? finite(context, Function(*value)) : refuse_operand(operand);
}

template <double (*Function)(double, double)>
Result math_2(Context& context, Term left, Term right) {
  const std::optional<double> first = number_to_double(left);
  if (!first) return refuse_operand(left);
  const std::optional<double> second = number_to_double(right);
  return second ? finite(context, Function(*first, *second)) : refuse_operand(right);
}

constexpr Builtin kBuiltins[] = {
    builtin<add>("erlang", "+"),
    builtin<subtract>("erlang", "-"),
    builtin<multiply>("erlang", "*"),
    builtin<divide>("erlang", "/"),
    builtin<integer_divide>("erlang", "div"),
    builtin<remainder>("erlang", "rem"),
    builtin<unary_plus>("erlang", "+"),
    builtin<negate>("erlang", "-"),
    builtin<bit_and>("erlang", "band"),
    builtin<bit_or>("erlang", "bor"),
    builtin<bit_xor>("erlang", "bxor"),
    builtin<shift_left>("erlang", "bsl"),
    builtin<shift_right>("erlang", "bsr"),
    builtin<bit_not>("erlang", "bnot"),
    builtin<absolute>("erlang", "abs"),
    builtin<to_float>("erlang", "float"),
    builtin<to_integer<::round>>("erlang", "round"),
    builtin<to_integer<unrounded>>("erlang", "trunc"),
    builtin<to_integer<::ceil>>("erlang", "ceil"),
    builtin<to_integer<::floor>>("erlang", "floor"),
    builtin<math_1<::acos>>("math", "acos"),
    builtin<math_1<::acosh>>("math", "acosh"),
    builtin<math_1<::asin>>("math", "asin"),
    builtin<math_1<::asinh>>("math", "asinh"),
    builtin<math_1<::atan>>("math", "atan"),
    builtin<math_1<::atanh>>("math", "atanh"),
    builtin<math_1<::ceil>>("math", "ceil"),
    builtin<math_1<::cos>>("math", "cos"),
    builtin<math_1<::cosh>>("math", "cosh"),
    builtin<math_1<::erf>>("math", "erf"),
    builtin<math_1<::erfc>>("math", "erfc"),
    builtin<math_1<::exp>>("math", "exp"),
    builtin<math_1<::floor>>("math", "floor"),
    builtin<math_1<::log>>("math", "log"),
    builtin<math_1<::log10>>("math", "log10"),
    builtin<math_1<::log2>>("math", "log2"),
    builtin<math_1<::sin>>("math", "sin"),
    builtin<math_1<::sinh>>("math", "sinh"),
    builtin<math_1<::sqrt>>("math", "sqrt"),
    builtin<math_1<::tan>>("math", "tan"),
    builtin<math_1<::tanh>>("math", "tanh"),
    builtin<math_2<::atan2>>("math", "atan2"),
    builtin<math_2<::fmod>>("math", "fmod"),
    builtin<math_2<::pow>>("math", "pow"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
