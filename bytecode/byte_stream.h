// bytecode/byte_stream.h: reading and writing numbers and strings. Each reader or writer belongs to one thread.
#pragma once

#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

// Never reads past its bytes: it throws FormatError, with the complaint that it was given.
class ByteReader {
public:
  ByteReader(Bytes bytes, const char* complaint) : rest_(bytes), complaint_(complaint) {}

  [[noreturn]] void fail() const;
  bool at_end() const { return rest_.empty(); }
  Bytes rest() const { return rest_; }

  uint8_t byte() { return take(1)[0]; }

  Bytes take(uint64_t size) {
    if (size > rest_.size()) fail();
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  // These take at most eight bytes.
  uint64_t big_endian(size_t size);
  uint64_t little_endian(size_t size);
  uint32_t word() { return static_cast<uint32_t>(big_endian(4)); }

  // Seven bits to a byte, lowest first; the top bit says that more follow.
  uint64_t number() {
    const uint8_t first = byte();
    return first < 0x80 ? first : longer_number(first);
  }

  uint32_t number_below(size_t limit) {
    const uint64_t value = number();
    if (value >= limit) fail();
    return static_cast<uint32_t>(value);
  }

  // The length of a table whose entries take a byte or more each, so that it is safe to reserve.
  uint32_t count() { return number_below(rest_.size()); }
  Bytes counted() { return take(number()); }

private:
  uint64_t longer_number(uint8_t first);

  Bytes rest_;
  const char* complaint_;
};

class ByteWriter {
public:
  void byte(uint8_t value) { bytes_.push_back(value); }
  void append(Bytes bytes);
  void big_endian(uint64_t value, size_t size);
  void number(uint64_t value);
  void counted(Bytes bytes);

  Bytes bytes() const { return bytes_; }
  std::vector<uint8_t> release() { return std::move(bytes_); }

private:
  std::vector<uint8_t> bytes_;
};

// Moves the sign to the lowest bit, so that small negative numbers stay short.
constexpr uint64_t fold_sign(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}
constexpr int64_t unfold_sign(uint64_t value) { return static_cast<int64_t>((value >> 1) ^ (0 - (value & 1))); }

}  // namespace clause::bytecode
