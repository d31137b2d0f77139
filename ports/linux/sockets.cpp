// ports/linux/sockets.cpp: sockets, their options and the network interfaces on Linux.
//
// Threads: any.
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netpacket/packet.h>
#include <nss.h>

#include <algorithm>
#include <cerrno>
#include <memory>
#include <mutex>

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
    {"add_membership", IPPROTO_IP, IP_ADD_MEMBERSHIP, Type::membership},
    {"drop_membership", IPPROTO_IP, IP_DROP_MEMBERSHIP, Type::membership},
    {"tclass", IPPROTO_IPV6, IPV6_TCLASS, Type::number, Refusal::reported},
    {"recvtclass", IPPROTO_IPV6, IPV6_RECVTCLASS, Type::flag, Refusal::reported},
    {"ipv6_v6only", IPPROTO_IPV6, IPV6_V6ONLY, Type::flag, Refusal::reported},
};

std::vector<std::string_view> flag_names(unsigned flags) {
  constexpr std::pair<unsigned, std::string_view> kNames[] = {{IFF_UP, "up"},
                                                              {IFF_BROADCAST, "broadcast"},
                                                              {IFF_LOOPBACK, "loopback"},
                                                              {IFF_POINTOPOINT, "pointtopoint"},
                                                              {IFF_RUNNING, "running"},
                                                              {IFF_MULTICAST, "multicast"}};
  std::vector<std::string_view> names;
  for (const auto& [bit, name] : kNames) {
    if ((flags & bit) != 0) names.push_back(name);
  }
  return names;
}

SocketAddress address_or_nothing(const sockaddr* address) {
  return address != nullptr ? from_native(address) : SocketAddress{};
}

InterfaceAddress describe(const ifaddrs& item) {
  InterfaceAddress entry{item.ifa_name, flag_names(item.ifa_flags), address_or_nothing(item.ifa_addr),
                         address_or_nothing(item.ifa_netmask)};
  if ((item.ifa_flags & IFF_BROADCAST) != 0) entry.broadcast = address_or_nothing(item.ifa_broadaddr);
  if ((item.ifa_flags & IFF_POINTOPOINT) != 0) entry.destination = address_or_nothing(item.ifa_dstaddr);
  if (item.ifa_addr != nullptr && item.ifa_addr->sa_family == AF_PACKET) {
    const auto* const link = reinterpret_cast<const sockaddr_ll*>(item.ifa_addr);
    entry.hardware_address.assign(link->sll_addr,
                                  link->sll_addr + std::min<size_t>(link->sll_halen, sizeof link->sll_addr));
  }
  return entry;
}

}  // namespace

UniqueDescriptor open_socket(Family family, int type) {
  return UniqueDescriptor(socket(native_family(family), type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

UniqueDescriptor accept_connection(int listener) {
  return UniqueDescriptor(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

const SocketOption* find_socket_option(std::string_view name) {
  for (const SocketOption& option : kOptions) {
    if (option.name == name) return &option;
  }
  return nullptr;
}

void prepare_name_lookups() {
  static std::once_flag once;
  std::call_once(once, [] {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("services", "files");
  });
}

int list_interfaces(std::vector<InterfaceAddress>& entries) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return errno;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  for (const ifaddrs* item = first; item != nullptr; item = item->ifa_next) entries.push_back(describe(*item));
  return 0;
}

}  // namespace clause::ports::system
