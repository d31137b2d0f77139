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

// Gives the number of bytes written.
inline size_t encode_utf8(uint32_t code_point, uint8_t* out) {
  if (code_point < 0x80) {
    out[0] = static_cast<uint8_t>(code_point);
    return 1;
  }
  const size_t size = utf8_size(code_point);
  for (size_t index = size - 1; index > 0; --index) {
    out[index] = static_cast<uint8_t>(0x80 | (code_point & 0x3f));
    code_point >>= 6;
  }
  out[0] = static_cast<uint8_t>(0xff00 >> size | code_point);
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
inline DecodedUtf8 decode_utf8(const uint8_t* bytes, size_t available) {
  if (bytes[0] < 0x80) return {bytes[0], 1};
  const size_t size = utf8_sequence_size(bytes[0]);
  if (size == 0 || size > available) return {0, 0};
  uint32_t code_point = bytes[0] & (0x7fU >> size);
  for (size_t index = 1; index < size; ++index) {
    if (!is_utf8_continuation(bytes[index])) return {0, 0};
    code_point = code_point << 6 | (bytes[index] & 0x3fU);
  }
  if (utf8_size(code_point) != size || !is_code_point(code_point)) return {0, 0};
  return {code_point, static_cast<uint32_t>(size)};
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
