// vm/code/library.h: the archives that modules come from.
//
// Threads: any, after set_program(), which comes before the first process.
#pragma once

#include <string>
#include <vector>

#include "bytecode/archive.h"

namespace clause {

// The folder under which the packed files are seen. It is on no disk.
inline constexpr std::string_view kPackedRoot = "/$clause";

struct Program {
  const bytecode::Archive* archive = nullptr;
  std::string path;                    // as the user gave it
  std::vector<std::string> arguments;  // what followed it
  // A script's own module and properties, which win over those of `archive`: that is then all of OTP.
  const bytecode::Archive* script = nullptr;

  // The archive to ask about a module.
  const bytecode::Archive& home_of(std::string_view module) const;
  std::string_view property(std::string_view name) const;
};

void set_program(Program program);
const Program& program();

// The modules of stdlib/, which win over the program's.
const bytecode::Archive& own_library();

// Ends the VM, with one line on standard error, when a part of the program that is first read now proves unsound.
[[noreturn]] void halt_on_damage(const bytecode::FormatError& error);

}  // namespace clause
