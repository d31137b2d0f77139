// ports/linux/descriptors.cpp: pipes, and waiting for and reading inherited descriptors, on Linux.
//
// Threads: any.
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/uio.h>

#include <array>
#include <cerrno>

#include "ports/system.h"

namespace clause::ports::system {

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

ssize_t read_without_waiting(int descriptor, std::span<char> buffer) {
  const iovec piece{buffer.data(), buffer.size()};
  constexpr off_t kCurrentPosition = -1;
  return preadv2(descriptor, &piece, 1, kCurrentPosition, RWF_NOWAIT);
}

}  // namespace clause::ports::system
