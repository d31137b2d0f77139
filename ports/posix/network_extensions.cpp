// ports/posix/network_extensions.cpp: opening sockets in plain POSIX, which has no namespaces.
//
// Threads: any.
#include <fcntl.h>
#include <netinet/in.h>

#include <cerrno>

#include "ports/descriptors.h"
#include "ports/posix/extensions.h"
#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

UniqueDescriptor prepared(int descriptor) {
  if (descriptor < 0) return {};
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  system::set_blocking(descriptor, false);
  return UniqueDescriptor(descriptor);
}

}  // namespace

int system::in_network_namespace(const std::string& path, const std::function<int()>& action) {
  return path.empty() ? action() : ENOTSUP;
}

UniqueDescriptor system::open_socket(int domain, int type, int protocol, const std::string& name_space) {
  if (name_space.empty()) return prepared(socket(domain, type, protocol));
  errno = ENOTSUP;
  return {};
}

UniqueDescriptor system::accept_connection(int listener) { return prepared(accept(listener, nullptr, nullptr)); }

}  // namespace clause::ports
