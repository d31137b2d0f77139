// vm/data/arithmetic.cpp: the operators. GMP's low-level functions read operands where they lie in the heap and write
// the result straight into it.
#include "vm/data/arithmetic.h"

#include <gmp.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "vm/data/limbs.h"
#include "vm/support/short_copies.h"

namespace clause {
namespace {

constexpr size_t kLimbsPerReduction = 16;

bool both_small(Term left, Term right) { return ((left.bits() | right.bits()) & Term::kTagMask) == Term::kSmallTag; }
[[gnu::always_inline]] inline bool both_integers(Term left, Term right) {
  return left.is_integer() && right.is_integer();
}
bool is_zero(Term term) { return term.same_word(Term::small(0)); }
mp_size_t length(const Limbs& limbs) { return static_cast<mp_size_t>(limbs.size); }

// Hashes, checksums and random numbers are integers from 0 to 2^64 - 1, which the processor can work on directly.
[[gnu::always_inline]] inline bool is_word(Term term) {
  if (term.is_small()) return term.as_small() >= 0;
  return term.is_object() && term.words()->same_word(Term::header(Kind::big, 1));
}

// Of an integer that is not negative.
[[gnu::always_inline]] inline uint64_t lowest_word(Term integer) {
  return integer.is_small() ? static_cast<uint64_t>(integer.as_small()) : integer.as<Big>().limbs()[0];
}

[[gnu::always_inline]] inline Term from_words(Heap& heap, __uint128_t value) {
  if (value <= Term::kMaxSmall) return Term::small(static_cast<int64_t>(value));
  const size_t size = value >> kLimbBits != 0 ? 2 : 1;
  const Term big = Term::object(heap.object(Kind::big, size));
  big.as<Big>().limbs()[size - 1] = static_cast<uint64_t>(value >> kLimbBits);
  big.as<Big>().limbs()[0] = static_cast<uint64_t>(value);
  return big;
}

// The result of an operation that took about `work` steps of one limb.
[[gnu::always_inline]] inline Result conclude(Context& context, IntegerBuilder& result, size_t size, bool negative,
                                              size_t work) {
  context.charge(std::min<size_t>(work / kLimbsPerReduction, kTimeSlice));
  const Term integer = result.finish(size, negative);
  return integer.is_none() ? system_limit() : integer;
}

// A result of two limbs is not worth a call to GMP.
[[gnu::always_inline]] inline Result conclude_short(Context& context, IntegerBuilder& result, __uint128_t magnitude,
                                                    bool negative) {
  result.limbs()[0] = static_cast<uint64_t>(magnitude);
  result.limbs()[1] = static_cast<uint64_t>(magnitude >> kLimbBits);
  return conclude(context, result, 2, negative, 0);
}

template <class Operation>
[[gnu::noinline]] Result float_operation(Context& context, Term left, Term right, Operation operation) {
  const auto to_double = [](Term term) -> std::optional<double> {
    if (term.is_small()) return static_cast<double>(term.as_small());
    return term.is_float() ? term.as_float() : number_to_double(term);
  };
  const std::optional<double> first = to_double(left);
  const std::optional<double> second = to_double(right);
  if (!first || !second) return badarith();
  const double value = operation(*first, *second);
  return std::isfinite(value) ? context.heap.floating(value) : badarith();
}

// Adds `right` as if it had the given sign.
[[gnu::always_inline]] inline Result add_signed(Context& context, const Limbs& left, const Limbs& right,
                                                bool right_negative) {
  const bool same_sign = left.negative == right_negative;
  const bool left_leads = same_sign ? left.size >= right.size : compare_magnitudes(left.span(), right.span()) >= 0;
  const Limbs& larger = left_leads ? left : right;
  const Limbs& smaller = left_leads ? right : left;
  const bool negative = left_leads ? left.negative : right_negative;
  IntegerBuilder result(context.heap, larger.size + 1);
  if (larger.size == 1) {
    const __uint128_t first = larger.data[0];
    return conclude_short(context, result, same_sign ? first + smaller.data[0] : first - smaller.data[0], negative);
  }
  result.limbs()[larger.size] =
      same_sign ? mpn_add(result.limbs(), larger.data, length(larger), smaller.data, length(smaller))
                : mpn_sub(result.limbs(), larger.data, length(larger), smaller.data, length(smaller));
  return conclude(context, result, larger.size + 1, negative, larger.size);
}

// Neither is zero.
[[gnu::always_inline]] inline Result multiply_limbs(Context& context, const Limbs& longer, const Limbs& shorter) {
  const size_t size = longer.size + shorter.size;
  if (size - 1 > kMaxBigLimbs) return system_limit();
  IntegerBuilder result(context.heap, size);
  const bool negative = longer.negative != shorter.negative;
  if (size == 2) return conclude_short(context, result, __uint128_t{longer.data[0]} * shorter.data[0], negative);
  if (shorter.size == 1) {
    result.limbs()[longer.size] = mpn_mul_1(result.limbs(), longer.data, length(longer), shorter.data[0]);
  } else if (longer.data == shorter.data) {
    mpn_sqr(result.limbs(), longer.data, length(longer));
  } else {
    mpn_mul(result.limbs(), longer.data, length(longer), shorter.data, length(shorter));
  }
  return conclude(context, result, size, negative, longer.size * shorter.size);
}

[[gnu::noinline]] Result multiply_others(Context& context, Term left, Term right) {
  if (!both_integers(left, right)) return float_operation(context, left, right, std::multiplies<>());
  if (is_zero(left) || is_zero(right)) return Term::small(0);
  if (left.same_word(Term::small(1))) return right;
  if (right.same_word(Term::small(1))) return left;
  const Limbs first(left);
  const Limbs second(right);
  return first.size >= second.size ? multiply_limbs(context, first, second) : multiply_limbs(context, second, first);
}

// The quotient from the leading limbs alone, when it fits one limb and they leave no doubt. Programs that generate
// digits divide huge numbers of about the same size, and this spares them a pass over both.
std::optional<uint64_t> short_quotient(const Limbs& dividend, const Limbs& divisor) {
  if (divisor.size < 3 || dividend.bit_length() >= divisor.bit_length() + kLimbBits) return std::nullopt;
  const size_t dropped = divisor.bit_length() - kLimbBits;
  const auto leading = [dropped](const Limbs& value) {
    const size_t first = dropped / kLimbBits;
    __uint128_t bits = value.data[first] >> dropped % kLimbBits;
    for (size_t index = first + 1; index < value.size; ++index) {
      bits |= static_cast<__uint128_t>(value.data[index]) << (index * kLimbBits - dropped);
    }
    return bits;
  };
  const __uint128_t top = leading(dividend);
  const __uint128_t bottom = leading(divisor);
  const __uint128_t lowest = top / (bottom + 1);
  if (lowest != (top + 1) / bottom) return std::nullopt;
  return static_cast<uint64_t>(lowest);
}

enum class DivisionPart : uint8_t { quotient, remainder };

[[gnu::noinline]] Result divide_integers(Context& context, Term left, Term right, DivisionPart part) {
  if (!both_integers(left, right) || is_zero(right)) return badarith();
  const Limbs dividend(left);
  const Limbs divisor(right);
  const bool wants_quotient = part == DivisionPart::quotient;
  if (dividend.size < divisor.size) return wants_quotient ? Term::small(0) : left;
  const bool negative = wants_quotient ? dividend.negative != divisor.negative : dividend.negative;
  if (wants_quotient) {
    if (const auto quotient = short_quotient(dividend, divisor)) return make_integer(context.heap, negative, *quotient);
  } else if (divisor.size == 1) {
    if (dividend.size == 2) {
      const __uint128_t whole = __uint128_t{dividend.data[1]} << kLimbBits | dividend.data[0];
      return make_integer(context.heap, negative, static_cast<uint64_t>(whole % divisor.data[0]));
    }
    context.charge(dividend.size / kLimbsPerReduction);
    return make_integer(context.heap, negative, mpn_mod_1(dividend.data, length(dividend), divisor.data[0]));
  }
  // Both parts are computed; the one that is wanted goes first, so that the other's room can be given back.
  const size_t quotient_size = dividend.size - divisor.size + 1;
  IntegerBuilder result(context.heap, quotient_size + divisor.size);
  uint64_t* quotient = result.limbs() + (wants_quotient ? 0 : divisor.size);
  uint64_t* rest = result.limbs() + (wants_quotient ? quotient_size : 0);
  mpn_tdiv_qr(quotient, rest, 0, dividend.data, length(dividend), divisor.data, length(divisor));
  return conclude(context, result, wants_quotient ? quotient_size : divisor.size, negative,
                  quotient_size * divisor.size);
}

// Applies the operation to both two's complements, which have no end.
template <class Operation>
[[gnu::noinline]] Result bitwise_signed(Context& context, Term left_term, Term right_term, Operation operation) {
  const Limbs left(left_term);
  const Limbs right(right_term);
  const bool negative = operation(uint64_t{left.negative}, uint64_t{right.negative}) != 0;
  size_t size = std::max(left.size, right.size) + (negative ? 1 : 0);
  if constexpr (std::is_same_v<Operation, std::bit_and<>>) {
    if (!left.negative) size = std::min(size, left.size);
    if (!right.negative) size = std::min(size, right.size);
  }
  IntegerBuilder result(context.heap, size);
  Complement from_left(left.negative);
  Complement from_right(right.negative);
  Complement to_result(negative);
  for (size_t index = 0; index < size; ++index) {
    result.limbs()[index] = to_result.next(operation(from_left.next(index < left.size ? left.data[index] : 0),
                                                     from_right.next(index < right.size ? right.data[index] : 0)));
  }
  return conclude(context, result, size, negative, size);
}

// Neither is negative.
template <class Operation>
[[gnu::noinline]] Result bitwise_naturals(Context& context, std::span<const uint64_t> longer,
                                          std::span<const uint64_t> shorter, Operation operation) {
  const size_t size = std::is_same_v<Operation, std::bit_and<>> ? shorter.size() : longer.size();
  IntegerBuilder result(context.heap, size);
  for (size_t index = 0; index < shorter.size(); ++index)
    result.limbs()[index] = operation(longer[index], shorter[index]);
  copy_words(result.limbs() + shorter.size(), longer.data() + shorter.size(), size - shorter.size());
  return conclude(context, result, size, false, size);
}

// One of the two, at least, is not small.
template <class Operation>
[[gnu::noinline]] Result bitwise_big(Context& context, Term left, Term right, Operation operation) {
  if (!both_integers(left, right)) return badarith();
  if (is_negative(left) || is_negative(right)) return bitwise_signed(context, left, right, operation);
  if (left.is_small() || (!right.is_small() && right.as<Big>().size() > left.as<Big>().size())) std::swap(left, right);
  const auto limbs_of = [](Term big) { return std::span<const uint64_t>(big.as<Big>().limbs(), big.as<Big>().size()); };
  const auto small = static_cast<uint64_t>(right.as_small());
  const std::span<const uint64_t> longer = limbs_of(left);
  const std::span<const uint64_t> shorter = right.is_small() ? std::span(&small, 1) : limbs_of(right);
  if constexpr (!std::is_same_v<Operation, std::bit_xor<>>) {
    // Big integers serve as sets, and in most unions and intersections one holds the other. Giving back an operand
    // takes no memory, and lets the test for a change that usually follows compare one word.
    uint64_t only_in_longer = longer.size() - shorter.size();
    uint64_t only_in_shorter = 0;
    for (size_t index = 0; index < shorter.size() && (only_in_longer == 0 || only_in_shorter == 0); ++index) {
      only_in_longer |= longer[index] & ~shorter[index];
      only_in_shorter |= shorter[index] & ~longer[index];
    }
    if (only_in_longer == 0 || only_in_shorter == 0) {
      context.charge(shorter.size() / kLimbsPerReduction);
      return (only_in_shorter == 0) == std::is_same_v<Operation, std::bit_or<>> ? left : right;
    }
  }
  return bitwise_naturals(context, longer, shorter, operation);
}

template <class Operation>
[[gnu::always_inline]] inline Result bitwise(Context& context, Term left, Term right, Operation operation) {
  if (both_small(left, right)) return Term::from_bits(operation(left.bits(), right.bits()));
  const bool is_masked = std::is_same_v<Operation, std::bit_and<>> && left.is_big() && !left.as<Big>().negative();
  if ((is_masked || is_word(left)) && is_word(right)) {
    return from_words(context.heap, operation(lowest_word(left), lowest_word(right)));
  }
  return bitwise_big(context, left, right, operation);
}

bool shifts_within_word(Term value, Term count) {
  return is_word(value) && count.is_small() && count.bits() < Term::small(kLimbBits).bits();
}

Result shift_up(Context& context, Term integer, size_t count) {
  if (count == 0 || is_zero(integer)) return integer;
  const Limbs value(integer);
  if (value.bit_length() + count > kMaxBigLimbs * kLimbBits) return system_limit();
  const size_t whole = count / kLimbBits;
  const auto bits = static_cast<unsigned>(count % kLimbBits);
  const size_t size = whole + value.size + 1;
  IntegerBuilder result(context.heap, size);
  if (size == 2) return conclude_short(context, result, __uint128_t{value.data[0]} << bits, value.negative);
  uint64_t* moved = std::fill_n(result.limbs(), whole, 0);
  if (bits == 0) {
    *std::copy_n(value.data, value.size, moved) = 0;
  } else {
    moved[value.size] = mpn_lshift(moved, value.data, length(value), bits);
  }
  return conclude(context, result, size, value.negative, size);
}

Result shift_down(Context& context, Term integer, size_t count) {
  if (integer.is_small()) return Term::small(integer.as_small() >> std::min(count, kLimbBits - 1));
  const Limbs value(integer);
  const size_t whole = count / kLimbBits;
  if (whole >= value.size) return Term::small(value.negative ? -1 : 0);
  const auto bits = static_cast<unsigned>(count % kLimbBits);
  const size_t size = value.size - whole;
  IntegerBuilder result(context.heap, size + 1);
  uint64_t* limbs = result.limbs();
  uint64_t lost = 0;
  if (size == 1) {
    limbs[0] = value.data[whole] >> bits;
    lost = value.data[whole] ^ limbs[0] << bits;
  } else if (bits == 0) {
    std::copy_n(value.data + whole, size, limbs);
  } else {
    lost = mpn_rshift(limbs, value.data + whole, static_cast<mp_size_t>(size), bits);
  }
  // The result is rounded down, which for a negative one is away from zero.
  const bool grows = value.negative && (lost != 0 || std::any_of(value.data, value.data + whole, std::identity()));
  limbs[size] = grows ? mpn_add_1(limbs, limbs, static_cast<mp_size_t>(size), 1) : 0;
  return conclude(context, result, size + 1, value.negative, size);
}

[[gnu::noinline]] Result shift(Context& context, Term value, Term count, bool leftwards) {
  if (!both_integers(value, count)) return badarith();
  // A count that is big has the same effect as the largest small.
  const auto distance = static_cast<size_t>(count.is_small() ? std::abs(count.as_small()) : Term::kMaxSmall);
  return leftwards != is_negative(count) ? shift_up(context, value, distance) : shift_down(context, value, distance);
}

}  // namespace

Result add(Context& context, Term left, Term right) {
  if (both_small(left, right)) return make_integer(context.heap, left.as_small() + right.as_small());
  if (is_word(left) && is_word(right))
    return from_words(context.heap, __uint128_t{lowest_word(left)} + lowest_word(right));
  if (!both_integers(left, right)) return float_operation(context, left, right, std::plus<>());
  return add_signed(context, Limbs(left), Limbs(right), is_negative(right));
}

Result subtract(Context& context, Term left, Term right) {
  if (both_small(left, right)) return make_integer(context.heap, left.as_small() - right.as_small());
  if (!both_integers(left, right)) return float_operation(context, left, right, std::minus<>());
  return add_signed(context, Limbs(left), Limbs(right), !is_negative(right));
}

Result multiply(Context& context, Term left, Term right) {
  int64_t product = 0;
  if (both_small(left, right) && !__builtin_mul_overflow(left.as_small(), right.as_small(), &product)) {
    return make_integer(context.heap, product);
  }
  if (!is_word(left) || !is_word(right)) return multiply_others(context, left, right);
  return from_words(context.heap, __uint128_t{lowest_word(left)} * lowest_word(right));
}

Result divide(Context& context, Term left, Term right) {
  return float_operation(context, left, right, std::divides<>());
}

Result integer_divide(Context& context, Term left, Term right) {
  if (both_small(left, right) && !is_zero(right)) return make_integer(context.heap, left.as_small() / right.as_small());
  if (is_word(left) && is_word(right) && !is_zero(right))
    return from_words(context.heap, lowest_word(left) / lowest_word(right));
  return divide_integers(context, left, right, DivisionPart::quotient);
}

Result remainder(Context& context, Term left, Term right) {
  if (both_small(left, right) && !is_zero(right)) return Term::small(left.as_small() % right.as_small());
  if (is_word(left) && is_word(right) && !is_zero(right))
    return from_words(context.heap, lowest_word(left) % lowest_word(right));
  return divide_integers(context, left, right, DivisionPart::remainder);
}

Result negate(Context& context, Term operand) {
  if (operand.is_float()) return context.heap.floating(-operand.as_float());
  return subtract(context, Term::small(0), operand);
}

Result bit_and(Context& context, Term left, Term right) { return bitwise(context, left, right, std::bit_and<>()); }
Result bit_or(Context& context, Term left, Term right) { return bitwise(context, left, right, std::bit_or<>()); }
Result bit_xor(Context& context, Term left, Term right) { return bitwise(context, left, right, std::bit_xor<>()); }

Result shift_left(Context& context, Term value, Term count) {
  if (!shifts_within_word(value, count)) return shift(context, value, count, true);
  return from_words(context.heap, __uint128_t{lowest_word(value)} << count.as_small());
}

Result shift_right(Context& context, Term value, Term count) {
  if (!shifts_within_word(value, count)) return shift(context, value, count, false);
  return from_words(context.heap, lowest_word(value) >> count.as_small());
}

Result bit_not(Context& context, Term operand) {
  return operand.is_integer() ? subtract(context, Term::small(-1), operand) : badarith();
}

}  // namespace clause
