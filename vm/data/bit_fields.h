// vm/data/bit_fields.h: reading and writing up to 64 bits at any position. Both touch eight bytes at a time, and so are
// only for the padded memory of bitstrings.
#pragma once

#include <bit>
#include <cstring>

#include "bytecode/instruction_set.h"

namespace clause {

static_assert(std::endian::native == std::endian::little);

inline bool is_little_endian(uint32_t flags) {
  return (flags & (bytecode::kLittleEndian | bytecode::kNativeEndian)) != 0;
}

inline uint64_t load_big_endian(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return __builtin_bswap64(word);
}

inline void store_big_endian(uint8_t* bytes, uint64_t word) {
  word = __builtin_bswap64(word);
  std::memcpy(bytes, &word, sizeof word);
}

// Each of the following takes from 1 to 64 bits. A little-endian field has its whole bytes first, lowest first, and
// then the odd bits, which are the highest.

inline uint64_t read_field(const uint8_t* data, size_t position, size_t bits, bool little_endian = false) {
  const uint8_t* first = data + position / 8;
  const size_t skipped = position % 8;
  uint64_t word = load_big_endian(first) << skipped;
  if (skipped + bits > 64) word |= first[8] >> (8 - skipped);
  if (!little_endian) return word >> (64 - bits);
  const uint64_t swapped = __builtin_bswap64(word);
  if (bits % 8 == 0) return swapped << (64 - bits) >> (64 - bits);
  const size_t whole = bits - bits % 8;
  const uint64_t highest = (swapped >> whole & 0xff) >> (8 - bits % 8);
  return highest << whole | (swapped & ((uint64_t{1} << whole) - 1));
}

// Ignores the value's higher bits. Keeps the bits before the field, and may clear up to 63 after it.
inline void write_field(uint8_t* data, size_t position, size_t bits, uint64_t value, bool little_endian = false) {
  uint64_t word = value << (64 - bits);
  if (little_endian) {
    const size_t whole = bits - bits % 8;
    uint64_t field = word >> (64 - bits);
    if (whole != bits) field = (field & ((uint64_t{1} << whole) - 1)) | field >> whole << (8 - bits % 8) << whole;
    word = __builtin_bswap64(field);
  }
  uint8_t* first = data + position / 8;
  const size_t skipped = position % 8;
  if (skipped == 0) {
    store_big_endian(first, word);
    return;
  }
  store_big_endian(first, uint64_t{first[0]} >> (8 - skipped) << (64 - skipped) | word >> skipped);
  if (skipped + bits > 64) first[8] = static_cast<uint8_t>(word << (8 - skipped));
}

}  // namespace clause
