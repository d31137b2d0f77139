// vm/jit/translate/bits.h: what matching and building bitstrings in line have in common.
#pragma once

#include "vm/data/bit_fields.h"
#include "vm/jit/translate/numbers.h"

namespace clause::jit {

// Wherever they start in a byte, this many bits lie within one word.
inline constexpr int64_t kMostInlineBits = 56;
inline constexpr int64_t kFirstMultibyte = 0x80;

inline Type position_type() { return Type::integer(0, kMostBits); }

// A part of a literal string, of at most kMostInlineBits.
inline int64_t bits_as_number(const BitView& view, int64_t offset, int64_t bits) {
  return static_cast<int64_t>(
      read_field(view.data, view.start + static_cast<size_t>(offset), static_cast<size_t>(bits)));
}

inline op::HasHeader has_kind(Builder& builder, const Value& value, Kind kind) {
  return {builder.typed(builder.current(value)), Term::header(kind, 0), Width::bits8};
}

}  // namespace clause::jit
