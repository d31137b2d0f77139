// vm/data/bit_order.h: comparing terms that are bitstrings. Inline, since most are short, and many are keys. They are
// read a word at a time, which the padding after a term's bytes allows.
//
// Threads: any that may read the terms.
#pragma once

#include <algorithm>

#include "vm/data/bit_fields.h"
#include "vm/data/compare.h"
#include "vm/data/rare.h"
#include "vm/support/three_way.h"

namespace clause {

// Negative, zero or positive.
[[gnu::always_inline]] inline int order_of_bits(Term left, Term right) {
  const BitView one = BitView::of(left);
  const BitView other = BitView::of(right);
  size_t common = std::min(one.size, other.size);
  if (common > HeapBits::kMaxBytes * 8 || (one.start | other.start) % 8 != 0) {
    return compare_bits(BitView::of(left), BitView::of(right));
  }
  const uint8_t* first = one.data + one.start / 8;
  const uint8_t* second = other.data + other.start / 8;
  for (; common > 64 && load_word(first) == load_word(second); common -= 64) {
    first += 8;
    second += 8;
  }
  if (common > 0) {
    const size_t excess = 64 - std::min<size_t>(common, 64);
    const int order = three_way(load_big_endian(first) >> excess, load_big_endian(second) >> excess);
    if (order != 0) return order;
  }
  return three_way(one.size, other.size);
}

[[gnu::always_inline]] inline bool same_bits(Term left, Term right) {
  return BitView::of(left).size == BitView::of(right).size && order_of_bits(left, right) == 0;
}

// The first 64 bits, or all of them followed by zeros.
inline uint64_t leading_word(Term bitstring) {
  const BitView bits = BitView::of(bitstring);
  const size_t size = std::min<size_t>(bits.size, 64);
  return size == 0 ? 0 : read_field(bits.data, bits.start, size) << (64 - size);
}

// Tests many terms for being one bitstring. Most are told apart by their size or by their last word.
class SameBits {
public:
  explicit SameBits(Term wanted) : wanted_(wanted) {
    const BitView bits = BitView::of(wanted);
    size_ = Term::small(static_cast<int64_t>(bits.size));
    if (bits.size == 0 || bits.start % 8 != 0) return;
    const size_t last = (bits.size - 1) / 64;
    word_index_ = kFirstWord + last;
    mask_ = __builtin_bswap64(~uint64_t{0} << (64 * (last + 1) - bits.size));
    word_ = load_word(bits.data + bits.start / 8 + 8 * last) & mask_;
  }

  [[gnu::always_inline]] bool operator()(Term term) const {
    if (is_rare(!term.is(Kind::heap_bits))) return term.is_bitstring() && same_slow(term, wanted_);
    const bool ends_alike =
        term.as<HeapBits>().size.same_word(size_) && (term.words()[word_index_].bits() & mask_) == word_;
    return is_rare(ends_alike) && (word_index_ == kFirstWord || same_slow(term, wanted_));
  }

private:
  static constexpr size_t kFirstWord = sizeof(HeapBits) / sizeof(Term);

  Term wanted_;
  Term size_;
  size_t word_index_ = 0;  // in a HeapBits of that size
  uint64_t mask_ = 0;
  uint64_t word_ = 0;
};

}  // namespace clause
