// tools/clause/pack/own_escript.h: gives a program that calls escript:extract/2 an escript to extract.
#pragma once

#include "tools/clause/pack/program.h"

namespace clause::pack {

// That is the one that it came in; or else one like the build tools make, of its own applications.
void add_own_escript(Program& program, Storage& storage);

}  // namespace clause::pack
