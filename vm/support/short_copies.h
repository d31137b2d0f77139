// vm/support/short_copies.h: copying the few bytes or words that most terms hold. A call to memcpy would cost more than
// the copy, and a loop would end in a mispredicted branch, so both ends are copied in pieces that may overlap.
//
// Threads: any.
#pragma once

#include <cstdint>
#include <cstring>

namespace clause {

inline void copy_short(uint8_t* target, const uint8_t* source, size_t size) {
  if (size > 16) {
    std::memcpy(target, source, size);
  } else if (size >= 8) {
    std::memcpy(target, source, 8);
    std::memcpy(target + size - 8, source + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(target, source, 4);
    std::memcpy(target + size - 4, source + size - 4, 4);
  } else if (size > 0) {
    target[0] = source[0];
    target[size / 2] = source[size / 2];
    target[size - 1] = source[size - 1];
  }
}

inline uint64_t load_word(const void* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// From one to eight bytes, as a little-endian number. Reads no others.
inline uint64_t load_short(const uint8_t* bytes, size_t size) {
  if (size < 4)
    return bytes[0] | uint64_t{bytes[size / 2]} << size / 2 * 8 | uint64_t{bytes[size - 1]} << (size - 1) * 8;
  uint32_t first = 0;
  uint32_t last = 0;
  std::memcpy(&first, bytes, sizeof first);
  std::memcpy(&last, bytes + size - 4, sizeof last);
  return first | uint64_t{last} << (size - 4) * 8;
}

inline void store_word(void* bytes, uint64_t word) { std::memcpy(bytes, &word, sizeof word); }

// Neither side need be aligned. Words go one at a time, since a wider load has to wait for the stores that have just
// written its parts.
[[gnu::always_inline]] inline void copy_words(void* target, const void* source, size_t count) {
  const auto copy = [=](size_t index) {
    store_word(static_cast<uint8_t*>(target) + 8 * index, load_word(static_cast<const uint8_t*>(source) + 8 * index));
  };
  if (count > 8) {
    std::memmove(target, source, 8 * count);
    return;
  }
  if (count == 0) return;
  copy(0);
  if (count > 2) {
    copy(1);
    if (count > 4) {
      copy(2);
      copy(3);
      copy(count - 4);
      copy(count - 3);
    }
    copy(count - 2);
  }
  copy(count - 1);
}

}  // namespace clause
