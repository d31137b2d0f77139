// tools/clause/repl/repl.h: `clause repl`. OTP's shell runs on clause-vm, which prints for itself but asks this
// program for its input, so that the VM needs no line editor. stdlib/script/clause_repl.erl is the other side, and
// describes the protocol.
//
// Threads: the main one.
#pragma once

namespace clause::repl {

// Returns the VM's exit status. Throws std::system_error if it cannot be started.
int run_repl();

}  // namespace clause::repl
