// vm/files/packed_tree.h: the program's own files, which appear read-only under one root that is on no disk.
//
// Beside the archive's files, the tree holds the .beam of each module whose original was kept.
// Threads: any.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ports/file_system.h"
#include "vm/code/library.h"

namespace clause {

// The path relative to the root and without "." or "..", if it lies within the tree.
std::optional<std::string> packed_path(std::string_view path);

// These take such a path, and return 0 or an errno. The contents live as long as the VM.
int read_packed_file(const std::string& path, std::string_view& contents);
int read_packed_info(const std::string& path, ports::FileInfo& info);
int list_packed_folder(const std::string& path, std::vector<std::string>& names);

}  // namespace clause
