// vm/data/deep_strings.h: nested lists of characters, as the names of files and of environment variables may be.
//
// Threads: no shared state.
#pragma once

#include <optional>
#include <string>

#include "vm/term/term.h"

namespace clause {

enum class AtomsInString : bool { refused, spelled_out };

// Empty unless the term holds only lists and Unicode characters, and atoms if they are spelled out.
std::optional<std::string> deep_string_to_utf8(Term string, AtomsInString atoms);

}  // namespace clause
