// tools/clause/pack/compiler.h: compiles Erlang source with OTP's compiler.
#pragma once

#include "tools/clause/pack/program.h"

namespace clause::pack {

// Gives a script the -module and -export that escript lets it leave out, without moving any line.
Source complete_script(const fs::path& path, std::string_view text);

// An .erl file, which is a script if it has a main function and no -module.
Source module_source(const fs::path& path, std::string_view text);

// Returns a .beam file for each source. The compiler's messages go to standard error; if it fails, this throws.
std::vector<Bytes> compile(const std::vector<Source>& sources, const Otp& otp, Storage& storage);

}  // namespace clause::pack
