// ports/windows/own_socket_tables.cpp: the socket options and constants that Windows adds to every system's.
//
// Windows always lets an address be used again once its connections have closed, which is what reuseaddr asks for
// elsewhere. Its SO_REUSEADDR lets a second listener share the port, and so stands for reuseport.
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
    {"keepidle", IPPROTO_TCP, TCP_KEEPIDLE, Type::number},
    {"reuseport", SOL_SOCKET, SO_REUSEADDR, Type::flag},
    {"exclusiveaddruse", SOL_SOCKET, SO_EXCLUSIVEADDRUSE, Type::flag},
    {"reuseaddr", SOL_SOCKET, kNoSuchOption, Type::flag},
    {"nopush", IPPROTO_TCP, kNoSuchOption, Type::flag},
    {"recvtos", IPPROTO_IP, kNoSuchOption, Type::flag, Refusal::reported},
    {"recvttl", IPPROTO_IP, kNoSuchOption, Type::flag, Refusal::reported},
    {"tclass", IPPROTO_IPV6, kNoSuchOption, Type::number, Refusal::reported},
    {"recvtclass", IPPROTO_IPV6, kNoSuchOption, Type::flag, Refusal::reported},
    {"user_timeout", IPPROTO_TCP, kNoSuchOption, Type::number},
    {"reuseport_lb", SOL_SOCKET, kNoSuchOption, Type::flag},
    {"priority", SOL_SOCKET, kNoSuchOption, Type::number},
    {"bind_to_device", SOL_SOCKET, kNoSuchOption, Type::text, Refusal::reported},
    {"pktoptions", IPPROTO_IP, kNoSuchOption, Type::ancillary},
};

constexpr SocketOption kInet6Options[] = {
    {"pktoptions", IPPROTO_IPV6, kNoSuchOption, Type::ancillary},
};

constexpr SocketConstant kFamilies[] = {{"local", AF_UNIX}};

constexpr SocketConstant kMessageFlags[] = {
    {"dontroute", MSG_DONTROUTE}, {"oob", MSG_OOB}, {"peek", MSG_PEEK}, {"trunc", berkeley::kTruncated}};

constexpr SocketConstant kSocketOptions[] = {{"exclusiveaddruse", SO_EXCLUSIVEADDRUSE}};

constexpr SocketConstant kTcpOptions[] = {{"keepidle", TCP_KEEPIDLE}};

constexpr SocketConstant kInterfaceFlags[] = {{"up", IFF_UP},
                                              {"broadcast", IFF_BROADCAST},
                                              {"loopback", IFF_LOOPBACK},
                                              {"pointopoint", IFF_POINTTOPOINT},
                                              {"running", berkeley::kRunningFlag},
                                              {"multicast", IFF_MULTICAST}};

constexpr SocketConstants kGroups[] = {{"family", kFamilies},
                                       {"message_flag", kMessageFlags},
                                       {"socket", kSocketOptions},
                                       {"tcp", kTcpOptions},
                                       {"interface_flag", kInterfaceFlags}};

}  // namespace

std::span<const SocketOption> own_socket_options(Family family) {
  return family == Family::ipv6 ? std::span<const SocketOption>(kInet6Options) : kInetOptions;
}

std::span<const SocketConstants> own_socket_constants() { return kGroups; }

}  // namespace clause::ports::system
