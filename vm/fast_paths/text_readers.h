// vm/fast_paths/text_readers.h: reading simple text, from a UTF-8 binary or from a flat list of code points.
//
// A simple character is a grapheme cluster by itself next to any other, and is in normal form C, in every version of
// Unicode. Simple text can therefore be counted, cut and searched by code points, without OTP's tables.
// Threads: the one that is running the process.
#pragma once

#include <algorithm>
#include <cstring>

#include "vm/context/yielding.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/term/utf8.h"

namespace clause {

// What a reader gives in place of a character: at the end, and at anything that is not simple text or lies too far in.
inline constexpr int32_t kEndOfText = -1, kNotSimple = -2;
inline constexpr size_t kLongestText = 4 * kStretch;

[[gnu::always_inline]] inline bool is_simple_character(uint64_t code_point) {
  constexpr uint64_t kFirstCombiningMark = 0x300;
  if (code_point < kFirstCombiningMark) return code_point != '\r';  // which joins a line feed
  struct Range {
    uint16_t first, last;
  };
  static constexpr Range kRanges[] = {
      {0x0388, 0x0482},  // Greek and Cyrillic
      {0x048a, 0x052f},  // more Cyrillic
      {0x1e00, 0x1eff},  // more Latin
      {0x2010, 0x2027},  // dashes and quotation marks
      {0x20a0, 0x20bf},  // currencies
      {0x3001, 0x3029},  // CJK punctuation
      {0x3041, 0x3096},  // hiragana
      {0x30a1, 0x30fc},  // katakana
      {0x4e00, 0x9fff},  // CJK ideographs
      {0xff01, 0xff5e},  // full-width forms
  };
  for (const Range range : kRanges) {
    if (code_point <= range.last) return code_point >= range.first;
  }
  return false;
}

// Both readers are cheap to copy, and a copy marks a place in the text.
class BinaryTextReader {
public:
  static bool accepts(Term term) { return is_binary(term) && BitView::of(term).start % 8 == 0; }
  explicit BinaryTextReader(Term binary) : binary_(binary) {
    const BitView bits = BitView::of(binary);
    bytes_ = bits.data + bits.start / 8;
    end_ = std::min(bits.size / 8, kLongestText);
  }

  // Stays where it is unless it gives a character.
  [[gnu::always_inline]] int32_t next() {
    if (offset_ == end_) return end_ < kLongestText ? kEndOfText : kNotSimple;
    const auto [code_point, size] = decode_utf8(bytes_ + offset_, end_ - offset_);
    if (size == 0 || !is_simple_character(code_point)) return kNotSimple;
    offset_ += size;
    return static_cast<int32_t>(code_point);
  }

  // Passes what cannot be that character, without looking whether it is simple.
  void skip_to(int32_t character) {
    uint8_t encoded[kMaxUtf8Bytes];
    encode_utf8(static_cast<uint32_t>(character), encoded);
    const auto* found = static_cast<const uint8_t*>(std::memchr(bytes_ + offset_, encoded[0], end_ - offset_));
    offset_ = found != nullptr ? static_cast<size_t>(found - bytes_) : end_;
  }

  size_t offset() const { return offset_; }
  Term until(Heap& heap, const BinaryTextReader& end) const {
    return sub_binary(heap, binary_, offset_, end.offset_ - offset_);
  }
  Term rest(Heap& heap) const {
    if (offset_ == 0) return stable_bitstring(heap, binary_);
    return sub_binary(heap, binary_, offset_, BitView::of(binary_).size / 8 - offset_);
  }

private:
  Term binary_;
  const uint8_t* bytes_;
  size_t offset_ = 0;
  size_t end_;
};

class ListTextReader {
public:
  static bool accepts(Term term) { return term.is_list(); }
  explicit ListTextReader(Term list) : rest_(list) {}

  [[gnu::always_inline]] int32_t next() {
    if (!rest_.is_cons()) return rest_.is_nil() ? kEndOfText : kNotSimple;
    const Term head = rest_.head();
    if (!head.is_small() || !is_simple_character(static_cast<uint64_t>(head.as_small())) || offset_ == kLongestText) {
      return kNotSimple;
    }
    rest_ = rest_.tail();
    ++offset_;
    return static_cast<int32_t>(head.as_small());
  }

  void skip_to(int32_t character) {
    for (ListTextReader ahead = *this; ahead.next() >= 0 && rest_.head().as_small() != character;) *this = ahead;
  }

  size_t offset() const { return offset_; }
  Term until(Heap& heap, const ListTextReader& end) const {
    if (end.rest_.is_nil()) return rest_;
    ListBuilder part(heap);
    for (Term cell = rest_; !cell.same_word(end.rest_); cell = cell.tail()) part.push(cell.head());
    return part.finish();
  }
  Term rest(Heap& /*heap*/) const { return rest_; }

private:
  Term rest_;
  size_t offset_ = 0;
};

}  // namespace clause
