// vm/term/atom_limit.h: how many atoms a program may make. Any thread.
#pragma once

#include "vm/term/atoms.h"

namespace clause {

// Room beyond the limit, so that a program that has reached it can still load modules and be told of errors.
inline constexpr size_t kSpareAtoms = size_t{1} << 16;

// kMaxAtoms, unless the address space is limited.
size_t atom_limit();
// For erl's flag +t, before the first process.
void lower_atom_limit(size_t limit);
size_t atom_bytes();  // that the atoms take, with their index

// For text that comes from the program. Gives none() in place of a new atom once the limit is reached.
Term intern_within_limit(std::string_view text);

}  // namespace clause
