// bytecode/external_term.cpp: scans literals, and encodes the few that lowering adds.
#include "bytecode/external_term.h"

namespace clause::bytecode {

namespace {

enum Tag : uint8_t {
  kFloat = 70,
  kBitstring = 77,
  kSmallInteger = 97,
  kInteger = 98,
  kLatin1Atom = 100,
  kSmallTuple = 104,
  kLargeTuple = 105,
  kNil = 106,
  kString = 107,
  kList = 108,
  kBinary = 109,
  kSmallBig = 110,
  kLargeBig = 111,
  kExport = 113,
  kSmallLatin1Atom = 115,
  kMap = 116,
  kAtom = 118,
  kSmallAtom = 119,
  kVersion = 131,
};

ByteWriter start_term(Tag tag) {
  ByteWriter out;
  out.byte(kVersion);
  out.byte(tag);
  return out;
}

}  // namespace

TermScanner::TermScanner(Bytes encoded) : in_(encoded, "a literal is damaged, or of an unsupported kind") {
  if (in_.byte() != kVersion) in_.fail();
}

std::optional<TermToken> TermScanner::next() {
  if (pending_ == 0) return {};
  const TermToken token = read();
  pending_ += token.children - 1;
  if (pending_ > in_.rest().size()) in_.fail();
  return token;
}

TermToken TermScanner::read() {
  using enum TermToken::Kind;
  switch (const uint8_t tag = in_.byte()) {
    case kAtom: return {.kind = atom, .bytes = in_.take(in_.big_endian(2))};
    case kSmallAtom: return {.kind = atom, .bytes = in_.take(in_.byte())};
    case kLatin1Atom: return latin1_atom(in_.big_endian(2));
    case kSmallLatin1Atom: return latin1_atom(in_.byte());
    case kSmallInteger: return {.kind = integer, .number = in_.byte()};
    case kInteger: return {.kind = integer, .number = static_cast<int32_t>(in_.word())};
    case kSmallBig: return this->big_integer(in_.byte());
    case kLargeBig: return this->big_integer(in_.word());
    case kFloat: return {.kind = floating, .bytes = in_.take(8)};
    case kNil: return {.kind = nil};
    case kString: return {.kind = string, .bytes = in_.take(in_.big_endian(2))};
    case kList: return {.kind = list, .children = uint64_t{in_.word()} + 1};
    case kSmallTuple: return {.kind = tuple, .children = in_.byte()};
    case kLargeTuple: return {.kind = tuple, .children = in_.word()};
    case kMap: return {.kind = map, .children = uint64_t{in_.word()} * 2};
    case kExport: return {.kind = fun, .children = 3};
    case kBinary:
    case kBitstring: {
      const int64_t size = in_.word();
      const int last_bits = tag == kBinary ? 8 : in_.byte();
      if (last_bits < 1 || last_bits > 8 || (size == 0 && last_bits != 8)) in_.fail();
      return {.kind = bitstring, .number = size * 8 - 8 + last_bits, .bytes = in_.take(size)};
    }
    default: in_.fail();
  }
}

TermToken TermScanner::latin1_atom(size_t size) {
  converted_ = latin1_to_utf8(in_.take(size));
  return {.kind = TermToken::Kind::atom, .bytes = as_bytes(converted_)};
}

TermToken TermScanner::big_integer(size_t size) {
  const bool negative = in_.byte() != 0;
  return {.kind = TermToken::Kind::big_integer, .number = negative, .bytes = in_.take(size)};
}

std::string latin1_to_utf8(Bytes text) {
  std::string result;
  for (const uint8_t character : text) {
    if (character >= 0x80) result += static_cast<char>(0xc0 | character >> 6);
    result += static_cast<char>(character >= 0x80 ? 0x80 | (character & 0x3f) : character);
  }
  return result;
}

bool is_encoded_bitstring(Bytes encoded) {
  return encoded.size() > 1 && (encoded[1] == kBinary || encoded[1] == kBitstring);
}

std::vector<uint8_t> encode_bitstring(Bytes bytes, uint64_t bit_count) {
  const auto odd_bits = static_cast<uint8_t>(bit_count % 8);
  ByteWriter out = start_term(odd_bits == 0 ? kBinary : kBitstring);
  out.big_endian(bytes.size(), 4);
  if (odd_bits != 0) out.byte(odd_bits);
  out.append(bytes);
  return out.release();
}

std::vector<uint8_t> encode_float(uint64_t bits) {
  ByteWriter out = start_term(kFloat);
  out.big_endian(bits, 8);
  return out.release();
}

std::vector<uint8_t> encode_big_integer(Bytes digits) {
  const bool negative = digits[0] >= 0x80;
  std::vector<uint8_t> magnitude(digits.rbegin(), digits.rend());
  if (negative) {
    bool carry = true;
    for (uint8_t& digit : magnitude) {
      digit = static_cast<uint8_t>(~digit + carry);
      carry = carry && digit == 0;
    }
  }
  while (!magnitude.empty() && magnitude.back() == 0) magnitude.pop_back();
  ByteWriter out = start_term(kLargeBig);
  out.big_endian(magnitude.size(), 4);
  out.byte(negative);
  out.append(magnitude);
  return out.release();
}

}  // namespace clause::bytecode
