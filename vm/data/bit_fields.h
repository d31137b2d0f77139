// vm/data/bit_fields.h: reading and writing bits at any position. All of this touches eight bytes at a time, and so is
// only for padded memory, such as that of bitstrings.
#pragma once

#include <algorithm>
#include <bit>

#include "bytecode/instruction_set.h"
#include "vm/data/bitstrings.h"
#include "vm/support/short_copies.h"

namespace clause {

static_assert(std::endian::native == std::endian::little);

inline bool is_little_endian(uint32_t flags) {
  return (flags & (bytecode::kLittleEndian | bytecode::kNativeEndian)) != 0;
}

inline uint64_t load_big_endian(const uint8_t* bytes) { return __builtin_bswap64(load_word(bytes)); }
inline void store_big_endian(uint8_t* bytes, uint64_t word) { store_word(bytes, __builtin_bswap64(word)); }

// Each of the following takes from 1 to 64 bits. A little-endian field has its whole bytes first, lowest first, and
// then the odd bits, which are the highest.

[[gnu::always_inline]] inline uint64_t read_field(const uint8_t* data, size_t position, size_t bits,
                                                  bool little_endian = false) {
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
[[gnu::always_inline]] inline void write_field(uint8_t* data, size_t position, size_t bits, uint64_t value,
                                               bool little_endian = false) {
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

// Any number of bits. Keeps the bits before them, and may change up to 63 after them.
[[gnu::always_inline]] inline void write_bits(uint8_t* data, size_t position, BitView bits) {
  constexpr size_t kStep = 56;  // which one word holds at any position
  if (bits.size > HeapBits::kMaxBytes * 8) return copy_bits(data, position, {bits.data, bits.start, bits.size});
  if ((position | bits.start) % 8 == 0) {
    return copy_words(data + position / 8, bits.data + bits.start / 8, (bits.size + 63) / 64);
  }
  for (size_t done = 0; done < bits.size; done += kStep) {
    const size_t size = std::min(bits.size - done, kStep);
    write_field(data, position + done, size, read_field(bits.data, bits.start + done, size));
  }
}

// A copy, in the heap, of at most HeapBits::kMaxBytes.
[[gnu::always_inline]] inline Term make_short_bitstring(Heap& heap, BitView bits) {
  const size_t words = HeapBits::words_for(bits.size);
  const Term term = Term::object(heap.object(Kind::heap_bits, words - 1));
  term.as<HeapBits>().size = Term::small(static_cast<int64_t>(bits.size));
  uint8_t* data = term.as<HeapBits>().data();
  if (bits.start % 8 == 0) {
    copy_words(data, bits.data + bits.start / 8, (bits.size + 63) / 64);
    return term;
  }
  for (size_t done = 0; done < bits.size; done += 64) {
    const size_t size = std::min<size_t>(bits.size - done, 64);
    store_big_endian(data + done / 8, read_field(bits.data, bits.start + done, size) << (64 - size));
  }
  return term;
}

}  // namespace clause
