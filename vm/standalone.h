// vm/standalone.h: notices that this executable carries its own program. Main thread only.
#pragma once

#include <string>
#include <vector>

namespace clause {

// In a standalone executable, returns what clause-vm would be given to run the program: the flags in CLAUSE_FLAGS, the
// executable's path, then the arguments. In plain clause-vm, returns the arguments.
std::vector<std::string> with_attached_program(std::vector<std::string> arguments);

}  // namespace clause
