// tools/clause/pack/file_filter.cpp: walks a folder, checking each link before it is followed.
#include "tools/clause/pack/file_filter.h"

#include <algorithm>

namespace clause::pack {

namespace {

bool lies_in(const fs::path& path, const fs::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

bool lies_in_any(const fs::path& path, const std::vector<fs::path>& folders) {
  return std::ranges::any_of(folders, [&](const fs::path& folder) { return lies_in(path, folder); });
}

// With every link resolved but the last.
fs::path real_place(const fs::path& path) {
  fs::path whole = fs::absolute(path).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  return fs::canonical(whole.parent_path()) / whole.filename();
}

// Build tools reach priv through a link, so a path stands for both the link and its target.
std::vector<fs::path> resolved(const std::vector<std::string>& paths, const std::string& option) {
  std::vector<fs::path> places;
  for (const std::string& path : paths) {
    if (!fs::exists(path)) throw std::runtime_error(option + " " + path + ": no such file");
    places.insert(places.end(), {real_place(path), fs::canonical(path)});
  }
  return places;
}

// The owner, the group, or everyone.
int circle_of_readers(fs::perms mode) {
  if ((mode & fs::perms::others_read) != fs::perms::none) return 2;
  return (mode & fs::perms::group_read) != fs::perms::none ? 1 : 0;
}

[[noreturn]] void refuse(const fs::path& path, const std::string& reason) {
  const std::string name = path.lexically_proximate(fs::current_path());
  throw std::runtime_error(name + " " + reason +
                           "; name it with --allow to pack it, or with --exclude to leave it out");
}

}  // namespace

struct FileFilter::Walk {
  fs::path given, top;  // the folder as it was named, and with links resolved
  fs::perms expected;
  std::vector<fs::path> ancestors, files;
};

FileFilter::FileFilter(const std::vector<std::string>& allowed, const std::vector<std::string>& excluded,
                       fs::perms output)
    : allows_all_(false),
      allowed_(resolved(allowed, "--allow")),
      excluded_(resolved(excluded, "--exclude")),
      output_(output) {}

std::vector<fs::path> FileFilter::files_in(const fs::path& folder, const fs::path& app_file) const {
  if (!fs::is_directory(folder)) return {};
  Walk state{.given = folder, .top = fs::canonical(folder), .expected = output_ | fs::status(app_file).permissions()};
  walk(state, {});
  return std::move(state.files);
}

bool FileFilter::admits(const fs::path& file) const {
  const fs::path path = real_place(file);
  if (lies_in_any(path, excluded_)) return false;
  check_readers(path, output_);
  return true;
}

void FileFilter::walk(Walk& state, const fs::path& relative) const {
  const fs::path path = relative.empty() ? state.top : state.top / relative;
  std::error_code dangling;
  const fs::file_status status = fs::status(path, dangling);
  if (lies_in_any(path, excluded_) || (!fs::is_directory(status) && !fs::is_regular_file(status))) return;
  if (!is_allowed(path) && fs::is_symlink(path)) {
    const fs::path target = fs::canonical(path);
    if (lies_in_any(target, excluded_)) return;
    if (!lies_in(target, state.top)) {
      refuse(path, "is a link to " + target.string() + ", outside " + state.given.filename().string());
    }
  }
  if (fs::is_regular_file(status)) {
    check_readers(path, state.expected);
    state.files.push_back(state.given / relative);
    return;
  }
  const fs::path real = fs::canonical(path);
  if (std::ranges::count(state.ancestors, real) != 0) return;
  const std::vector<fs::path> children = children_of(path);
  if (children.empty()) return state.files.push_back(state.given / relative / "");
  check_readers(path, state.expected);
  state.ancestors.push_back(real);
  for (const fs::path& child : children) walk(state, relative / child.filename());
  state.ancestors.pop_back();
}

void FileFilter::check_readers(const fs::path& path, fs::perms expected) const {
  if (is_allowed(path)) return;
  const int circle = circle_of_readers(fs::status(path).permissions());
  if (circle >= circle_of_readers(expected)) return;
  refuse(path, circle == 0 ? "is private to its owner" : "is private to its group");
}

bool FileFilter::is_allowed(const fs::path& path) const { return allows_all_ || lies_in_any(path, allowed_); }

}  // namespace clause::pack
