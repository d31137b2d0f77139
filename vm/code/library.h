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

// On Windows, filename:absname/1 puts a drive before a packed path, and nativename/1 turns its slashes round. This
// undoes both, and leaves any other path alone.
void respell_packed_path(std::string& path);

struct Program {
  const bytecode::Archive* archive = nullptr;
  std::string path;                    // as the user gave it
  std::vector<std::string> arguments;  // what followed it
  // A script's own modules, files and properties, which win over those of `archive`: that is then all of OTP.
  const bytecode::Archive* script = nullptr;

  // Of the file at `path` when the program started, or zero if there was none. set_program() fills these in.
  uint64_t device = 0, inode = 0;
  int64_t modified = 0;

  // In order of precedence.
  std::vector<const bytecode::Archive*> archives() const;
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
