// bytecode/foreign_file.h: says what a file is, when it is not what was asked for. Any thread.
#pragma once

#include "bytecode/bytes.h"

namespace clause::bytecode {

// Throws FormatError. `wanted` is ".beam" or ".cbc".
[[noreturn]] void refuse_foreign_file(Bytes bytes, std::string_view wanted);
// The same, for a file that is of the right kind but has been through a tool that took it for text.
[[noreturn]] void refuse_converted_file(std::string_view kind);

}  // namespace clause::bytecode
