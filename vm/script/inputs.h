// vm/script/inputs.h: what a compiled script depends on besides its own text, kept as properties of its archive.
//
// The compiler's VM notes the state of every path that it looks at, found or not, just before it does. A file that
// changes meanwhile thus makes the result stale, and a header that appears earlier on the search path does too.
// Threads: record_inputs() comes before the first process; the others are for any thread.
#pragma once

#include <map>
#include <string>

#include "bytecode/archive.h"

namespace clause {

// A property that is set if the same script and inputs might compile to something else.
inline constexpr std::string_view kUncacheable = "uncacheable";

// `source` holds the script's text, and is no input.
void record_inputs(const std::string& source);
// As properties.
std::map<std::string, std::string> recorded_inputs();
// Reads every property, so it throws bytecode::FormatError if one is damaged.
bool has_current_inputs(const bytecode::Archive& compiled);

// A text that changes whenever the environment gives another code path.
std::string code_path_settings();

// Long enough that no two texts share one, and fit for a file's name.
std::string digest_of(std::string_view text);

}  // namespace clause
