// vm/data/iolists.h: reading iodata and chardata.
//
// Iodata is a binary, or a list of bytes and iodata whose tail may be a binary. None of these functions yields; the
// caller charges for the size.
// Threads: any, each with its own heap.
#pragma once

#include <optional>
#include <string>

#include "vm/memory/heap.h"

namespace clause {

// The number of bytes, or nothing if the term is not iodata.
std::optional<size_t> iodata_size(Term iodata);

// Gives false, having appended nothing, if the term is not iodata.
bool append_iodata(std::string& out, Term iodata);

// Gives none() if the term is not iodata. A binary is returned as it is.
Term iodata_to_binary(Heap& heap, Term iodata);

// Appends a UTF-8 binary, or a deep list of code points and such binaries, as UTF-8. Gives false, perhaps having
// appended a part, for anything else.
bool append_chardata(std::string& out, Term chardata);

}  // namespace clause
