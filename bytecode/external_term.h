// bytecode/external_term.h: the little that lowering needs of the external term format, without building terms.
// Threads: a scanner belongs to one thread.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bytecode/byte_stream.h"

namespace clause::bytecode {

// One node of a term. The nodes inside a container follow it.
struct TermToken {
  enum class Kind : uint8_t { atom, integer, big_integer, floating, nil, string, bitstring, list, tuple, map, fun };

  Kind kind;
  int64_t number = 0;     // an integer's value, a bitstring's length in bits, or 1 for a negative big integer
  uint64_t children = 0;  // a list's last child is its tail; a fun's are its module, name and arity
  Bytes bytes;            // valid until the next token. An atom is UTF-8; a big integer has its lowest byte first
};

// Walks the kinds of term that can be literals. Throws FormatError.
class TermScanner {
public:
  explicit TermScanner(Bytes encoded);
  std::optional<TermToken> next();

private:
  TermToken read();
  TermToken latin1_atom(size_t size);
  TermToken big_integer(size_t size);

  ByteReader in_;
  uint64_t pending_ = 1;
  std::string converted_;
};

std::string latin1_to_utf8(Bytes text);
bool is_encoded_bitstring(Bytes encoded);

std::vector<uint8_t> encode_bitstring(Bytes bytes, uint64_t bit_count);
std::vector<uint8_t> encode_float(uint64_t bits);
// From two's complement, highest byte first.
std::vector<uint8_t> encode_big_integer(Bytes digits);

}  // namespace clause::bytecode
