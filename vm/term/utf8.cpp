// vm/term/utf8.cpp: checking runs of UTF-8.
#include "vm/term/utf8.h"

#include <cstring>

namespace clause {
namespace {

bool is_ascii_word(const uint8_t* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return (word & 0x8080808080808080) == 0;
}

}  // namespace

size_t ascii_prefix(const uint8_t* bytes, size_t size) {
  size_t done = 0;
  while (done + sizeof(uint64_t) <= size && is_ascii_word(bytes + done)) done += sizeof(uint64_t);
  while (done < size && bytes[done] < 0x80) ++done;
  return done;
}

size_t valid_utf8_prefix(const uint8_t* bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    const uint8_t first = bytes[done];
    const size_t left = size - done;
    if (first < 0x80) {
      done += left >= sizeof(uint64_t) && is_ascii_word(bytes + done) ? ascii_prefix(bytes + done, left) : 1;
    } else if (first >= 0xc2 && first < 0xe0 && left >= 2 && is_utf8_continuation(bytes[done + 1])) {
      done += 2;
    } else if (first > 0xe0 && first < 0xed && left >= 3 && is_utf8_continuation(bytes[done + 1]) &&
               is_utf8_continuation(bytes[done + 2])) {
      done += 3;  // no sequence that starts so is overlong or a surrogate
    } else {
      const size_t step = decode_utf8(bytes + done, left).size;
      if (step == 0) break;
      done += step;
    }
  }
  return done;
}

}  // namespace clause
