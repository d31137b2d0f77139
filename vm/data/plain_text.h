// vm/data/plain_text.h: a short cut past erl_scan and erl_parse for the terms that most .app files hold.
//
// Threads: any, each with its own heap.
#pragma once

#include <string_view>

#include "vm/memory/heap.h"

namespace clause {

// Whether the name is ASCII, and needs no quotes in any release of OTP.
bool is_plain_atom(std::string_view name);

// Reads one term and its full stop. It knows tuples, proper lists, small decimal integers, and atoms and strings of
// printable ASCII without escapes. For anything else, errors and long texts included, it gives none().
Term read_plain_term(Heap& heap, std::string_view text);

}  // namespace clause
