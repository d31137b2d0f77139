// vm/data/context_parts.h: taking a bitstring out of a match context. Inline, since parsers do little else.
//
// Threads: the one that owns the heap.
#pragma once

#include <cstring>

#include "vm/data/bitstrings.h"

namespace clause {

// The bits between two positions, wherever the context now stands.
inline Term part_of_context(Heap& heap, Term context, size_t start, size_t end) {
  const Slice& match = context.as<Slice>();
  const size_t size = end - start;
  if (size > HeapBits::kMaxBytes * 8) return make_slice(heap, match, start, end);
  if (start == 0 && match.owner.kind() == Kind::heap_bits && BitView::of(match.owner).size == size) return match.owner;
  if (start % 8 != 0) return make_bitstring(heap, {match.data, start, size});
  const uint8_t* source = match.data + start / 8;
  const size_t words = HeapBits::words_for(size);
  Term* part = heap.object(Kind::heap_bits, words - 1);
  part[1] = Term::small(static_cast<int64_t>(size));
  for (size_t index = 2; index < words; ++index, source += sizeof(Term)) {
    std::memcpy(part + index, source, sizeof(Term));  // whole words, which the padding allows
    asm("");                                          // too few for the library's memcpy to pay
  }
  return Term::object(part);
}

}  // namespace clause
