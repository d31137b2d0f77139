// vm/data/integers.cpp: converting and comparing integers. GMP converts big ones between bases.
#include "vm/data/integers.h"

#include <gmp.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "vm/data/limbs.h"
#include "vm/support/three_way.h"

namespace clause {
namespace {

static_assert(std::is_same_v<mp_limb_t, uint64_t>);
static_assert(std::endian::native == std::endian::little, "limbs are read as bytes, lowest first");

constexpr int kMantissaBits = 53;
constexpr size_t kMaxDoubleLimbs = 1024 / kLimbBits + 1;
constexpr std::string_view kDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

// Writes the whole part of a double's magnitude, and gives the number of limbs.
size_t double_to_limbs(double value, uint64_t* limbs) {
  value = std::fabs(value);
  if (value < 0x1p64) {
    limbs[0] = static_cast<uint64_t>(value);
    return limbs[0] == 0 ? 0 : 1;
  }
  int exponent = 0;
  const auto mantissa = static_cast<uint64_t>(std::ldexp(std::frexp(value, &exponent), kMantissaBits));
  const auto shift = static_cast<size_t>(exponent - kMantissaBits);
  const size_t lowest = shift / kLimbBits;
  const __uint128_t shifted = static_cast<__uint128_t>(mantissa) << shift % kLimbBits;
  std::fill_n(limbs, lowest, 0);
  limbs[lowest] = static_cast<uint64_t>(shifted);
  limbs[lowest + 1] = static_cast<uint64_t>(shifted >> kLimbBits);
  return lowest + (limbs[lowest + 1] == 0 ? 1 : 2);
}

int compare_integer_to_float(Term integer, double value) {
  if (integer.is_small() && std::abs(integer.as_small()) <= int64_t{1} << kMantissaBits) {
    return three_way(static_cast<double>(integer.as_small()), value);
  }
  // No double that is near so large an integer has a fraction.
  std::array<uint64_t, kMaxDoubleLimbs> limbs;
  const size_t size = double_to_limbs(value, limbs.data());
  return compare_signed(Limbs(integer), value < 0, {limbs.data(), size});
}

// More than any base for a character that is no digit.
int digit_value(char character) {
  if (character >= '0' && character <= '9') return character - '0';
  const int letter = character | 0x20;
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + 10 : static_cast<int>(kDigits.size());
}

std::string_view without_sign(std::string_view text) {
  return text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text;
}

[[gnu::noinline]] Term big_from_digits(Heap& heap, std::string_view digits, int base, bool negative) {
  digits.remove_prefix(digits.find_first_not_of('0'));
  const double limbs_per_digit = std::log2(base) / kLimbBits;
  const auto capacity = static_cast<size_t>(limbs_per_digit * static_cast<double>(digits.size())) + 2;
  if (capacity > kMaxBigLimbs + 3) return Term::none();
  std::string values(digits);
  for (char& value : values) value = static_cast<char>(digit_value(value));
  IntegerBuilder result(heap, capacity);
  const mp_size_t size = mpn_set_str(result.limbs(), reinterpret_cast<uint8_t*>(values.data()), values.size(), base);
  return result.finish(static_cast<size_t>(size), negative);
}

void append_big_text(std::string& out, const Limbs& big, int base) {
  mpz_t value;
  mpz_roinit_n(value, big.data, static_cast<mp_size_t>(big.size));
  if (big.negative) out += '-';
  const size_t start = out.size();
  out.resize(start + mpz_sizeinbase(value, base) + 1);
  mpz_get_str(&out[start], -base, value);  // a negative base asks for capitals
  out.resize(start + std::strlen(&out[start]));
}

}  // namespace

Term make_integer(Heap& heap, bool negative, uint64_t magnitude) {
  IntegerBuilder result(heap, 1);
  result.limbs()[0] = magnitude;
  return result.finish(1, negative);
}

std::optional<int64_t> to_int64(Term term) {
  if (term.is_small()) return term.as_small();
  if (!term.is_big()) return std::nullopt;
  const Limbs big(term);
  if (big.size > 1 || big.data[0] > uint64_t{INT64_MAX} + (big.negative ? 1 : 0)) return std::nullopt;
  return static_cast<int64_t>(big.negative ? 0 - big.data[0] : big.data[0]);
}

std::optional<uint64_t> to_uint64(Term term) {
  if (!term.is_integer()) return std::nullopt;
  const Limbs integer(term);
  if (integer.negative || integer.size > 1) return std::nullopt;
  return integer.data[0];
}

std::optional<double> number_to_double(Term term) {
  if (term.is_small()) return static_cast<double>(term.as_small());
  if (term.is_float()) return term.as_float();
  if (!term.is_big()) return std::nullopt;
  const Limbs big(term);
  if (big.size >= kMaxDoubleLimbs) return std::nullopt;
  // The top 64 bits round as the whole does, if the lowest of them also stands for all the bits below.
  const uint64_t top = big.data[big.size - 1];
  const int spare = std::countl_zero(top);
  const uint64_t next = big.size > 1 ? big.data[big.size - 2] : 0;
  const uint64_t leading = top << spare | next >> 1 >> (kLimbBits - 1 - spare);
  const size_t lower_limbs = big.size > 2 ? big.size - 2 : 0;
  const bool is_inexact = next << spare != 0 || std::any_of(big.data, big.data + lower_limbs, std::identity());
  const int exponent = static_cast<int>((big.size - 1) * kLimbBits) - spare;
  const double value = std::ldexp(static_cast<double>(leading | (is_inexact ? 1 : 0)), exponent);
  if (!std::isfinite(value)) return std::nullopt;
  return big.negative ? -value : value;
}

Term integer_from_double(Heap& heap, double value) {
  if (std::fabs(value) < 0x1p60) return Term::small(static_cast<int64_t>(value));
  IntegerBuilder result(heap, kMaxDoubleLimbs);
  return result.finish(double_to_limbs(value, result.limbs()), value < 0);
}

int compare_numbers(Term left, Term right) {
  if (left.is_small() && right.is_small()) return three_way(left.as_small(), right.as_small());
  if (left.is_float()) {
    if (right.is_float()) return three_way(left.as_float(), right.as_float());
    return -compare_integer_to_float(right, left.as_float());
  }
  if (right.is_float()) return compare_integer_to_float(left, right.as_float());
  return compare_integers(left, right);
}

Term integer_from_bytes(Heap& heap, std::span<const uint8_t> magnitude, ByteOrder order, bool negative) {
  if (order == ByteOrder::big) {
    while (!magnitude.empty() && magnitude.front() == 0) magnitude = magnitude.subspan(1);
  } else {
    while (!magnitude.empty() && magnitude.back() == 0) magnitude = magnitude.first(magnitude.size() - 1);
  }
  if (magnitude.size() <= sizeof(uint64_t)) {
    uint64_t limb = 0;
    for (const uint8_t byte : magnitude) limb = limb << 8 | byte;
    if (order == ByteOrder::little && limb != 0) limb = __builtin_bswap64(limb) >> (kLimbBits - 8 * magnitude.size());
    return make_integer(heap, negative, limb);
  }
  const size_t size = (magnitude.size() + 7) / 8;
  if (size > kMaxBigLimbs) return Term::none();
  IntegerBuilder result(heap, size);
  result.limbs()[size - 1] = 0;
  auto* bytes = reinterpret_cast<uint8_t*>(result.limbs());
  if (order == ByteOrder::big) {
    std::reverse_copy(magnitude.begin(), magnitude.end(), bytes);
  } else {
    std::copy(magnitude.begin(), magnitude.end(), bytes);
  }
  return result.finish(size, negative);
}

size_t magnitude_size(Term integer) { return (Limbs(integer).bit_length() + 7) / 8; }

void magnitude_to_bytes(Term integer, std::span<uint8_t> out, ByteOrder order) {
  const Limbs limbs(integer);
  if (limbs.size <= 1) {
    uint64_t rest = limbs.data[0];
    for (size_t index = 0; index < out.size(); ++index, rest >>= 8) {
      out[order == ByteOrder::big ? out.size() - 1 - index : index] = static_cast<uint8_t>(rest);
    }
    return;
  }
  const auto end = std::copy_n(reinterpret_cast<const uint8_t*>(limbs.data), magnitude_size(integer), out.begin());
  std::fill(end, out.end(), 0);
  if (order == ByteOrder::big) std::reverse(out.begin(), out.end());
}

void append_integer_text(std::string& out, Term integer, int base) {
  if (integer.is_big()) {
    append_big_text(out, Limbs(integer), base);
    return;
  }
  std::array<char, kLimbBits> text;
  char* end = std::to_chars(text.begin(), text.end(), integer.as_small(), base).ptr;
  if (base > 10) {
    std::transform(text.data(), end, text.data(), [](char digit) { return digit >= 'a' ? digit - 'a' + 'A' : digit; });
  }
  out.append(text.data(), end);
}

size_t count_digits(std::string_view text, int base) {
  size_t count = 0;
  while (count < text.size() && digit_value(text[count]) < base) ++count;
  return count;
}

bool is_integer_text(std::string_view text, int base) {
  const std::string_view digits = without_sign(text);
  return !digits.empty() && count_digits(digits, base) == digits.size();
}

Term integer_from_text(Heap& heap, std::string_view text, int base) {
  const std::string_view digits = without_sign(text);
  if (digits.empty()) return Term::none();
  const bool negative = text.front() == '-';
  int64_t magnitude = 0;
  constexpr size_t kDecimalsThatFit = 18;
  if (base == 10 && digits.size() <= kDecimalsThatFit) {
    for (const char character : digits) {
      if (character < '0' || character > '9') return Term::none();
      magnitude = magnitude * 10 + (character - '0');
    }
    return Term::small(negative ? -magnitude : magnitude);
  }
  for (const char character : digits) {
    const int digit = digit_value(character);
    if (digit >= base) return Term::none();
    if (__builtin_mul_overflow(magnitude, base, &magnitude) || __builtin_add_overflow(magnitude, digit, &magnitude)) {
      return is_integer_text(text, base) ? big_from_digits(heap, digits, base, negative) : Term::none();
    }
  }
  return make_integer(heap, negative ? -magnitude : magnitude);
}

}  // namespace clause
