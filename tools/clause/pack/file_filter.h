// tools/clause/pack/file_filter.h: lists an application's data files, and refuses those that may not be meant to ship.
//
// A file is private if fewer users can read it than can read the output or the application's .app file. That, and a
// link that leads out of the folder, are refused unless the user has named them.
#pragma once

#include "tools/clause/support/files.h"

namespace clause::pack {

class FileFilter {
public:
  // Lets everything through, for OTP's and Elixir's own applications.
  FileFilter() = default;
  // Throws std::runtime_error if one of the paths does not exist.
  FileFilter(const std::vector<std::string>& allowed, const std::vector<std::string>& excluded, fs::perms output);

  // The regular files in a folder and below it, sorted, as paths that start with `folder`; and the empty folders, which
  // end in a slash. Throws std::runtime_error, naming the first that is refused.
  std::vector<fs::path> files_in(const fs::path& folder, const fs::path& app_file) const;
  // The same for one file, which may be a link. False if it is excluded.
  bool admits(const fs::path& file) const;
  // Whether the user has named it, or a folder that it is in, with --allow.
  bool is_allowed(const fs::path& path) const;

private:
  struct Walk;

  void walk(Walk& state, const fs::path& relative) const;
  void check_readers(const fs::path& path, fs::perms expected) const;

  bool allows_all_ = true;
  std::vector<fs::path> allowed_, excluded_;
  fs::perms output_ = fs::perms::none;
};

}  // namespace clause::pack
