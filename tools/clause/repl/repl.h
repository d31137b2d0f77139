// tools/clause/repl/repl.h: `clause repl`, which is Clause's erl with a project or a packed program loaded.
// stdlib/terminal/clause_repl.erl has what it adds to OTP's shell.
//
// Threads: the main one.
#pragma once

#include <string>
#include <vector>

namespace clause::repl {

// Becomes the VM. Each input is a project or a folder of modules, or the only one is a packed file.
// Throws std::runtime_error.
[[noreturn]] void run_repl(const std::vector<std::string>& inputs);

}  // namespace clause::repl
