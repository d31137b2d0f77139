// vm/data/external_format.h: the external term format, as in term_to_binary/2 and binary_to_term/2.
//
// Threads: the one that owns the heap.
#pragma once

#include <span>
#include <vector>

#include "vm/memory/heap.h"

namespace clause {

struct DecodeOptions {
  bool safe = false;       // refuse to create atoms and exports
  size_t* used = nullptr;  // if given, gets the number of bytes that the term took
};

// Gives none() if the bytes do not start with a well-formed term. The result does not point into them.
Term decode_external(Heap& heap, std::span<const uint8_t> bytes, DecodeOptions options = {});

struct EncodeOptions {
  int compression = 0;  // a zlib level; zero for none
  int minor_version = 2;
  bool deterministic = false;
};

// Appends the version byte and the term. Gives false if some part is too large for the format.
bool encode_external(std::vector<uint8_t>& output, Term term, EncodeOptions options = {});

}  // namespace clause
