// vm/term/utf16.h: the surrogate pairs by which UTF-16 holds the code points that 16 bits do not. Any thread.
#pragma once

#include <cstdint>

namespace clause {

inline constexpr uint32_t kFirstPairedCodePoint = 0x10000;
inline constexpr uint32_t kFirstHighSurrogate = 0xd800, kFirstLowSurrogate = 0xdc00;
inline constexpr uint32_t kSurrogateBits = 10, kSurrogateMask = (1 << kSurrogateBits) - 1;

constexpr bool is_high_surrogate(uint32_t unit) { return (unit & ~kSurrogateMask) == kFirstHighSurrogate; }
constexpr bool is_low_surrogate(uint32_t unit) { return (unit & ~kSurrogateMask) == kFirstLowSurrogate; }

constexpr uint32_t high_surrogate(uint32_t code_point) {
  return kFirstHighSurrogate | (code_point - kFirstPairedCodePoint) >> kSurrogateBits;
}
constexpr uint32_t low_surrogate(uint32_t code_point) { return kFirstLowSurrogate | (code_point & kSurrogateMask); }

constexpr uint32_t join_surrogates(uint32_t high, uint32_t low) {
  return kFirstPairedCodePoint + ((high & kSurrogateMask) << kSurrogateBits | (low & kSurrogateMask));
}

}  // namespace clause
