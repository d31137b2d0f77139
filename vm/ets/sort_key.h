// vm/ets/sort_key.h: the start of a term, spelled in bytes that sort as terms do.
//
// A lesser term never has greater bytes, and terms that are equal (==) have the same. Zeros follow the last byte.
// Threads: any that may read the term.
#pragma once

#include <array>

#include "vm/data/bit_fields.h"

namespace clause::ets {

class SortKey {
public:
  static constexpr size_t kBytes = 64;
  static constexpr size_t kMostSkipped = kBytes - 8;

  explicit SortKey(Term term);

  // These two enclose the bytes of every key in a pattern's range (key_order.h).
  static SortKey lowest_for(Term pattern) { return {pattern, 0}; }
  static SortKey highest_for(Term pattern) { return {pattern, UINT8_MAX}; }

  const uint8_t* bytes() const { return bytes_.data(); }
  size_t length() const { return length_; }
  // The eight bytes after so many.
  uint64_t code(size_t skipped) const { return load_big_endian(bytes() + skipped); }
  // Whether a term must be equal to this one if their bytes agree up to the end of that code.
  bool is_settled_by_code(size_t skipped) const { return is_complete_ && length_ < skipped + 8; }

private:
  class Writer;

  SortKey(Term pattern, uint8_t filler);

  std::array<uint8_t, kBytes + 16> bytes_{};  // the last part may run over
  size_t length_ = 0;
  bool is_complete_ = false;
};

}  // namespace clause::ets
