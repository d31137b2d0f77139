// tools/clause/support/files.h: the subcommands' dealings with the file system. Failures throw std::runtime_error.
//
// Threads: any, except where noted.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "bytecode/bytes.h"

namespace clause {

namespace fs = std::filesystem;

// Removed, with everything in it, at the end of its scope.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }  // absolute

private:
  fs::path path_;
};

// Sorted, and empty if there is no such folder.
std::vector<fs::path> children_of(const fs::path& folder);

bool is_executable(const fs::path& path);
// With links resolved.
std::optional<fs::path> find_on_path(std::string_view program);
fs::path own_executable();
// The clause-vm that was built or installed with this program.
fs::path own_vm();

// Who may read and write the file once it has been replaced: the same users as before, or else as the umask says.
// Only while there is one thread, since the umask cannot be read without setting it.
fs::perms permissions_for(const fs::path& path);

// Readers see the old file or the new one, never a part; a program that has the old one mapped is not disturbed.
// Only while there is one thread.
void replace_file(const fs::path& path, std::initializer_list<bytecode::Bytes> parts, bool executable = false);

}  // namespace clause
