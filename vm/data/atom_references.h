// vm/data/atom_references.h: the atoms that one signal to another node names by their place in its header.
//
// Threads: the one that encodes the signal.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "vm/term/atoms.h"

namespace clause {

// No two of its atoms have the same low byte in their indexes, so each can have its own slot in a connection's cache.
class AtomReferences {
public:
  static constexpr size_t kMost = UINT8_MAX;

  AtomReferences() {}  // not defaulted, so that the atoms stay uninitialised

  // Gives the atom's place, or nothing if it has to be spelled out.
  std::optional<uint8_t> add(Term atom) {
    uint8_t& number = numbers_[atom.atom_index() % numbers_.size()];
    if (number == 0) {
      if (count_ == kMost || atom_text(atom).size() > UINT8_MAX) return std::nullopt;
      atoms_[count_] = atom;
      number = ++count_;
    }
    return atoms_[number - 1].same_word(atom) ? std::optional<uint8_t>(number - 1) : std::nullopt;
  }

  std::span<const Term> atoms() const { return {atoms_, count_}; }

private:
  std::array<uint8_t, 256> numbers_{};  // a place plus one
  uint8_t count_ = 0;
  Term atoms_[kMost];
};

}  // namespace clause
