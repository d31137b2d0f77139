// bytecode/shared_library.h: what a shared library was built for, and which others it needs.
//
// Threads: any.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bytecode/bytes.h"

namespace clause::bytecode {

struct SharedLibrary {
  std::string system;  // "Linux", "Windows" or "macOS"
  std::string processor;
  std::vector<std::string> needed;  // known only for Linux, as is the next
  // Where it looks for those, relative to its own folder: "" or, say, "/../lib".
  std::vector<std::string> folders_beside;
};

// Gives nothing for a file of another kind, or a damaged one.
std::optional<SharedLibrary> read_shared_library(Bytes file);

std::string own_processor();

}  // namespace clause::bytecode
