// vm/process/names.h: the registered names of processes and ports.
//
// Threads: any; no lock is taken. The holder of a name claims and releases it under its own lock, together with its
// own record of the name.
#pragma once

#include <vector>

#include "vm/term/term.h"

namespace clause {

Term find_name(Term name);                // the pid or port, or none()
bool claim_name(Term name, Term holder);  // false if it is taken
void release_name(Term name);
std::vector<Term> registered_names();

}  // namespace clause
