// bytecode/inflate.h: decompression of whole buffers. Any thread.
#pragma once

#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

enum class Wrapping : uint8_t { raw, zlib, gzip };

inline bool is_gzipped(Bytes bytes) { return as_text(bytes).starts_with("\x1f\x8b"); }

// Throws FormatError if the data is damaged, or holds more than 1 GiB.
std::vector<uint8_t> inflate_all(Bytes compressed, Wrapping wrapping);

}  // namespace clause::bytecode
