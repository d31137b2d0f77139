// bytecode/byte_stream.cpp: the parts of ByteReader and ByteWriter that are not worth inlining.
#include "bytecode/byte_stream.h"

namespace clause::bytecode {

void ByteReader::fail() const { throw FormatError(complaint_); }

uint64_t ByteReader::big_endian(size_t size) {
  uint64_t value = 0;
  for (const uint8_t next : take(size)) value = value << 8 | next;
  return value;
}

uint64_t ByteReader::little_endian(size_t size) {
  uint64_t value = 0;
  for (size_t i = 0; i < size; ++i) value |= uint64_t{byte()} << (8 * i);
  return value;
}

uint64_t ByteReader::longer_number(uint8_t first) {
  uint64_t value = first & 0x7f;
  for (int shift = 7; shift < 64; shift += 7) {
    const uint8_t next = byte();
    value |= static_cast<uint64_t>(next & 0x7f) << shift;
    if (next < 0x80) return value;
  }
  fail();
}

void ByteWriter::append(Bytes bytes) { bytes_.insert(bytes_.end(), bytes.begin(), bytes.end()); }

void ByteWriter::big_endian(uint64_t value, size_t size) {
  while (size-- > 0) byte(static_cast<uint8_t>(value >> (8 * size)));
}

void ByteWriter::number(uint64_t value) {
  for (; value >= 0x80; value >>= 7) byte(static_cast<uint8_t>(value | 0x80));
  byte(static_cast<uint8_t>(value));
}

void ByteWriter::counted(Bytes bytes) {
  number(bytes.size());
  append(bytes);
}

}  // namespace clause::bytecode
