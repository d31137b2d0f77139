// vm/nif/binaries.h: binaries as a library sees them: bytes in one piece, which start on a byte.
//
// Threads: any, each with its own heap.
#pragma once

#include "vm/nif/api.h"

namespace clause::nif {

struct BinaryBytes {
  uint8_t* data;
  size_t size;
  Shared* owner;  // null if the bytes are in the heap. The term holds a count on it.
};

// A binary that does not start on a byte is copied, within the heap.
BinaryBytes bytes_of(Heap& heap, Term binary);

// Takes over one of the caller's counts on the owner. Eight more bytes must be readable after these.
Term binary_over(Heap& heap, const BinaryBytes& bytes);

}  // namespace clause::nif
