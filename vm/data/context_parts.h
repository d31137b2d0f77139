// vm/data/context_parts.h: taking a bitstring out of a match context. Inline, since parsers do little else.
//
// Threads: the one that owns the heap.
#pragma once

#include "vm/data/bit_fields.h"

namespace clause {

// The bits between two positions, wherever the context now stands.
[[gnu::always_inline]] inline Term part_of_context(Heap& heap, Term context, size_t start, size_t end) {
  const Slice& match = context.as<Slice>();
  const size_t size = end - start;
  if (size > HeapBits::kMaxBytes * 8) return make_slice(heap, match, start, end);
  if (start == 0 && match.owner.kind() == Kind::heap_bits && BitView::of(match.owner).size == size) return match.owner;
  return make_short_bitstring(heap, {match.data, start, size});
}

}  // namespace clause
