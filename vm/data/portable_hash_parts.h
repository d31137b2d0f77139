// vm/data/portable_hash_parts.h: how both erlang:phash2 and erlang:phash see atoms, bitstrings and floats.
//
// Threads: any that may read the term.
#pragma once

#include <array>
#include <vector>

#include "vm/data/bitstrings.h"
#include "vm/term/atoms.h"

namespace clause {

// Weinberger's hash, over Latin-1 where the text has such characters and over UTF-8 elsewhere.
inline uint32_t hash_atom_text(std::string_view text) {
  uint32_t hash = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<uint8_t>(text[at]);
    if ((byte & 0xfe) == 0xc2) byte = static_cast<uint8_t>(byte << 6 | (text[++at] & 0x3f));
    hash = (hash << 4) + byte;
    const uint32_t top = hash & 0xf0000000;
    hash ^= top ^ top >> 24;
  }
  return hash;
}

// Each thread remembers the hashes of the atoms that it has met lately.
[[gnu::always_inline]] inline uint32_t atom_hash(Term atom) {
  struct Known {
    uint32_t index_plus_one, hash;
  };
  thread_local constinit std::array<Known, 256> recent{};
  Known& known = recent[atom.atom_index() % recent.size()];
  if (known.index_plus_one != atom.atom_index() + 1) known = {atom.atom_index() + 1, hash_atom_text(atom_text(atom))};
  return known.hash;
}

// A bitstring as whole bytes, and the value of the bits that are left over.
class SplitBits {
public:
  explicit SplitBits(const BitView& bits) : bytes(bits.data + bits.start / 8, bits.size / 8), odd_size(bits.size % 8) {
    if (bits.start % 8 != 0) {
      copy_.resize(bytes_for(bits.size) + sizeof(uint64_t));
      copy_bits(copy_.data(), 0, bits);
      bytes = {copy_.data(), bytes.size()};
    }
    if (odd_size != 0) odd_value = bytes.data()[bytes.size()] >> (8 - odd_size);
  }

  std::span<const uint8_t> bytes;
  uint32_t odd_size;
  uint32_t odd_value = 0;

private:
  std::vector<uint8_t> copy_;
};

// Both zeros hash alike.
inline uint64_t float_bits(Term term) { return term.as_float() == 0 ? 0 : std::bit_cast<uint64_t>(term.as_float()); }

}  // namespace clause
