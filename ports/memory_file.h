// ports/memory_file.h: gives bytes a path, for what can only read or run a file, without touching a disk.
//
// Threads: any. Each system has its implementation in a folder of its own.
#pragma once

#include <string>

#include "ports/unique_descriptor.h"

namespace clause::ports {

// The path leads to the file while the descriptor is open: in this program, and in others of the same user.
struct MemoryFile {
  UniqueDescriptor descriptor;
  std::string path;
};

// The file cannot be changed. Its name only shows in lists of processes. Returns 0 or an errno.
int make_memory_file(const std::string& name, std::string_view contents, bool executable, MemoryFile& file);

}  // namespace clause::ports
