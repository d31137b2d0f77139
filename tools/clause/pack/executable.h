// tools/clause/pack/executable.h: the part of clause-vm that a standalone executable needs.
#pragma once

#include <vector>

#include "bytecode/bytes.h"

namespace clause::pack {

// Keeps what the kernel loads, and drops the symbols and debugging information after it. Throws FormatError.
std::vector<uint8_t> loadable_part(bytecode::Bytes executable);

}  // namespace clause::pack
