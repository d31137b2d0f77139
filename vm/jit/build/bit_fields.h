// vm/jit/build/bit_fields.h: what matching and building bitstrings inline have in common.
#pragma once

#include "vm/jit/ir/type.h"
#include "vm/term/objects.h"

namespace clause::jit {

// Wherever they start in a byte, this many bits lie within one word.
inline constexpr int64_t kMostInlineBits = 56;
inline constexpr int64_t kLongestInlineString = 4 * kMostInlineBits;
inline constexpr int64_t kMostBits = int64_t{1} << 56;
inline constexpr int64_t kFirstMultibyte = 0x80, kLastCharacter = 0x10ffff;

inline Type position_type() { return Type::integer(0, kMostBits); }

inline bool is_little_endian(uint32_t flags) {
  return (flags & bytecode::kLittleEndian) != 0 ||
         ((flags & bytecode::kNativeEndian) != 0 && std::endian::native == std::endian::little);
}

inline int64_t bits_as_number(const BitView& view, int64_t offset, int64_t bits) {
  int64_t number = 0;
  for (auto bit = view.start + static_cast<size_t>(offset); bits-- > 0; ++bit) {
    number = number << 1 | (view.data[bit / 8] >> (7 - bit % 8) & 1);
  }
  return number;
}

}  // namespace clause::jit
