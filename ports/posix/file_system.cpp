// ports/posix/file_system.cpp: operations on files by name, on POSIX systems.
//
// Threads: any.
#include "ports/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <memory>
#include <string_view>

#include "ports/posix/calls.h"
#include "ports/posix/extensions.h"
#include "ports/shortcuts.h"

namespace clause::ports {
namespace {

using posix::error_of;

int replace_error(int error, int from, int to) { return error == from ? to : error; }

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::directory;
  if (S_ISLNK(mode)) return FileType::symlink;
  return S_ISCHR(mode) || S_ISBLK(mode) ? FileType::device : FileType::other;
}

}  // namespace

const bool kHasDrives = false;

FileInfo posix::file_info_from(const struct stat& status) {
  const FileTimes times = times_of(status);
  return {.size = static_cast<uint64_t>(status.st_size),
          .type = type_of(status.st_mode),
          .readable = (status.st_mode & S_IRUSR) != 0,
          .writable = (status.st_mode & S_IWUSR) != 0,
          .accessed = status.st_atime,
          .modified = status.st_mtime,
          .changed = status.st_ctime,
          .mode = status.st_mode,
          .links = status.st_nlink,
          .device = static_cast<uint64_t>(status.st_dev),
          .special_device = static_cast<uint64_t>(status.st_rdev),
          .inode = status.st_ino,
          .user = status.st_uid,
          .group = status.st_gid,
          .exactly_modified = times.modified,
          .exactly_changed = times.changed};
}

int read_status(const std::string& path, Links links, FileInfo& info) {
  struct stat status{};
  const int flags = links == Links::keep ? AT_SYMLINK_NOFOLLOW : 0;
  if (const int error = error_of([&] { return fstatat(AT_FDCWD, path.c_str(), &status, flags); })) return error;
  info = posix::file_info_from(status);
  return 0;
}

int read_file_info(const std::string& path, Links links, Patience patience, FileInfo& info) {
  if (const int error = (patience == Patience::none ? system::read_cached_status : read_status)(path, links, info)) {
    return error;
  }
  // Access to a link is that to its target, which may be anywhere.
  if (patience == Patience::none && info.type == FileType::symlink) return kWouldBlock;
  info.readable = error_of([&] { return access(path.c_str(), R_OK); }) == 0;
  info.writable = error_of([&] { return access(path.c_str(), W_OK); }) == 0;
  return 0;
}

bool may_execute(const std::string& path) { return access(path.c_str(), X_OK) == 0; }

bool is_private_directory(const std::string& path) {
  FileInfo info;
  return read_status(path, Links::keep, info) == 0 && info.type == FileType::directory && info.user == geteuid() &&
         (info.mode & (S_IRWXG | S_IRWXO)) == 0;
}

int make_private_directory(const std::string& path) {
  return error_of([&] { return mkdir(path.c_str(), S_IRWXU); });
}

int change_file_info(const std::string& path, const FileChanges& changes) {
  const char* name = path.c_str();
  if (changes.user || changes.group) {
    const auto same = static_cast<uint32_t>(-1);
    const int error = error_of([&] { return chown(name, changes.user.value_or(same), changes.group.value_or(same)); });
    if (error != 0) return error;
  }
  if (changes.mode) {
    if (const int error = error_of([&] { return chmod(name, *changes.mode & ALLPERMS); })) return error;
  }
  const std::array<timespec, 2> times{{{changes.accessed, 0}, {changes.modified, 0}}};
  return error_of([&] { return utimensat(AT_FDCWD, name, times.data(), 0); });
}

int list_directory(const std::string& path, std::vector<std::string>& names) {
  std::unique_ptr<DIR, int (*)(DIR*)> directory(nullptr, closedir);
  const auto open_it = [&] {
    directory.reset(opendir(path.c_str()));
    return directory != nullptr ? 0 : -1;
  };
  if (const int error = error_of(open_it)) return error;
  const dirent* entry = nullptr;
  const auto read_next = [&] {
    errno = 0;
    entry = readdir(directory.get());
    return entry != nullptr || errno == 0 ? 0 : -1;
  };
  for (;;) {
    if (const int error = error_of(read_next); error != 0 || entry == nullptr) return error;
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
}

int read_link(const std::string& path, std::string& target) {
  target.resize(PATH_MAX);
  const ssize_t size = blocking_call([&] { return readlink(path.c_str(), target.data(), target.size()); });
  if (size < 0) return errno;
  target.resize(static_cast<size_t>(size));
  return 0;
}

int working_directory(std::string& path) {
  std::array<char, PATH_MAX> buffer;
  if (getcwd(buffer.data(), buffer.size()) == nullptr) return errno;
  path = buffer.data();
  return 0;
}

int set_working_directory(const std::string& path) {
  return error_of([&] { return chdir(path.c_str()); });
}

int delete_file(const std::string& path) {
  return replace_error(error_of([&] { return unlink(path.c_str()); }), EISDIR, EPERM);
}

int make_directory(const std::string& path) {
  return error_of([&] { return mkdir(path.c_str(), ACCESSPERMS); });
}

int delete_directory(const std::string& path) {
  const int error = replace_error(error_of([&] { return rmdir(path.c_str()); }), ENOTEMPTY, EEXIST);
  if (error != EEXIST) return error;
  // OTP calls an attempt on the working directory invalid.
  struct stat named{};
  struct stat current{};
  const bool known = stat(path.c_str(), &named) == 0 && stat(".", &current) == 0;
  return known && named.st_dev == current.st_dev && named.st_ino == current.st_ino ? EINVAL : EEXIST;
}

int rename_file(const std::string& path, const std::string& new_path) {
  const int error = error_of([&] { return rename(path.c_str(), new_path.c_str()); });
  return error != 0 && path == "/" ? EINVAL : replace_error(error, ENOTEMPTY, EEXIST);
}

int make_link(const std::string& path, const std::string& new_path) {
  return error_of([&] { return link(path.c_str(), new_path.c_str()); });
}

int make_symlink(const std::string& target, const std::string& new_path) {
  return error_of([&] { return symlink(target.c_str(), new_path.c_str()); });
}

}  // namespace clause::ports
