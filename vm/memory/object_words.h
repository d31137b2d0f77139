// vm/memory/object_words.h: what code that copies or scans objects must know about their words (term/objects.h).
//
// Threads: any.
#pragma once

#include <bit>
#include <span>

#include "vm/term/term.h"

namespace clause {

// Whether a word is the header of an object whose other words may be anything. Those of any other object are terms,
// or look like immediates. It takes one branch, which is seldom mispredicted.
inline bool is_raw_header(Term word) {
  constexpr uint64_t kFirst = Term::header(Kind::heap_bits, 0).bits();
  constexpr uint64_t kKindsLeft = (256 - kFirst + Term::kHeaderTag) >> Term::kTagBits;
  return std::rotr(static_cast<uint8_t>(word.bits() - kFirst), Term::kTagBits) < kKindsLeft;
}

inline bool is_handle_header(Term header) {
  return header.header_kind() == Kind::handle || header.header_kind() == Kind::resource;
}

// The terms that a cons cell or an object holds.
inline std::span<const Term> parts_of(Term term) {
  if (term.is_cons()) return {term.cell(), 2};
  const Term header = *term.words();
  return {term.words() + 1, is_raw_header(header) || is_handle_header(header) ? 0 : header.header_size()};
}

// Most objects are a few words long, so a call to memcpy would cost more than it saves.
template <class Word>
void copy_few_words(Word* destination, const Word* source, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    destination[index] = source[index];
    asm("");
  }
}

// Addresses, as a test of one comparison.
struct AddressRange {
  uint64_t start = 0;
  uint64_t bytes = 0;

  static AddressRange of(std::span<const Term> words) {
    return {reinterpret_cast<uint64_t>(words.data()), words.size_bytes()};
  }
  static AddressRange everything() { return {0, UINT64_MAX}; }

  bool contains(Term word) const { return word.bits() - start < bytes; }
  bool is_left_by(Term word) const { return !word.is_immediate() && !contains(word); }
};

}  // namespace clause
