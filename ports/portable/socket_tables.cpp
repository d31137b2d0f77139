// ports/portable/socket_tables.cpp: the socket options and constants that every system has, and finding any by name.
//
// Threads: any.
#include <socket_api.h>

#include <algorithm>
#include <map>
#include <vector>

#include "ports/socket/system_sockets.h"

namespace clause::ports::system {
namespace {

using Refusal = SocketOption::Refusal;
using Type = SocketOption::Type;

constexpr SocketOption kInetOptions[] = {
    {"nodelay", IPPROTO_TCP, TCP_NODELAY, Type::flag},
    {"keepcnt", IPPROTO_TCP, TCP_KEEPCNT, Type::number},
    {"keepintvl", IPPROTO_TCP, TCP_KEEPINTVL, Type::number},
    {"keepalive", SOL_SOCKET, SO_KEEPALIVE, Type::flag},
    {"dontroute", SOL_SOCKET, SO_DONTROUTE, Type::flag},
    {"broadcast", SOL_SOCKET, SO_BROADCAST, Type::flag},
    {"sndbuf", SOL_SOCKET, SO_SNDBUF, Type::number},
    {"recbuf", SOL_SOCKET, SO_RCVBUF, Type::number},
    {"linger", SOL_SOCKET, SO_LINGER, Type::linger},
    {"tos", IPPROTO_IP, IP_TOS, Type::number, Refusal::reported},
    {"ttl", IPPROTO_IP, IP_TTL, Type::number, Refusal::reported},
    {"multicast_ttl", IPPROTO_IP, IP_MULTICAST_TTL, Type::number},
    {"multicast_loop", IPPROTO_IP, IP_MULTICAST_LOOP, Type::flag},
    {"multicast_if", IPPROTO_IP, IP_MULTICAST_IF, Type::interface_address},
    {"add_membership", IPPROTO_IP, IP_ADD_MEMBERSHIP, Type::ipv4_membership},
    {"drop_membership", IPPROTO_IP, IP_DROP_MEMBERSHIP, Type::ipv4_membership},
    {"ipv6_v6only", IPPROTO_IPV6, IPV6_V6ONLY, Type::flag, Refusal::reported},
};

constexpr SocketOption kInet6Options[] = {
    {"multicast_ttl", IPPROTO_IPV6, IPV6_MULTICAST_HOPS, Type::number},
    {"multicast_loop", IPPROTO_IPV6, IPV6_MULTICAST_LOOP, Type::flag},
    {"multicast_if", IPPROTO_IPV6, IPV6_MULTICAST_IF, Type::number},
    {"add_membership", IPPROTO_IPV6, IPV6_JOIN_GROUP, Type::ipv6_membership},
    {"drop_membership", IPPROTO_IPV6, IPV6_LEAVE_GROUP, Type::ipv6_membership},
};

constexpr SocketConstant kFamilies[] = {{"inet", AF_INET}, {"inet6", AF_INET6}, {"unspec", AF_UNSPEC}};

constexpr SocketConstant kTypes[] = {{"stream", SOCK_STREAM},
                                     {"dgram", SOCK_DGRAM},
                                     {"raw", SOCK_RAW},
                                     {"rdm", SOCK_RDM},
                                     {"seqpacket", SOCK_SEQPACKET}};

constexpr SocketConstant kProtocols[] = {{"ip", IPPROTO_IP},     {"tcp", IPPROTO_TCP},         {"udp", IPPROTO_UDP},
                                         {"ipv6", IPPROTO_IPV6}, {"icmp", IPPROTO_ICMP},       {"igmp", IPPROTO_IGMP},
                                         {"egp", IPPROTO_EGP},   {"ipv6-icmp", IPPROTO_ICMPV6}};

constexpr SocketConstant kLevels[] = {{"socket", SOL_SOCKET}};

constexpr SocketConstant kSocketOptions[] = {{"acceptconn", SO_ACCEPTCONN},
                                             {"broadcast", SO_BROADCAST},
                                             {"debug", SO_DEBUG},
                                             {"dontroute", SO_DONTROUTE},
                                             {"keepalive", SO_KEEPALIVE},
                                             {"linger", SO_LINGER},
                                             {"oobinline", SO_OOBINLINE},
                                             {"rcvbuf", SO_RCVBUF},
                                             {"rcvlowat", SO_RCVLOWAT},
                                             {"reuseaddr", SO_REUSEADDR},
                                             {"sndbuf", SO_SNDBUF},
                                             {"sndlowat", SO_SNDLOWAT},
                                             {"type", SO_TYPE}};

constexpr SocketConstant kIpOptions[] = {{"add_membership", IP_ADD_MEMBERSHIP},
                                         {"add_source_membership", IP_ADD_SOURCE_MEMBERSHIP},
                                         {"block_source", IP_BLOCK_SOURCE},
                                         {"drop_membership", IP_DROP_MEMBERSHIP},
                                         {"drop_source_membership", IP_DROP_SOURCE_MEMBERSHIP},
                                         {"hdrincl", IP_HDRINCL},
                                         {"multicast_if", IP_MULTICAST_IF},
                                         {"multicast_loop", IP_MULTICAST_LOOP},
                                         {"multicast_ttl", IP_MULTICAST_TTL},
                                         {"tos", IP_TOS},
                                         {"ttl", IP_TTL},
                                         {"unblock_source", IP_UNBLOCK_SOURCE}};

constexpr SocketConstant kIpv6Options[] = {{"add_membership", IPV6_JOIN_GROUP},
                                           {"drop_membership", IPV6_LEAVE_GROUP},
                                           {"multicast_hops", IPV6_MULTICAST_HOPS},
                                           {"multicast_if", IPV6_MULTICAST_IF},
                                           {"multicast_loop", IPV6_MULTICAST_LOOP},
                                           {"unicast_hops", IPV6_UNICAST_HOPS},
                                           {"v6only", IPV6_V6ONLY}};

constexpr SocketConstant kTcpOptions[] = {
    {"keepcnt", TCP_KEEPCNT}, {"keepintvl", TCP_KEEPINTVL}, {"nodelay", TCP_NODELAY}};

constexpr SocketConstant kRequests[] = {{"atmark", SIOCATMARK}, {"nread", FIONREAD}};

constexpr SocketConstant kNameFlags[] = {{"namereqd", NI_NAMEREQD},
                                         {"dgram", NI_DGRAM},
                                         {"nofqdn", NI_NOFQDN},
                                         {"numerichost", NI_NUMERICHOST},
                                         {"numericserv", NI_NUMERICSERV}};

constexpr SocketConstant kLookupErrors[] = {
    {"eagain", EAI_AGAIN}, {"ebadflags", EAI_BADFLAGS}, {"efail", EAI_FAIL},       {"efamily", EAI_FAMILY},
    {"emem", EAI_MEMORY},  {"enoname", EAI_NONAME},     {"eservice", EAI_SERVICE}, {"esocktype", EAI_SOCKTYPE}};

constexpr SocketConstants kGroups[] = {
    {"family", kFamilies},      {"type", kTypes},          {"protocol", kProtocols},       {"level", kLevels},
    {"socket", kSocketOptions}, {"ip", kIpOptions},        {"ipv6", kIpv6Options},         {"tcp", kTcpOptions},
    {"request", kRequests},     {"name_flag", kNameFlags}, {"lookup_error", kLookupErrors}};

const SocketOption* find_in(std::initializer_list<std::span<const SocketOption>> tables, std::string_view name) {
  for (const std::span<const SocketOption> options : tables) {
    if (const auto found = std::ranges::find(options, name, &SocketOption::name); found != options.end())
      return &*found;
  }
  return nullptr;
}

}  // namespace

const SocketOption* find_socket_option(std::string_view name, Family family) {
  const SocketOption* const own =
      family == Family::ipv6 ? find_in({kInet6Options, own_socket_options(family)}, name) : nullptr;
  return own != nullptr ? own : find_in({kInetOptions, own_socket_options(Family::ipv4)}, name);
}

std::span<const SocketConstant> socket_constants(std::string_view group) {
  static const auto* const kAll = [] {
    auto* const all = new std::map<std::string_view, std::vector<SocketConstant>>;
    for (const auto groups : {std::span<const SocketConstants>(kGroups), own_socket_constants()}) {
      for (const auto& [name, constants] : groups) std::ranges::copy(constants, std::back_inserter((*all)[name]));
    }
    return all;
  }();
  const auto found = kAll->find(group);
  return found != kAll->end() ? found->second : std::span<const SocketConstant>();
}

}  // namespace clause::ports::system
