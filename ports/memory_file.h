// ports/memory_file.h: gives bytes a path, for what can only read or run a file.
//
// On Linux they touch no disk. Elsewhere they lie in a private temporary folder until the program ends.
// Threads: any.
#pragma once

#include <string>

#include "ports/unique_descriptor.h"

namespace clause::ports {

// The path leads to the file while this exists: in this program, and in others of the same user.
struct MemoryFile {
  UniqueDescriptor descriptor;
  std::string path;
};

// The file must not be changed. Its name shows in lists of processes. Returns 0 or an errno.
int make_memory_file(const std::string& name, std::string_view contents, bool executable, MemoryFile& file);

// For the end of the program.
void remove_memory_files();

}  // namespace clause::ports
