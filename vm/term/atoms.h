// vm/term/atoms.h: the table of atoms. An atom lives as long as the VM.
//
// Threads: any. Reading an atom's text takes no lock.
#pragma once

#include <string_view>

#include "vm/term/term.h"

namespace clause {

inline constexpr size_t kMaxAtomCharacters = 255;
inline constexpr size_t kMaxAtoms = size_t{1} << 24;

// The text is valid UTF-8 of at most kMaxAtomCharacters. Gives none() only when the table is full.
Term intern(std::string_view text);
Term find_atom(std::string_view text);  // or none()
size_t atom_count();

struct AtomEntry {
  uint64_t prefix;  // the first eight bytes, big-endian, which settle most comparisons
  const char* text;
  uint32_t size;
  uint32_t hash;  // of the text alone, so the same in every run
};

extern AtomEntry* atom_entries;

inline const AtomEntry& atom_entry(Term atom) {
  assert(atom.is_atom());
  // From the tagged word, which saves the shift and the mask.
  const size_t offset = (atom.bits() - Term::kAtomTag) * (sizeof(AtomEntry) >> Term::kTagBits);
  return *reinterpret_cast<const AtomEntry*>(reinterpret_cast<const char*>(atom_entries) + offset);
}

// Followed by a zero byte.
inline std::string_view atom_text(Term atom) { return {atom_entry(atom).text, atom_entry(atom).size}; }

inline int compare_atoms(Term left, Term right) {
  const uint64_t left_prefix = atom_entry(left).prefix;
  const uint64_t right_prefix = atom_entry(right).prefix;
  if (left_prefix != right_prefix) return left_prefix < right_prefix ? -1 : 1;
  return atom_text(left).compare(atom_text(right));
}

namespace detail {

template <size_t Size>
struct AtomSpelling {
  char text[Size]{};
  constexpr AtomSpelling(const char (&literal)[Size]) {
    for (size_t index = 0; index < Size; ++index) text[index] = literal[index];
  }
};

template <AtomSpelling Spelling>
inline const Term kSpelledAtom = intern({Spelling.text, sizeof(Spelling.text) - 1});

}  // namespace detail

// "ok"_atom is interned before main() and costs one load. It must not be used by another static initialiser.
template <detail::AtomSpelling Spelling>
Term operator""_atom() {
  return detail::kSpelledAtom<Spelling>;
}

}  // namespace clause
