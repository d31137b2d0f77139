// vm/term/utf8.cpp: checking runs of UTF-8.
#include "vm/term/utf8.h"

#include <array>
#include <cstring>

namespace clause {
namespace {

template <size_t Words>
bool are_ascii_words(const uint8_t* bytes) {
  uint64_t all = 0;
#pragma GCC unroll 4
  for (size_t index = 0; index < Words; ++index) {
    uint64_t word = 0;
    std::memcpy(&word, bytes + index * sizeof word, sizeof word);
    all |= word;
  }
  return (all & 0x8080808080808080) == 0;
}

// An automaton checks long text without a branch for each character. A state is a multiple of six, and a byte's row
// holds the next state in the six bits at that place, so that a step is one shift.
enum State : uint8_t {
  kInvalid = 0,
  kBetweenCharacters = 6,
  kOneMore = 12,
  kTwoMore = 18,
  kThreeMore = 24,
  // After these first bytes, some second bytes would make the character overlong, a surrogate, or too great.
  kAfterE0 = 30,
  kAfterED = 36,
  kAfterF0 = 42,
  kAfterF4 = 48,
};
constexpr uint64_t kStateMask = 63;

constexpr auto kRows = [] {
  std::array<uint64_t, 256> rows{};
  const auto allow = [&rows](State from, size_t first, size_t last, State next) {
    for (size_t byte = first; byte <= last; ++byte) rows[byte] |= uint64_t{next} << from;
  };
  allow(kBetweenCharacters, 0x00, 0x7f, kBetweenCharacters);
  allow(kBetweenCharacters, 0xc2, 0xdf, kOneMore);
  allow(kBetweenCharacters, 0xe0, 0xe0, kAfterE0);
  allow(kBetweenCharacters, 0xe1, 0xec, kTwoMore);
  allow(kBetweenCharacters, 0xed, 0xed, kAfterED);
  allow(kBetweenCharacters, 0xee, 0xef, kTwoMore);
  allow(kBetweenCharacters, 0xf0, 0xf0, kAfterF0);
  allow(kBetweenCharacters, 0xf1, 0xf3, kThreeMore);
  allow(kBetweenCharacters, 0xf4, 0xf4, kAfterF4);
  allow(kOneMore, 0x80, 0xbf, kBetweenCharacters);
  allow(kTwoMore, 0x80, 0xbf, kOneMore);
  allow(kThreeMore, 0x80, 0xbf, kTwoMore);
  allow(kAfterE0, 0xa0, 0xbf, kOneMore);
  allow(kAfterED, 0x80, 0x9f, kOneMore);
  allow(kAfterF0, 0x90, 0xbf, kTwoMore);
  allow(kAfterF4, 0x80, 0x8f, kTwoMore);
  return rows;
}();

// The length of a valid prefix of whole characters, which ends within about a block of the longest.
size_t valid_blocks(const uint8_t* bytes, size_t size) {
  constexpr size_t kBlock = 16;
  size_t done = 0;
  for (; size - done >= kBlock; done += kBlock) {
    if (are_ascii_words<kBlock / 8>(bytes + done)) continue;
    uint64_t state = kBetweenCharacters;
#pragma GCC unroll 16
    for (size_t index = 0; index < kBlock; ++index) state = kRows[bytes[done + index]] >> (state & kStateMask);
    if ((state & kStateMask) == kInvalid) break;
    if ((state & kStateMask) == kBetweenCharacters) continue;
    // The next block starts with the character that this one cut short.
    while (is_utf8_continuation(bytes[--done + kBlock])) {
    }
  }
  return done;
}

}  // namespace

size_t ascii_prefix(const uint8_t* bytes, size_t size) {
  size_t done = 0;
  while (size - done >= 32 && are_ascii_words<4>(bytes + done)) done += 32;
  while (size - done >= 8 && are_ascii_words<1>(bytes + done)) done += 8;
  while (done < size && bytes[done] < 0x80) ++done;
  return done;
}

size_t valid_utf8_prefix(const uint8_t* bytes, size_t size) {
  size_t done = valid_blocks(bytes, size);
  while (done < size) {
    const size_t step = decode_utf8(bytes + done, size - done).size;
    if (step == 0) break;
    done += step;
  }
  return done;
}

}  // namespace clause
