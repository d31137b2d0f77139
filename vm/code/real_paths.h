// vm/code/real_paths.h: lets other programs, and the system's loader, reach files of the packed tree.
//
// A file is copied at its first such use, as ports/memory_file.h says, and the copy stays.
// Threads: any.
#pragma once

#include <optional>
#include <string>

namespace clause {

// For a packed file, such as /$clause/lib/os_mon-2.12/priv/bin/memsup, a path that the system understands.
// Nothing for any other path, or if the file is damaged or cannot be copied.
std::optional<std::string> real_path_of(std::string path);

// Replaces each such path in a command or an argument.
std::string with_real_paths(std::string text);

}  // namespace clause
