// vm/data/hash.h: hashes of terms. Terms that are the same (=:=) hash alike, and no hash depends on an address or an
// atom's index, so a program behaves alike in every run.
//
// Threads: any that may read the term.
#pragma once

#include "vm/term/atoms.h"

namespace clause {

// Spreads each bit of a word over the whole result. No two words give the same result.
constexpr uint64_t mix_bits(uint64_t word) {
  constexpr uint64_t kMultiplier = 0xd6e8feb86659fd93;
  word = (word ^ word >> 32) * kMultiplier;
  word = (word ^ word >> 32) * kMultiplier;
  return word ^ word >> 32;
}

// An immediate's word; for an atom, with the hash of its text in place of its index.
inline uint64_t stable_word(Term immediate) {
  if (!immediate.is_atom()) return immediate.bits();
  return uint64_t{atom_entry(immediate).hash} << Term::kTagBits | Term::kAtomTag;
}

inline uint64_t hash_immediate(Term term) { return mix_bits(stable_word(term)); }

uint64_t hash_term_slow(Term term);

// For maps and tables. All 64 bits are equally good. The values may change from one version of the VM to the next.
inline uint64_t hash_term(Term term) { return term.is_immediate() ? hash_immediate(term) : hash_term_slow(term); }

// The 32 bits behind erlang:phash2, which are the same in every Erlang runtime.
uint32_t portable_hash(Term term);

// The 32 bits behind the older erlang:phash.
uint32_t legacy_hash(Term term);

}  // namespace clause
