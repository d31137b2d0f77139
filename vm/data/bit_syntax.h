// vm/data/bit_syntax.h: what the bit syntax instructions do at run time.
//
// A `context` term is of Kind::match_context. Sizes are in bits, and flags are those of instruction_set.h. A match that
// fails gives none() or false and leaves the position alone. Nothing here collects or yields.
//
// Appending: a slice whose end equals its handle's `detail` is the longest that has been made from its buffer, so the
// bits after it are free. They are written in place and `detail` advances; any other bitstring is first copied into a
// new buffer with room to grow.
//
// Threads: the one that is running the process.
#pragma once

#include <span>

#include "bytecode/instruction_set.h"
#include "vm/context/context.h"

namespace clause {

// A context is returned as it is; any other bitstring gets a fresh one.
Term start_match(Heap& heap, Term bitstring);

Term match_integer(Heap& heap, Term context, size_t bits, uint32_t flags);
Term match_float(Heap& heap, Term context, size_t bits, uint32_t flags);
Term match_bits(Heap& heap, Term context, size_t bits);
Term match_utf(Term context, uint32_t width, uint32_t flags);  // the width is 8, 16 or 32
bool match_string(Term context, Term bitstring);
Term get_rest(Heap& heap, Term context);  // does not advance

// An empty binary that can be appended to in place. The hint is a number of bytes; any other term is ignored.
Term make_writable(Heap& heap, Term size_hint);

struct Segment {
  bytecode::SegmentType type;
  uint32_t unit, flags;
  bool has_constant_size;  // only then does the atom `all` stand for the whole value
};

// Takes two terms for each segment. On failure the error's cause is {SegmentNumber, Type, Cause, Value}.
Result build_bits(Context& context, std::span<const Segment> segments, const Term* values_and_sizes);

}  // namespace clause
