// vm/term/utf8.cpp: checking runs of UTF-8.
#include "vm/term/utf8.h"

#include <cstring>

namespace clause {

size_t ascii_prefix(const uint8_t* bytes, size_t size) {
  size_t done = 0;
  for (uint64_t word = 0; done + sizeof word <= size; done += sizeof word) {
    std::memcpy(&word, bytes + done, sizeof word);
    if ((word & 0x8080808080808080) != 0) break;
  }
  while (done < size && bytes[done] < 0x80) ++done;
  return done;
}

size_t valid_utf8_prefix(const uint8_t* bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    const size_t step =
        bytes[done] < 0x80 ? ascii_prefix(bytes + done, size - done) : decode_utf8(bytes + done, size - done).size;
    if (step == 0) break;
    done += step;
  }
  return done;
}

}  // namespace clause
