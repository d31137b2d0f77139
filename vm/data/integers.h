// vm/data/integers.h: integers of any size, to and from machine numbers, bytes and text; and the order of numbers.
//
// An integer that fits a small is always one, so equal integers have equal words or equal limbs.
// Threads: any, each with its own heap.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "vm/memory/heap.h"

namespace clause {

// A result with more 64-bit limbs than this is a system_limit.
inline constexpr size_t kMaxBigLimbs = (size_t{1} << 16) - 1;

// The integer with this sign and magnitude.
Term make_integer(Heap& heap, bool negative, uint64_t magnitude);

inline Term make_integer(Heap& heap, int64_t value) {
  if (Term::fits_small(value)) return Term::small(value);
  const auto bits = static_cast<uint64_t>(value);
  return make_integer(heap, value < 0, value < 0 ? 0 - bits : bits);
}

inline Term make_unsigned(Heap& heap, uint64_t value) {
  return value <= Term::kMaxSmall ? Term::small(static_cast<int64_t>(value)) : make_integer(heap, false, value);
}

// Each gives nothing for a term of another type, or out of range.
std::optional<int64_t> to_int64(Term term);
std::optional<uint64_t> to_uint64(Term term);
std::optional<double> number_to_double(Term term);

// Drops the fraction of a finite value.
Term integer_from_double(Heap& heap, double value);

inline bool is_negative(Term integer) {
  return integer.is_small() ? integer.as_small() < 0 : integer.as<Big>().negative();
}

// Negative, zero or positive, by exact value: 1 and 1.0 are equal, and so are 0.0 and -0.0.
int compare_numbers(Term left, Term right);

enum class ByteOrder : uint8_t { big, little };

// The integer with this magnitude, or none() if it is past the limit.
Term integer_from_bytes(Heap& heap, std::span<const uint8_t> magnitude, ByteOrder order, bool negative = false);

// How many bytes the magnitude needs: none for zero.
size_t magnitude_size(Term integer);

// Fills `out`, which has at least magnitude_size() bytes, with the magnitude.
void magnitude_to_bytes(Term integer, std::span<uint8_t> out, ByteOrder order);

// Appends an optional minus sign and digits; those past 9 are capitals. The base is from 2 to 36.
void append_integer_text(std::string& out, Term integer, int base = 10);

// How many characters at the front of the text are digits of the base.
size_t count_digits(std::string_view text, int base);

// Whether the text is an optional sign and one or more digits of the base.
bool is_integer_text(std::string_view text, int base);

// Gives none() unless is_integer_text(), and for an integer past the limit.
Term integer_from_text(Heap& heap, std::string_view text, int base = 10);

}  // namespace clause
