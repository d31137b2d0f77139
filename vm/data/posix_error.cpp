// vm/data/posix_error.cpp: the name of an error, as an atom.
#include "vm/data/posix_error.h"

#include "ports/error_names.h"
#include "vm/term/atoms.h"

namespace clause {

Term posix_error(int error) { return intern(ports::error_name(error)); }

}  // namespace clause
