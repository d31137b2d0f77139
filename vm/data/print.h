// vm/data/print.h: terms as text, for erlang:display/1 and for the VM's own messages.
//
// Threads: any that may read the term.
#pragma once

#include <string>

#include "vm/term/term.h"

namespace clause {

// On one line, in UTF-8, with no newline. Pids, ports, references and funs look as pid_to_list/1 and its kin give them.
std::string format_term(Term term);

}  // namespace clause
