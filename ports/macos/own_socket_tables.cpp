// ports/macos/own_socket_tables.cpp: the socket options and constants that macOS adds to every system's.
//
// Threads: any.
#include <socket_api.h>

#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"

namespace clause::ports::system {
namespace {

using Refusal = SocketOption::Refusal;
using Type = SocketOption::Type;

constexpr SocketOption kInetOptions[] = {
    {"nopush", IPPROTO_TCP, TCP_NOPUSH, Type::flag},
    {"keepidle", IPPROTO_TCP, TCP_KEEPALIVE, Type::number},
    {"reuseaddr", SOL_SOCKET, SO_REUSEADDR, Type::flag},
    {"reuseport", SOL_SOCKET, SO_REUSEPORT, Type::flag},
    {"recvtos", IPPROTO_IP, IP_RECVTOS, Type::flag, Refusal::reported},
    {"recvttl", IPPROTO_IP, IP_RECVTTL, Type::flag, Refusal::reported},
    {"tclass", IPPROTO_IPV6, IPV6_TCLASS, Type::number, Refusal::reported},
    {"recvtclass", IPPROTO_IPV6, IPV6_RECVTCLASS, Type::flag, Refusal::reported},
    {"user_timeout", IPPROTO_TCP, kNoSuchOption, Type::number},
    {"reuseport_lb", SOL_SOCKET, kNoSuchOption, Type::flag},
    {"priority", SOL_SOCKET, kNoSuchOption, Type::number},
    {"bind_to_device", SOL_SOCKET, kNoSuchOption, Type::text, Refusal::reported},
    {"pktoptions", IPPROTO_IP, kNoSuchOption, Type::ancillary},
};

constexpr SocketOption kInet6Options[] = {
    {"pktoptions", IPPROTO_IPV6, kNoSuchOption, Type::ancillary},
};

constexpr SocketConstant kFamilies[] = {{"local", AF_LOCAL}};

constexpr SocketConstant kMessageFlags[] = {{"ctrunc", MSG_CTRUNC}, {"dontroute", MSG_DONTROUTE}, {"eor", MSG_EOR},
                                            {"oob", MSG_OOB},       {"peek", MSG_PEEK},           {"trunc", MSG_TRUNC}};

constexpr SocketConstant kSocketOptions[] = {{"reuseport", SO_REUSEPORT}, {"timestamp", SO_TIMESTAMP}};

constexpr SocketConstant kIpOptions[] = {{"pktinfo", IP_PKTINFO}, {"recvtos", IP_RECVTOS}, {"recvttl", IP_RECVTTL}};

constexpr SocketConstant kIpv6Options[] = {{"recvtclass", IPV6_RECVTCLASS}, {"tclass", IPV6_TCLASS}};

constexpr SocketConstant kTcpOptions[] = {{"keepidle", TCP_KEEPALIVE}, {"maxseg", TCP_MAXSEG}, {"nopush", TCP_NOPUSH}};

constexpr SocketConstant kSocketControls[] = {{"rights", SCM_RIGHTS}};

constexpr SocketConstant kIpControls[] = {{"pktinfo", IP_PKTINFO}};

constexpr SocketConstant kIpv6Controls[] = {{"tclass", IPV6_TCLASS}};

constexpr SocketConstant kInterfaceFlags[] = {{"up", IFF_UP},
                                              {"broadcast", IFF_BROADCAST},
                                              {"debug", IFF_DEBUG},
                                              {"loopback", IFF_LOOPBACK},
                                              {"pointopoint", IFF_POINTOPOINT},
                                              {"notrailers", IFF_NOTRAILERS},
                                              {"running", IFF_RUNNING},
                                              {"noarp", IFF_NOARP},
                                              {"promisc", IFF_PROMISC},
                                              {"allmulti", IFF_ALLMULTI},
                                              {"multicast", IFF_MULTICAST}};

constexpr SocketConstant kLookupErrors[] = {
    {"eaddrfamily", EAI_ADDRFAMILY}, {"enodata", EAI_NODATA}, {"eoverflow", EAI_OVERFLOW}, {"esystem", EAI_SYSTEM}};

constexpr SocketConstants kGroups[] = {{"family", kFamilies},
                                       {"message_flag", kMessageFlags},
                                       {"socket", kSocketOptions},
                                       {"ip", kIpOptions},
                                       {"ipv6", kIpv6Options},
                                       {"tcp", kTcpOptions},
                                       {"socket_control", kSocketControls},
                                       {"ip_control", kIpControls},
                                       {"ipv6_control", kIpv6Controls},
                                       {"interface_flag", kInterfaceFlags},
                                       {"lookup_error", kLookupErrors}};

}  // namespace

std::span<const SocketOption> own_socket_options(Family family) {
  return family == Family::ipv6 ? std::span<const SocketOption>(kInet6Options) : kInetOptions;
}

std::span<const SocketConstants> own_socket_constants() { return kGroups; }

}  // namespace clause::ports::system
