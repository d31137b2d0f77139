// vm/data/posix_error.h: an errno as the atom by which Erlang knows it.
//
// Threads: any.
#pragma once

#include "vm/term/term.h"

namespace clause {

// enoent for ENOENT, and so on; `unknown` for a number that has no name.
Term posix_error(int error);

}  // namespace clause
