// vm/distribution/atom_cache.h: the atoms that one direction of a connection has spelled out, and need not again.
//
// A signal's header lists its atoms, each as a slot of the cache, with the text if the slot is to get a new atom. Both
// ends keep the same slots, so headers must be read in the order in which they were written.
// Threads: one at a time.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vm/term/term.h"

namespace clause::distribution {

class AtomCache {
public:
  // The atoms are those of an AtomReferences.
  void write_header(std::span<const Term> atoms, std::string& output);
  // Takes the header off the bytes. Gives false if it is not valid.
  bool read_header(std::string_view& bytes, std::vector<Term>& atoms);

private:
  std::array<uint32_t, 2048> slots_{};  // an atom's index plus one
};

}  // namespace clause::distribution
