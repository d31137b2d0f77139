// tools/clause/inspect.h: `clause inspect`, which lists and disassembles packed files. Runs on the main thread.
#pragma once

#include <string>
#include <vector>

namespace clause::inspect {

struct Options {
  std::string file;                  // a .cbc, a standalone executable or a .beam
  std::vector<std::string> targets;  // MODULE, MODULE:FUNCTION or MODULE:FUNCTION/ARITY
  bool list_modules = false;
  bool list_files = false;
  bool verify = false;
};

// Throws std::runtime_error with a message for the user.
void inspect(const Options& options);

}  // namespace clause::inspect
