// tools/clause/pack/executable.h: joins a VM and a packed program into one executable.
#pragma once

#include <vector>

#include "bytecode/bytes.h"

namespace clause::pack {

// The VM is an ELF, PE or Mach-O file. The name is for macOS, which has it in the signature. Throws FormatError.
std::vector<uint8_t> standalone_executable(bytecode::Bytes vm, bytecode::Bytes archive, std::string_view name);

}  // namespace clause::pack
