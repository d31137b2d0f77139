// ports/linux/descriptors.cpp: pipes, and waiting for and reading inherited descriptors, on Linux.
//
// Threads: any.
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "ports/system.h"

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

}  // namespace

int open_pipe(Pipe& pipe) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return errno;
  pipe.read_end.reset(ends[0]);
  pipe.write_end.reset(ends[1]);
  return 0;
}

void make_non_blocking(int descriptor) { fcntl(descriptor, F_SETFL, O_NONBLOCK); }

UniqueDescriptor open_readiness_proxy(int descriptor) {
  UniqueDescriptor proxy(epoll_create1(EPOLL_CLOEXEC));
  epoll_event interest{.events = EPOLLIN};
  if (proxy && epoll_ctl(proxy.get(), EPOLL_CTL_ADD, descriptor, &interest) != 0) {
    const int error = errno;
    proxy.reset();
    errno = error;
  }
  return proxy;
}

ssize_t read_without_waiting(int descriptor, std::span<char> buffer, off_t offset) {
  const iovec piece{buffer.data(), buffer.size()};
  const ssize_t count = preadv2(descriptor, &piece, 1, offset, RWF_NOWAIT);
  if (count != 0 || is_end_credible(descriptor, offset)) return count;
  errno = EAGAIN;
  return -1;
}

}  // namespace clause::ports::system
