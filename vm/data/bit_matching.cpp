// vm/data/bit_matching.cpp: the matching half of bit_syntax.h.
#include <algorithm>
#include <array>
#include <cmath>

#include "vm/data/bit_fields.h"
#include "vm/data/bit_syntax.h"
#include "vm/data/bitstrings.h"
#include "vm/data/context_parts.h"
#include "vm/data/limbs.h"
#include "vm/term/utf16.h"
#include "vm/term/utf8.h"

namespace clause {
namespace {

// Moves the position on if there is a match.
Term advance(Term context, size_t bits, Term match) {
  Term& start = context.as<Slice>().start;
  if (!match.is_none()) start = Term::small(start.as_small() + static_cast<int64_t>(bits));
  return match;
}

uint64_t extend_sign(uint64_t field, size_t bits) {
  return static_cast<uint64_t>(static_cast<int64_t>(field << (kLimbBits - bits)) >> (kLimbBits - bits));
}

[[gnu::noinline]] Term read_wide_integer(Heap& heap, const BitView& field, uint32_t flags) {
  const bool little_endian = is_little_endian(flags);
  const size_t size = (field.size + kLimbBits - 1) / kLimbBits;
  IntegerBuilder result(heap, size);
  uint64_t* limbs = result.limbs();
  for (size_t low = 0; low < field.size; low += kLimbBits) {
    const size_t bits = std::min(kLimbBits, field.size - low);
    const size_t offset = little_endian ? low : field.size - low - bits;
    limbs[low / kLimbBits] = read_field(field.data, field.start + offset, bits, little_endian);
  }
  const uint64_t highest = extend_sign(limbs[size - 1], field.size - (size - 1) * kLimbBits);
  const bool negative = (flags & bytecode::kSigned) != 0 && static_cast<int64_t>(highest) < 0;
  if (negative) {
    limbs[size - 1] = highest;
    Complement complement(true);
    for (size_t index = 0; index < size; ++index) limbs[index] = complement.next(limbs[index]);
  }
  return result.finish(size, negative);
}

// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
double from_half_precision(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 0x1f);
  const auto fraction = static_cast<double>(bits & 0x3ff);
  if (exponent == 0x1f) return INFINITY;
  const double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
}

// As BitView::of(), for a term that is known to be a context.
BitView rest_of(Term context) {
  const auto& match = context.as<Slice>();
  const auto start = static_cast<size_t>(match.start.as_small());
  return {match.data, start, static_cast<size_t>(match.end.as_small()) - start};
}

Term match_utf8(Term context) {
  const BitView rest = rest_of(context);
  if (rest.size < 8) return Term::none();
  const uint8_t* bytes = rest.data + rest.start / 8;
  std::array<uint8_t, 8> aligned;
  if (rest.start % 8 != 0) [[unlikely]] {
    store_big_endian(aligned.data(), read_field(rest.data, rest.start, 32) << 32);
    bytes = aligned.data();
  }
  const DecodedUtf8 decoded = decode_utf8(bytes, rest.size / 8);
  return decoded.size == 0 ? Term::none() : advance(context, size_t{decoded.size} * 8, Term::small(decoded.code_point));
}

}  // namespace

Term start_match(Heap& heap, Term bitstring) {
  if (bitstring.kind() == Kind::match_context) return bitstring;
  const Term context = Term::object(heap.object(Kind::match_context, Slice::kWords - 1));
  auto& match = context.as<Slice>();
  if (bitstring.kind() == Kind::heap_bits) {
    auto& bits = bitstring.as<HeapBits>();
    match = {match.header, bits.size, Term::small(0), bits.data(), bitstring};
  } else {
    const auto& slice = bitstring.as<Slice>();
    match = {match.header, slice.end, slice.start, slice.data, slice.owner};
  }
  return context;
}

Term match_integer(Heap& heap, Term context, size_t bits, uint32_t flags) {
  const BitView rest = rest_of(context);
  if (bits > rest.size) return Term::none();
  if (bits == 0) return Term::small(0);
  if (bits > kLimbBits) return advance(context, bits, read_wide_integer(heap, {rest.data, rest.start, bits}, flags));
  const uint64_t field = read_field(rest.data, rest.start, bits, is_little_endian(flags));
  if ((flags & bytecode::kSigned) == 0) return advance(context, bits, make_unsigned(heap, field));
  return advance(context, bits, make_integer(heap, static_cast<int64_t>(extend_sign(field, bits))));
}

Term match_float(Heap& heap, Term context, size_t bits, uint32_t flags) {
  if (bits == 0) return heap.floating(0.0);
  const BitView rest = rest_of(context);
  if (bits > rest.size || (bits != 16 && bits != 32 && bits != 64)) return Term::none();
  const uint64_t field = read_field(rest.data, rest.start, bits, is_little_endian(flags));
  auto value = std::bit_cast<double>(field);
  if (bits == 32) value = std::bit_cast<float>(static_cast<uint32_t>(field));
  if (bits == 16) value = from_half_precision(field);
  return std::isfinite(value) ? advance(context, bits, heap.floating(value)) : Term::none();
}

Term match_bits(Heap& heap, Term context, size_t bits) {
  if (bits > rest_of(context).size) return Term::none();
  const size_t start = rest_of(context).start;
  return advance(context, bits, part_of_context(heap, context, start, start + bits));
}

Term match_utf(Term context, uint32_t width, uint32_t flags) {
  if (width == 8) return match_utf8(context);
  const BitView rest = rest_of(context);
  if (rest.size < width) return Term::none();
  const bool little_endian = is_little_endian(flags);
  const auto first = static_cast<uint32_t>(read_field(rest.data, rest.start, width, little_endian));
  if (is_code_point(first)) return advance(context, width, Term::small(first));
  if (width != 16 || !is_high_surrogate(first) || rest.size < 32) return Term::none();
  const auto second = static_cast<uint32_t>(read_field(rest.data, rest.start + 16, 16, little_endian));
  return is_low_surrogate(second) ? advance(context, 32, Term::small(join_surrogates(first, second))) : Term::none();
}

bool match_string(Term context, Term bitstring) {
  const BitView rest = rest_of(context);
  const BitView wanted = BitView::of(bitstring);
  if (wanted.size > rest.size) return false;
  // Most strings are short, and most mismatches are in the first byte.
  for (size_t done = 0; done < wanted.size; done += 64) {
    const size_t bits = std::min<size_t>(64, wanted.size - done);
    if (read_field(rest.data, rest.start + done, bits) != read_field(wanted.data, wanted.start + done, bits)) {
      return false;
    }
  }
  advance(context, wanted.size, bitstring);
  return true;
}

Term get_rest(Heap& heap, Term context) {
  const BitView rest = rest_of(context);
  return part_of_context(heap, context, rest.start, rest.start + rest.size);
}

}  // namespace clause
