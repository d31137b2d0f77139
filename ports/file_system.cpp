// ports/file_system.cpp: operations on files by name.
//
// Threads: any.
#include "ports/file_system.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include <array>
#include <climits>
#include <cstdio>
#include <string_view>

#include "ports/blocking_pool.h"

namespace clause::ports {
namespace {

template <class SystemCall>
int error_of(SystemCall call) {
  return blocking_call(call) == -1 ? errno : 0;
}

int replace_error(int error, int from, int to) { return error == from ? to : error; }

int open_without_lookup(const std::string& path, int flags, UniqueDescriptor& descriptor) {
  const open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_CACHED};
  const auto number = static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how));
  if (number < 0) return errno == ENOENT ? ENOENT : kWouldBlock;
  descriptor.reset(number);
  return 0;
}

// Asking a network or user-space file system anything may block, even what kind it is. The mount's type is not at hand,
// so this goes by the device: only a file system on a block device has a major number, and only it is asked.
bool is_on_local_disk(int descriptor) {
  struct statx cached{};
  if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, 0, &cached) != 0) return false;
  if (cached.stx_dev_major == 0) return false;
  struct statfs system{};
  if (fstatfs(descriptor, &system) != 0) return false;
  return system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC || system.f_type == F2FS_SUPER_MAGIC;
}

int cached_status(const std::string& path, Links links, struct stat& status) {
  UniqueDescriptor place;
  if (const int error = open_without_lookup(path, O_PATH | (links == Links::keep ? O_NOFOLLOW : 0), place)) {
    return error;
  }
  return is_on_local_disk(place.get()) && fstat(place.get(), &status) == 0 ? 0 : kWouldBlock;
}

FileType type_of(mode_t mode) {
  if (S_ISREG(mode)) return FileType::regular;
  if (S_ISDIR(mode)) return FileType::directory;
  if (S_ISLNK(mode)) return FileType::symlink;
  return S_ISCHR(mode) || S_ISBLK(mode) ? FileType::device : FileType::other;
}

}  // namespace

FileInfo file_info_from(const struct stat& status) {
  return {.size = static_cast<uint64_t>(status.st_size),
          .type = type_of(status.st_mode),
          .readable = (status.st_mode & S_IRUSR) != 0,
          .writable = (status.st_mode & S_IWUSR) != 0,
          .accessed = status.st_atime,
          .modified = status.st_mtime,
          .changed = status.st_ctime,
          .mode = status.st_mode,
          .links = status.st_nlink,
          .device = status.st_dev,
          .special_device = status.st_rdev,
          .inode = status.st_ino,
          .user = status.st_uid,
          .group = status.st_gid};
}

int read_file_info(const std::string& path, Links links, Patience patience, FileInfo& info) {
  struct stat status{};
  const int flags = links == Links::keep ? AT_SYMLINK_NOFOLLOW : 0;
  const int error = patience == Patience::none
                        ? cached_status(path, links, status)
                        : error_of([&] { return fstatat(AT_FDCWD, path.c_str(), &status, flags); });
  if (error != 0) return error;
  // Access to a link is that to its target, which may be anywhere.
  if (patience == Patience::none && S_ISLNK(status.st_mode)) return kWouldBlock;
  info = file_info_from(status);
  info.readable = error_of([&] { return access(path.c_str(), R_OK); }) == 0;
  info.writable = error_of([&] { return access(path.c_str(), W_OK); }) == 0;
  return 0;
}

int open_cached(const std::string& path, UniqueDescriptor& descriptor) {
  // Merely opening a FIFO or a device has effects, so the type comes first.
  struct stat status{};
  if (const int error = cached_status(path, Links::follow, status)) return error;
  if (!S_ISREG(status.st_mode)) return kWouldBlock;
  // O_NONBLOCK is for a lease on the file, and means nothing to later reads of a regular one.
  return open_without_lookup(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, descriptor);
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
  const UniqueDescriptor directory(blocking_call([&] { return open(path.c_str(), O_DIRECTORY | O_CLOEXEC); }));
  if (!directory) return errno;
  alignas(dirent64) std::array<char, size_t{32} * 1024> entries;
  for (;;) {
    const ssize_t size = blocking_call([&] { return getdents64(directory.get(), entries.data(), entries.size()); });
    if (size <= 0) return size == 0 ? 0 : errno;
    for (const char* next = entries.data(); next < entries.data() + size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(next);
      const std::string_view name = entry->d_name;
      if (name != "." && name != "..") names.emplace_back(name);
      next += entry->d_reclen;
    }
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
