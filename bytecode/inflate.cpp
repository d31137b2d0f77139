// bytecode/inflate.cpp: drives zlib over one buffer.
#include "bytecode/inflate.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>

namespace clause::bytecode {

namespace {

constexpr size_t kLargestResult = size_t{1} << 30;

int window_bits(Wrapping wrapping) {
  if (wrapping == Wrapping::raw) return -MAX_WBITS;
  return wrapping == Wrapping::gzip ? MAX_WBITS + 16 : MAX_WBITS;
}

}  // namespace

std::vector<uint8_t> inflate_all(Bytes compressed, Wrapping wrapping) {
  z_stream stream{};
  if (inflateInit2(&stream, window_bits(wrapping)) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
  stream.next_in = compressed.data();
  stream.avail_in = static_cast<uInt>(std::min(compressed.size(), kLargestResult));

  std::vector<uint8_t> result;
  int status = Z_OK;
  while (status == Z_OK) {
    if (stream.total_out == kLargestResult) throw FormatError("compressed data is over the limit of 1 GiB");
    result.resize(std::min(kLargestResult, 2 * (stream.total_out + compressed.size()) + 64));
    stream.next_out = result.data() + stream.total_out;
    stream.avail_out = static_cast<uInt>(result.size() - stream.total_out);
    status = inflate(&stream, Z_NO_FLUSH);
  }
  if (status != Z_STREAM_END) throw FormatError("compressed data is truncated or damaged");
  result.resize(stream.total_out);
  return result;
}

}  // namespace clause::bytecode
