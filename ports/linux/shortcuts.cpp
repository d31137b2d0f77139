// ports/linux/shortcuts.cpp: reads, writes and opens that fail where they would have to wait.
//
// Threads: any.
#include "ports/shortcuts.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "ports/posix/calls.h"

namespace clause::ports::system {
namespace {

// Linux 5.9 and 5.10 can give zero for a part of a file that is merely not cached.
bool is_end_credible(int descriptor, off_t offset) {
  struct statx file{};
  if (statx(descriptor, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_SIZE, &file) != 0) return false;
  if (!S_ISREG(file.stx_mode)) return !S_ISBLK(file.stx_mode);
  if (offset < 0) offset = lseek(descriptor, 0, SEEK_CUR);
  return offset >= static_cast<off_t>(file.stx_size);
}

int open_without_lookup(const std::string& path, int flags, UniqueDescriptor& descriptor) {
  const open_how how{.flags = static_cast<uint64_t>(flags | O_CLOEXEC), .resolve = RESOLVE_CACHED};
  const auto number = static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how));
  if (number < 0) return errno == ENOENT ? ENOENT : kWouldBlock;
  descriptor.reset(number);
  return 0;
}

}  // namespace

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

int64_t read_without_waiting(int descriptor, std::span<char> buffer, int64_t offset) {
  const iovec piece{buffer.data(), buffer.size()};
  const ssize_t count = preadv2(descriptor, &piece, 1, offset, RWF_NOWAIT);
  if (count != 0 || is_end_credible(descriptor, offset)) return count;
  errno = EAGAIN;
  return -1;
}

int64_t write_without_waiting(int descriptor, std::string_view bytes) {
  const iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  return pwritev2(descriptor, &piece, 1, kAtPosition, RWF_NOWAIT);
}

UniqueDescriptor open_readiness_proxy(int descriptor) {
  UniqueDescriptor proxy(epoll_create1(EPOLL_CLOEXEC));
  epoll_event interest{.events = EPOLLIN};
  if (proxy && epoll_ctl(proxy.get(), EPOLL_CTL_ADD, descriptor, &interest) != 0) proxy.reset();
  return proxy;
}

int read_cached_status(const std::string& path, Links links, FileInfo& info) {
  UniqueDescriptor place;
  if (const int error = open_without_lookup(path, O_PATH | (links == Links::keep ? O_NOFOLLOW : 0), place)) {
    return error;
  }
  struct stat status{};
  if (!is_on_local_disk(place.get()) || fstat(place.get(), &status) != 0) return kWouldBlock;
  info = posix::file_info_from(status);
  return 0;
}

int open_cached(const std::string& path, UniqueDescriptor& descriptor) {
  // Merely opening a FIFO or a device has effects, so the type comes first.
  FileInfo info;
  if (const int error = read_cached_status(path, Links::follow, info)) return error;
  if (info.type != FileType::regular) return kWouldBlock;
  // O_NONBLOCK is for a lease on the file, and means nothing to later reads of a regular one.
  return open_without_lookup(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, descriptor);
}

}  // namespace clause::ports::system
