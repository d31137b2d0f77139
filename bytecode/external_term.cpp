// bytecode/external_term.cpp: scans literals, and encodes the few that lowering adds.
#include "bytecode/external_term.h"

#include "bytecode/external_tags.h"

namespace clause::bytecode {

namespace {

using Tag = ExternalTag;

ByteWriter start_term(Tag tag) {
  ByteWriter out;
  out.byte(kExternalVersion);
  out.byte(static_cast<uint8_t>(tag));
  return out;
}

}  // namespace

TermScanner::TermScanner(Bytes encoded) : in_(encoded, "a literal is damaged, or of an unsupported kind") {
  if (in_.byte() != kExternalVersion) in_.fail();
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
  switch (const Tag tag{in_.byte()}) {
    case Tag::atom_utf8: return {.kind = atom, .bytes = in_.take(in_.big_endian(2))};
    case Tag::small_atom_utf8: return {.kind = atom, .bytes = in_.take(in_.byte())};
    case Tag::atom: return latin1_atom(in_.big_endian(2));
    case Tag::small_atom: return latin1_atom(in_.byte());
    case Tag::small_integer: return {.kind = integer, .number = in_.byte()};
    case Tag::integer: return {.kind = integer, .number = static_cast<int32_t>(in_.word())};
    case Tag::small_big: return this->big_integer(in_.byte());
    case Tag::large_big: return this->big_integer(in_.word());
    case Tag::new_float: return {.kind = floating, .bytes = in_.take(8)};
    case Tag::nil: return {.kind = nil};
    case Tag::string: return {.kind = string, .bytes = in_.take(in_.big_endian(2))};
    case Tag::list: return {.kind = list, .children = uint64_t{in_.word()} + 1};
    case Tag::small_tuple: return {.kind = tuple, .children = in_.byte()};
    case Tag::large_tuple: return {.kind = tuple, .children = in_.word()};
    case Tag::map: return {.kind = map, .children = uint64_t{in_.word()} * 2};
    case Tag::export_fun: return {.kind = fun, .children = 3};
    case Tag::binary:
    case Tag::bit_binary: {
      const int64_t size = in_.word();
      const int last_bits = tag == Tag::binary ? 8 : in_.byte();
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
  return encoded.size() > 1 && (Tag{encoded[1]} == Tag::binary || Tag{encoded[1]} == Tag::bit_binary);
}

std::vector<uint8_t> encode_bitstring(Bytes bytes, uint64_t bit_count) {
  const auto odd_bits = static_cast<uint8_t>(bit_count % 8);
  ByteWriter out = start_term(odd_bits == 0 ? Tag::binary : Tag::bit_binary);
  out.big_endian(bytes.size(), 4);
  if (odd_bits != 0) out.byte(odd_bits);
  out.append(bytes);
  return out.release();
}

std::vector<uint8_t> encode_float(uint64_t bits) {
  ByteWriter out = start_term(Tag::new_float);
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
  ByteWriter out = start_term(Tag::large_big);
  out.big_endian(magnitude.size(), 4);
  out.byte(negative);
  out.append(magnitude);
  return out.release();
}

}  // namespace clause::bytecode
