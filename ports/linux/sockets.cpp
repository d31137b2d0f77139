// ports/linux/sockets.cpp: opening sockets, and the options of inet:setopts/2, on Linux.
//
// Threads: any.
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>

#include <cerrno>
#include <cstdlib>

#include "ports/socket/system_sockets.h"

namespace clause::ports::system {
namespace {

using Refusal = SocketOption::Refusal;
using Type = SocketOption::Type;

constexpr SocketOption kOptions[] = {
    {"nodelay", IPPROTO_TCP, TCP_NODELAY, Type::flag},
    {"nopush", IPPROTO_TCP, TCP_CORK, Type::flag},
    {"keepcnt", IPPROTO_TCP, TCP_KEEPCNT, Type::number},
    {"keepidle", IPPROTO_TCP, TCP_KEEPIDLE, Type::number},
    {"keepintvl", IPPROTO_TCP, TCP_KEEPINTVL, Type::number},
    {"user_timeout", IPPROTO_TCP, TCP_USER_TIMEOUT, Type::number},
    {"reuseaddr", SOL_SOCKET, SO_REUSEADDR, Type::flag},
    {"reuseport", SOL_SOCKET, SO_REUSEPORT, Type::flag},
    {"reuseport_lb", SOL_SOCKET, SO_REUSEPORT, Type::flag},
    {"keepalive", SOL_SOCKET, SO_KEEPALIVE, Type::flag},
    {"dontroute", SOL_SOCKET, SO_DONTROUTE, Type::flag},
    {"broadcast", SOL_SOCKET, SO_BROADCAST, Type::flag},
    {"sndbuf", SOL_SOCKET, SO_SNDBUF, Type::number},
    {"recbuf", SOL_SOCKET, SO_RCVBUF, Type::number},
    {"priority", SOL_SOCKET, SO_PRIORITY, Type::number, Refusal::reported},
    {"linger", SOL_SOCKET, SO_LINGER, Type::linger},
    {"bind_to_device", SOL_SOCKET, SO_BINDTODEVICE, Type::text, Refusal::reported},
    {"tos", IPPROTO_IP, IP_TOS, Type::number, Refusal::reported},
    {"ttl", IPPROTO_IP, IP_TTL, Type::number, Refusal::reported},
    {"recvtos", IPPROTO_IP, IP_RECVTOS, Type::flag, Refusal::reported},
    {"recvttl", IPPROTO_IP, IP_RECVTTL, Type::flag, Refusal::reported},
    {"multicast_ttl", IPPROTO_IP, IP_MULTICAST_TTL, Type::number},
    {"multicast_loop", IPPROTO_IP, IP_MULTICAST_LOOP, Type::flag},
    {"multicast_if", IPPROTO_IP, IP_MULTICAST_IF, Type::interface_address},
    {"pktoptions", IPPROTO_IP, IP_PKTOPTIONS, Type::ancillary},
    {"add_membership", IPPROTO_IP, IP_ADD_MEMBERSHIP, Type::ipv4_membership},
    {"drop_membership", IPPROTO_IP, IP_DROP_MEMBERSHIP, Type::ipv4_membership},
    {"tclass", IPPROTO_IPV6, IPV6_TCLASS, Type::number, Refusal::reported},
    {"recvtclass", IPPROTO_IPV6, IPV6_RECVTCLASS, Type::flag, Refusal::reported},
    {"ipv6_v6only", IPPROTO_IPV6, IPV6_V6ONLY, Type::flag, Refusal::reported},
};

constexpr SocketOption kIpv6Options[] = {
    {"multicast_ttl", IPPROTO_IPV6, IPV6_MULTICAST_HOPS, Type::number},
    {"multicast_loop", IPPROTO_IPV6, IPV6_MULTICAST_LOOP, Type::flag},
    {"multicast_if", IPPROTO_IPV6, IPV6_MULTICAST_IF, Type::number},
    {"pktoptions", IPPROTO_IPV6, IPV6_2292PKTOPTIONS, Type::ancillary},
    {"add_membership", IPPROTO_IPV6, IPV6_ADD_MEMBERSHIP, Type::ipv6_membership},
    {"drop_membership", IPPROTO_IPV6, IPV6_DROP_MEMBERSHIP, Type::ipv6_membership},
};

const SocketOption* find_in(std::span<const SocketOption> options, std::string_view name) {
  for (const SocketOption& option : options) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

}  // namespace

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

const SocketOption* find_socket_option(std::string_view name, Family family) {
  const SocketOption* const own = family == Family::ipv6 ? find_in(kIpv6Options, name) : nullptr;
  return own != nullptr ? own : find_in(kOptions, name);
}

}  // namespace clause::ports::system
