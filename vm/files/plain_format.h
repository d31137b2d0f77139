// vm/files/plain_format.h: a short cut past io_lib:format/2 for the formats that most lines of output use.
//
// Threads: any.
#pragma once

#include <string>

#include "vm/term/term.h"

namespace clause {

// Appends, as UTF-8, what io_lib:format/2 would give. It knows ~n, ~~, ~s and ~ts of text, and ~b, ~B, ~w and ~p of
// small integers, all without field widths. For anything else, errors and long texts included, it gives false, having
// perhaps appended a part.
bool format_plainly(std::string& out, Term format, Term arguments);

}  // namespace clause
