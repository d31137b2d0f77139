// bytecode/escript.h: splits a script into its header and its body. Any thread.
#pragma once

#include <string_view>

namespace clause::bytecode {

// After the #! line come up to two comment lines, one of which may hold flags; then an archive, a module or source.
struct Escript {
  enum class Kind { source, beam, archive };

  // The #! line is optional, and a byte order mark is skipped.
  explicit Escript(std::string_view contents);

  Kind kind = Kind::source;
  bool has_shebang = false;
  std::string_view flags;  // what follows %%!
  std::string_view body;   // of source, everything after the #! line
};

}  // namespace clause::bytecode
