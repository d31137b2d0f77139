// bytecode/literal_text.h: constants in roughly Erlang's syntax. Any thread.
#pragma once

#include <string>

#include "bytecode/bytes.h"

namespace clause::bytecode {

std::string quoted_text(std::string_view text, char quote);
std::string atom_text(std::string_view name);
// From the external term format. A long literal is cut short. Throws FormatError.
std::string literal_text(Bytes encoded);

}  // namespace clause::bytecode
