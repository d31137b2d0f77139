// vm/code/library.h: the two archives that modules come from.
//
// Threads: any, after set_program(), which comes before the first process.
#pragma once

#include <string>
#include <vector>

#include "bytecode/archive.h"

namespace clause {

struct Program {
  const bytecode::Archive* archive = nullptr;
  std::string path;                    // as the user gave it
  std::vector<std::string> arguments;  // what followed it
};

void set_program(Program program);
const Program& program();

// The modules of stdlib/, which win over the program's.
const bytecode::Archive& own_library();

}  // namespace clause
