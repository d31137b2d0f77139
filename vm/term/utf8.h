// vm/term/utf8.h: code points to and from UTF-8, and checking runs of it. Any thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace clause {

inline constexpr size_t kMaxUtf8Bytes = 4;

// Surrogates are not code points here, as in Erlang's utf segments.
constexpr bool is_code_point(int64_t value) {
  return value >= 0 && value <= 0x10ffff && (value < 0xd800 || value > 0xdfff);
}

constexpr size_t utf8_size(uint32_t code_point) {
  if (code_point < 0x80) return 1;
  if (code_point < 0x800) return 2;
  return code_point < 0x10000 ? 3 : 4;
}

// A character's bytes as one number, the first in its highest place.
constexpr uint32_t utf8_bytes(uint32_t code_point) {
  if (code_point < 0x80) return code_point;
  const uint32_t last_two = (code_point << 2 & 0x3f00) | (code_point & 0x3f);
  if (code_point < 0x800) return 0xc080 | last_two;
  const uint32_t last_three = (code_point << 4 & 0x3f0000) | last_two;
  return code_point < 0x10000 ? 0xe08080 | last_three : 0xf0808080 | (code_point << 6 & 0x7000000) | last_three;
}

// Gives the number of bytes written.
inline size_t encode_utf8(uint32_t code_point, uint8_t* out) {
  if (code_point < 0x80) {
    out[0] = static_cast<uint8_t>(code_point);
    return 1;
  }
  const size_t size = utf8_size(code_point);
  const uint32_t bytes = utf8_bytes(code_point);
  if (size > 3) *out++ = static_cast<uint8_t>(bytes >> 24);
  if (size > 2) *out++ = static_cast<uint8_t>(bytes >> 16);
  out[0] = static_cast<uint8_t>(bytes >> 8);
  out[1] = static_cast<uint8_t>(bytes);
  return size;
}

// The length of the sequence that a byte starts, or zero if it starts none.
constexpr size_t utf8_sequence_size(uint8_t first) {
  if (first < 0x80) return 1;
  if (first < 0xc2 || first > 0xf4) return 0;
  if (first < 0xe0) return 2;
  return first < 0xf0 ? 3 : 4;
}

constexpr bool is_utf8_continuation(uint8_t byte) { return (byte & 0xc0) == 0x80; }

struct DecodedUtf8 {
  uint32_t code_point;
  uint32_t size;  // zero if the bytes are invalid or cut short
};

// At least one byte must be available.
[[gnu::always_inline]] inline DecodedUtf8 decode_utf8(const uint8_t* bytes, size_t available) {
  const uint32_t first = bytes[0];
  if (first < 0x80) return {first, 1};
  if (first < 0xc2 || available < 2 || !is_utf8_continuation(bytes[1])) return {0, 0};
  uint32_t code_point = (first & 0x1f) << 6 | (bytes[1] & 0x3fU);
  if (first < 0xe0) return {code_point, 2};
  if (available < 3 || !is_utf8_continuation(bytes[2])) return {0, 0};
  code_point = code_point << 6 | (bytes[2] & 0x3fU);
  if (first < 0xf0)
    return code_point >= 0x800 && is_code_point(code_point) ? DecodedUtf8{code_point, 3} : DecodedUtf8{};
  if (available < 4 || !is_utf8_continuation(bytes[3])) return {0, 0};
  code_point = (code_point & 0xffff) << 6 | (bytes[3] & 0x3fU);
  return code_point >= 0x10000 && is_code_point(code_point) ? DecodedUtf8{code_point, 4} : DecodedUtf8{};
}

inline DecodedUtf8 decode_utf8(std::string_view text) {
  return decode_utf8(reinterpret_cast<const uint8_t*>(text.data()), text.size());
}

// How many bytes at the front are ASCII, and how many are whole, valid sequences.
size_t ascii_prefix(const uint8_t* bytes, size_t size);
size_t valid_utf8_prefix(const uint8_t* bytes, size_t size);

inline size_t valid_utf8_prefix(std::string_view text) {
  return valid_utf8_prefix(reinterpret_cast<const uint8_t*>(text.data()), text.size());
}
inline bool is_valid_utf8(std::string_view text) { return valid_utf8_prefix(text) == text.size(); }
inline bool is_ascii(std::string_view text) {
  return ascii_prefix(reinterpret_cast<const uint8_t*>(text.data()), text.size()) == text.size();
}

// The characters in valid UTF-8.
inline size_t utf8_length(std::string_view text) {
  size_t length = 0;
  for (const char byte : text) length += is_utf8_continuation(byte) ? 0 : 1;
  return length;
}

}  // namespace clause
