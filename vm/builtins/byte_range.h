// vm/builtins/byte_range.h: a part of a binary, as builtins are given it. Any thread.
#pragma once

#include <algorithm>
#include <optional>

#include "vm/term/objects.h"

namespace clause {

// The part of a binary that a {Start, Length} names.
struct ByteRange {
  size_t start, end;

  size_t size() const { return end - start; }

  // A negative length counts back from the start. Gives nothing unless the part lies within `whole` bytes.
  static std::optional<ByteRange> within(size_t whole, Term start, Term length) {
    if (!start.is_small() || !length.is_small()) return std::nullopt;
    const int64_t low = start.as_small() + std::min<int64_t>(length.as_small(), 0);
    const int64_t high = start.as_small() + std::max<int64_t>(length.as_small(), 0);
    if (low < 0 || static_cast<size_t>(high) > whole) return std::nullopt;
    return ByteRange{static_cast<size_t>(low), static_cast<size_t>(high)};
  }

  static std::optional<ByteRange> within(size_t whole, Term pair) {
    return pair.is_tuple_of(2) ? within(whole, Tuple(pair)[0], Tuple(pair)[1]) : std::nullopt;
  }
};

}  // namespace clause
