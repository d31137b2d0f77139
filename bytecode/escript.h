// bytecode/escript.h: splits a script into its header and its body. Any thread.
#pragma once

#include <string>
#include <string_view>

namespace clause::bytecode {

// After the first line, usually #!, come up to two comment lines; then an archive, a module or source.
struct Escript {
  enum class Kind { source, beam, archive };

  // The first line is left out unless it could start Erlang code. A byte order mark is skipped.
  explicit Escript(std::string_view contents);

  Kind kind = Kind::source;
  bool skips_first_line = false;
  std::string_view flags;  // what follows %%! in one of the first three lines
  std::string_view body;   // of source, everything but a skipped first line
};

// False for what is plainly no source code: a picture, say, or text in UTF-16.
bool is_source_text(std::string_view contents);

// A string that spans lines must not depend on the editor that saved it.
std::string without_carriage_returns(std::string_view source);

}  // namespace clause::bytecode
