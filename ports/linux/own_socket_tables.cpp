// ports/linux/own_socket_tables.cpp: the socket options and constants that Linux adds to every system's.
//
// Threads: any.
#include <net/if.h>
#include <net/if_arp.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <netpacket/packet.h>
#include <sys/ioctl.h>

#include "ports/socket/system_sockets.h"

// This one needs the others first.
#include <linux/errqueue.h>

namespace clause::ports::system {
namespace {

using Refusal = SocketOption::Refusal;
using Type = SocketOption::Type;

constexpr SocketOption kInetOptions[] = {
    {"nopush", IPPROTO_TCP, TCP_CORK, Type::flag},
    {"keepidle", IPPROTO_TCP, TCP_KEEPIDLE, Type::number},
    {"user_timeout", IPPROTO_TCP, TCP_USER_TIMEOUT, Type::number},
    {"reuseaddr", SOL_SOCKET, SO_REUSEADDR, Type::flag},
    {"reuseport", SOL_SOCKET, SO_REUSEPORT, Type::flag},
    {"reuseport_lb", SOL_SOCKET, SO_REUSEPORT, Type::flag},
    {"priority", SOL_SOCKET, SO_PRIORITY, Type::number, Refusal::reported},
    {"bind_to_device", SOL_SOCKET, SO_BINDTODEVICE, Type::text, Refusal::reported},
    {"recvtos", IPPROTO_IP, IP_RECVTOS, Type::flag, Refusal::reported},
    {"recvttl", IPPROTO_IP, IP_RECVTTL, Type::flag, Refusal::reported},
    {"pktoptions", IPPROTO_IP, IP_PKTOPTIONS, Type::ancillary},
    {"tclass", IPPROTO_IPV6, IPV6_TCLASS, Type::number, Refusal::reported},
    {"recvtclass", IPPROTO_IPV6, IPV6_RECVTCLASS, Type::flag, Refusal::reported},
};

constexpr SocketOption kInet6Options[] = {
    {"pktoptions", IPPROTO_IPV6, IPV6_2292PKTOPTIONS, Type::ancillary},
};

constexpr SocketConstant kFamilies[] = {{"local", AF_LOCAL}, {"packet", AF_PACKET}};

constexpr SocketConstant kProtocols[] = {{"sctp", IPPROTO_SCTP}, {"mptcp", IPPROTO_MPTCP}};

constexpr SocketConstant kMessageFlags[] = {{"cmsg_cloexec", MSG_CMSG_CLOEXEC},
                                            {"confirm", MSG_CONFIRM},
                                            {"ctrunc", MSG_CTRUNC},
                                            {"dontroute", MSG_DONTROUTE},
                                            {"eor", MSG_EOR},
                                            {"errqueue", MSG_ERRQUEUE},
                                            {"more", MSG_MORE},
                                            {"nosignal", MSG_NOSIGNAL},
                                            {"oob", MSG_OOB},
                                            {"peek", MSG_PEEK},
                                            {"trunc", MSG_TRUNC}};

constexpr SocketConstant kSocketOptions[] = {{"bindtodevice", SO_BINDTODEVICE},
                                             {"busy_poll", SO_BUSY_POLL},
                                             {"domain", SO_DOMAIN},
                                             {"mark", SO_MARK},
                                             {"passcred", SO_PASSCRED},
                                             {"priority", SO_PRIORITY},
                                             {"protocol", SO_PROTOCOL},
                                             {"rcvbufforce", SO_RCVBUFFORCE},
                                             {"reuseport", SO_REUSEPORT},
                                             {"rxq_ovfl", SO_RXQ_OVFL},
                                             {"sndbufforce", SO_SNDBUFFORCE},
                                             {"timestamp", SO_TIMESTAMP},
                                             {"timestampns", SO_TIMESTAMPNS}};

constexpr SocketConstant kIpOptions[] = {{"freebind", IP_FREEBIND},         {"minttl", IP_MINTTL},
                                         {"msfilter", IP_MSFILTER},         {"mtu", IP_MTU},
                                         {"mtu_discover", IP_MTU_DISCOVER}, {"multicast_all", IP_MULTICAST_ALL},
                                         {"nodefrag", IP_NODEFRAG},         {"pktinfo", IP_PKTINFO},
                                         {"pktoptions", IP_PKTOPTIONS},     {"recverr", IP_RECVERR},
                                         {"recvopts", IP_RECVOPTS},         {"recvorigdstaddr", IP_RECVORIGDSTADDR},
                                         {"recvtos", IP_RECVTOS},           {"recvttl", IP_RECVTTL},
                                         {"retopts", IP_RETOPTS},           {"router_alert", IP_ROUTER_ALERT},
                                         {"transparent", IP_TRANSPARENT}};

constexpr SocketConstant kIpv6Options[] = {{"addrform", IPV6_ADDRFORM},
                                           {"authhdr", IPV6_AUTHHDR},
                                           {"dstopts", IPV6_DSTOPTS},
                                           {"hoplimit", IPV6_HOPLIMIT},
                                           {"hopopts", IPV6_HOPOPTS},
                                           {"mtu", IPV6_MTU},
                                           {"mtu_discover", IPV6_MTU_DISCOVER},
                                           {"recverr", IPV6_RECVERR},
                                           {"recvhoplimit", IPV6_RECVHOPLIMIT},
                                           {"recvpktinfo", IPV6_RECVPKTINFO},
                                           {"recvtclass", IPV6_RECVTCLASS},
                                           {"router_alert", IPV6_ROUTER_ALERT},
                                           {"rthdr", IPV6_RTHDR},
                                           {"tclass", IPV6_TCLASS}};

constexpr SocketConstant kTcpOptions[] = {{"congestion", TCP_CONGESTION}, {"cork", TCP_CORK},
                                          {"keepidle", TCP_KEEPIDLE},     {"maxseg", TCP_MAXSEG},
                                          {"syncnt", TCP_SYNCNT},         {"user_timeout", TCP_USER_TIMEOUT}};

constexpr SocketConstant kUdpOptions[] = {{"cork", UDP_CORK}};

constexpr SocketConstant kSocketControls[] = {{"rights", SCM_RIGHTS},
                                              {"credentials", SCM_CREDENTIALS},
                                              {"timestamp", SCM_TIMESTAMP},
                                              {"timestampns", SCM_TIMESTAMPNS}};

constexpr SocketConstant kIpControls[] = {{"tos", IP_TOS},
                                          {"ttl", IP_TTL},
                                          {"pktinfo", IP_PKTINFO},
                                          {"origdstaddr", IP_ORIGDSTADDR},
                                          {"recverr", IP_RECVERR}};

constexpr SocketConstant kIpv6Controls[] = {
    {"hoplimit", IPV6_HOPLIMIT}, {"pktinfo", IPV6_PKTINFO}, {"recverr", IPV6_RECVERR}, {"tclass", IPV6_TCLASS}};

constexpr SocketConstant kPathDiscovery[] = {
    {"dont", IP_PMTUDISC_DONT}, {"want", IP_PMTUDISC_WANT}, {"do", IP_PMTUDISC_DO}, {"probe", IP_PMTUDISC_PROBE}};

constexpr SocketConstant kFilterModes[] = {{"include", MCAST_INCLUDE}, {"exclude", MCAST_EXCLUDE}};

constexpr SocketConstant kErrorOrigins[] = {{"none", SO_EE_ORIGIN_NONE},
                                            {"local", SO_EE_ORIGIN_LOCAL},
                                            {"icmp", SO_EE_ORIGIN_ICMP},
                                            {"icmp6", SO_EE_ORIGIN_ICMP6}};

constexpr SocketConstant kRequests[] = {
    {"gifaddr", SIOCGIFADDR},       {"gifbrdaddr", SIOCGIFBRDADDR}, {"gifconf", SIOCGIFCONF},
    {"gifdstaddr", SIOCGIFDSTADDR}, {"gifflags", SIOCGIFFLAGS},     {"gifhwaddr", SIOCGIFHWADDR},
    {"gifindex", SIOCGIFINDEX},     {"gifmap", SIOCGIFMAP},         {"gifmtu", SIOCGIFMTU},
    {"gifname", SIOCGIFNAME},       {"gifnetmask", SIOCGIFNETMASK}, {"giftxqlen", SIOCGIFTXQLEN},
    {"sifaddr", SIOCSIFADDR},       {"sifbrdaddr", SIOCSIFBRDADDR}, {"sifdstaddr", SIOCSIFDSTADDR},
    {"sifflags", SIOCSIFFLAGS},     {"sifhwaddr", SIOCSIFHWADDR},   {"sifmtu", SIOCSIFMTU},
    {"sifnetmask", SIOCSIFNETMASK}, {"siftxqlen", SIOCSIFTXQLEN}};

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
                                              {"master", IFF_MASTER},
                                              {"slave", IFF_SLAVE},
                                              {"multicast", IFF_MULTICAST},
                                              {"portsel", IFF_PORTSEL},
                                              {"automedia", IFF_AUTOMEDIA},
                                              {"dynamic", IFF_DYNAMIC}};

constexpr SocketConstant kHardwareTypes[] = {
    {"netrom", ARPHRD_NETROM},     {"ether", ARPHRD_ETHER},     {"eether", ARPHRD_EETHER},
    {"ax25", ARPHRD_AX25},         {"pronet", ARPHRD_PRONET},   {"chaos", ARPHRD_CHAOS},
    {"ieee802", ARPHRD_IEEE802},   {"arcnet", ARPHRD_ARCNET},   {"appletlk", ARPHRD_APPLETLK},
    {"dlci", ARPHRD_DLCI},         {"atm", ARPHRD_ATM},         {"metricom", ARPHRD_METRICOM},
    {"ieee1394", ARPHRD_IEEE1394}, {"eui64", ARPHRD_EUI64},     {"infiniband", ARPHRD_INFINIBAND},
    {"tunnel", ARPHRD_TUNNEL},     {"tunnel6", ARPHRD_TUNNEL6}, {"loopback", ARPHRD_LOOPBACK},
    {"localtlk", ARPHRD_LOCALTLK}, {"none", ARPHRD_NONE},       {"void", ARPHRD_VOID}};

constexpr SocketConstant kPacketTypes[] = {{"host", PACKET_HOST},           {"broadcast", PACKET_BROADCAST},
                                           {"multicast", PACKET_MULTICAST}, {"otherhost", PACKET_OTHERHOST},
                                           {"outgoing", PACKET_OUTGOING},   {"loopback", PACKET_LOOPBACK},
                                           {"fastroute", PACKET_FASTROUTE}};

constexpr SocketConstant kLookupErrors[] = {
    {"eaddrfamily", EAI_ADDRFAMILY}, {"enodata", EAI_NODATA}, {"eoverflow", EAI_OVERFLOW}, {"esystem", EAI_SYSTEM}};

constexpr SocketConstants kGroups[] = {{"family", kFamilies},
                                       {"protocol", kProtocols},
                                       {"message_flag", kMessageFlags},
                                       {"socket", kSocketOptions},
                                       {"ip", kIpOptions},
                                       {"ipv6", kIpv6Options},
                                       {"tcp", kTcpOptions},
                                       {"udp", kUdpOptions},
                                       {"socket_control", kSocketControls},
                                       {"ip_control", kIpControls},
                                       {"ipv6_control", kIpv6Controls},
                                       {"path_discovery", kPathDiscovery},
                                       {"filter_mode", kFilterModes},
                                       {"error_origin", kErrorOrigins},
                                       {"request", kRequests},
                                       {"interface_flag", kInterfaceFlags},
                                       {"hardware_type", kHardwareTypes},
                                       {"packet_type", kPacketTypes},
                                       {"lookup_error", kLookupErrors}};

}  // namespace

std::span<const SocketOption> own_socket_options(Family family) {
  return family == Family::ipv6 ? std::span<const SocketOption>(kInet6Options) : kInetOptions;
}

std::span<const SocketConstants> own_socket_constants() { return kGroups; }

}  // namespace clause::ports::system
