// tools/clause/pack/library_beams.h: decides how much of the libraries' .beam files a program needs.
//
// Running code needs none. Elixir's compiler reads what each module exports from its .beam file, and tools such as
// xref and ex_doc read all of it.
#pragma once

#include "tools/clause/pack/linker.h"
#include "tools/clause/pack/reach.h"

namespace clause::pack {

enum class Beams : uint8_t { none, interfaces, whole };

Beams beams_needed(const Calls& calls, const Program& program, const Linker& linker);

// Cuts a package's .beam files and documentation down to what is needed. An interface has no code.
void reduce_beams(Package& package, Beams needed, Storage& storage);

}  // namespace clause::pack
