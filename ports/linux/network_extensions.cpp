// ports/linux/network_extensions.cpp: opening sockets on Linux, in any network namespace.
//
// Threads: any.
#include <fcntl.h>
#include <sched.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdlib>

#include "ports/socket/system_sockets.h"

namespace clause::ports::system {

int in_network_namespace(const std::string& path, const std::function<int()>& action) {
  if (path.empty()) return action();
  const UniqueDescriptor own(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
  if (!own) return errno;
  const UniqueDescriptor other(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  // Entering its own namespace first shows that the thread will be allowed back.
  if (!other || setns(own.get(), CLONE_NEWNET) != 0 || setns(other.get(), CLONE_NEWNET) != 0) return errno;
  const int result = action();
  if (setns(own.get(), CLONE_NEWNET) != 0) std::abort();  // Every later socket would be on the wrong network.
  return result;
}

UniqueDescriptor open_socket(int domain, int type, int protocol, const std::string& name_space) {
  UniqueDescriptor descriptor;
  errno = in_network_namespace(name_space, [&] {
    descriptor = UniqueDescriptor(socket(domain, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol));
    return descriptor ? 0 : errno;
  });
  return descriptor;
}

UniqueDescriptor accept_connection(int listener) {
  return UniqueDescriptor(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

}  // namespace clause::ports::system
