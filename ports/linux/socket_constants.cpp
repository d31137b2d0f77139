// ports/linux/socket_constants.cpp: Linux's numbers for the names that OTP's `socket` and `net` use.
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

constexpr SocketConstant kFamilies[] = {
    {"inet", AF_INET}, {"inet6", AF_INET6}, {"local", AF_LOCAL}, {"unspec", AF_UNSPEC}, {"packet", AF_PACKET}};

constexpr SocketConstant kTypes[] = {{"stream", SOCK_STREAM},
                                     {"dgram", SOCK_DGRAM},
                                     {"raw", SOCK_RAW},
                                     {"rdm", SOCK_RDM},
                                     {"seqpacket", SOCK_SEQPACKET}};

constexpr SocketConstant kProtocols[] = {{"ip", IPPROTO_IP},      {"tcp", IPPROTO_TCP},          {"udp", IPPROTO_UDP},
                                         {"ipv6", IPPROTO_IPV6},  {"icmp", IPPROTO_ICMP},        {"igmp", IPPROTO_IGMP},
                                         {"egp", IPPROTO_EGP},    {"ipv6-icmp", IPPROTO_ICMPV6}, {"sctp", IPPROTO_SCTP},
                                         {"mptcp", IPPROTO_MPTCP}};

constexpr SocketConstant kLevels[] = {{"socket", SOL_SOCKET}};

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

constexpr SocketConstant kSocketOptions[] = {{"acceptconn", SO_ACCEPTCONN},
                                             {"bindtodevice", SO_BINDTODEVICE},
                                             {"broadcast", SO_BROADCAST},
                                             {"busy_poll", SO_BUSY_POLL},
                                             {"debug", SO_DEBUG},
                                             {"domain", SO_DOMAIN},
                                             {"dontroute", SO_DONTROUTE},
                                             {"keepalive", SO_KEEPALIVE},
                                             {"linger", SO_LINGER},
                                             {"mark", SO_MARK},
                                             {"oobinline", SO_OOBINLINE},
                                             {"passcred", SO_PASSCRED},
                                             {"priority", SO_PRIORITY},
                                             {"protocol", SO_PROTOCOL},
                                             {"rcvbuf", SO_RCVBUF},
                                             {"rcvbufforce", SO_RCVBUFFORCE},
                                             {"rcvlowat", SO_RCVLOWAT},
                                             {"reuseaddr", SO_REUSEADDR},
                                             {"reuseport", SO_REUSEPORT},
                                             {"rxq_ovfl", SO_RXQ_OVFL},
                                             {"sndbuf", SO_SNDBUF},
                                             {"sndbufforce", SO_SNDBUFFORCE},
                                             {"sndlowat", SO_SNDLOWAT},
                                             {"timestamp", SO_TIMESTAMP},
                                             {"timestampns", SO_TIMESTAMPNS},
                                             {"type", SO_TYPE}};

constexpr SocketConstant kIpOptions[] = {{"add_membership", IP_ADD_MEMBERSHIP},
                                         {"add_source_membership", IP_ADD_SOURCE_MEMBERSHIP},
                                         {"block_source", IP_BLOCK_SOURCE},
                                         {"drop_membership", IP_DROP_MEMBERSHIP},
                                         {"drop_source_membership", IP_DROP_SOURCE_MEMBERSHIP},
                                         {"freebind", IP_FREEBIND},
                                         {"hdrincl", IP_HDRINCL},
                                         {"minttl", IP_MINTTL},
                                         {"msfilter", IP_MSFILTER},
                                         {"mtu", IP_MTU},
                                         {"mtu_discover", IP_MTU_DISCOVER},
                                         {"multicast_all", IP_MULTICAST_ALL},
                                         {"multicast_if", IP_MULTICAST_IF},
                                         {"multicast_loop", IP_MULTICAST_LOOP},
                                         {"multicast_ttl", IP_MULTICAST_TTL},
                                         {"nodefrag", IP_NODEFRAG},
                                         {"pktinfo", IP_PKTINFO},
                                         {"pktoptions", IP_PKTOPTIONS},
                                         {"recverr", IP_RECVERR},
                                         {"recvopts", IP_RECVOPTS},
                                         {"recvorigdstaddr", IP_RECVORIGDSTADDR},
                                         {"recvtos", IP_RECVTOS},
                                         {"recvttl", IP_RECVTTL},
                                         {"retopts", IP_RETOPTS},
                                         {"router_alert", IP_ROUTER_ALERT},
                                         {"tos", IP_TOS},
                                         {"transparent", IP_TRANSPARENT},
                                         {"ttl", IP_TTL},
                                         {"unblock_source", IP_UNBLOCK_SOURCE}};

constexpr SocketConstant kIpv6Options[] = {{"add_membership", IPV6_ADD_MEMBERSHIP},
                                           {"addrform", IPV6_ADDRFORM},
                                           {"authhdr", IPV6_AUTHHDR},
                                           {"drop_membership", IPV6_DROP_MEMBERSHIP},
                                           {"dstopts", IPV6_DSTOPTS},
                                           {"hoplimit", IPV6_HOPLIMIT},
                                           {"hopopts", IPV6_HOPOPTS},
                                           {"mtu", IPV6_MTU},
                                           {"mtu_discover", IPV6_MTU_DISCOVER},
                                           {"multicast_hops", IPV6_MULTICAST_HOPS},
                                           {"multicast_if", IPV6_MULTICAST_IF},
                                           {"multicast_loop", IPV6_MULTICAST_LOOP},
                                           {"recverr", IPV6_RECVERR},
                                           {"recvhoplimit", IPV6_RECVHOPLIMIT},
                                           {"recvpktinfo", IPV6_RECVPKTINFO},
                                           {"recvtclass", IPV6_RECVTCLASS},
                                           {"router_alert", IPV6_ROUTER_ALERT},
                                           {"rthdr", IPV6_RTHDR},
                                           {"tclass", IPV6_TCLASS},
                                           {"unicast_hops", IPV6_UNICAST_HOPS},
                                           {"v6only", IPV6_V6ONLY}};

constexpr SocketConstant kTcpOptions[] = {
    {"congestion", TCP_CONGESTION}, {"cork", TCP_CORK},           {"keepcnt", TCP_KEEPCNT},
    {"keepidle", TCP_KEEPIDLE},     {"keepintvl", TCP_KEEPINTVL}, {"maxseg", TCP_MAXSEG},
    {"nodelay", TCP_NODELAY},       {"syncnt", TCP_SYNCNT},       {"user_timeout", TCP_USER_TIMEOUT}};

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

constexpr SocketConstant kRequests[] = {{"atmark", SIOCATMARK},         {"nread", FIONREAD},
                                        {"gifaddr", SIOCGIFADDR},       {"gifbrdaddr", SIOCGIFBRDADDR},
                                        {"gifconf", SIOCGIFCONF},       {"gifdstaddr", SIOCGIFDSTADDR},
                                        {"gifflags", SIOCGIFFLAGS},     {"gifhwaddr", SIOCGIFHWADDR},
                                        {"gifindex", SIOCGIFINDEX},     {"gifmap", SIOCGIFMAP},
                                        {"gifmtu", SIOCGIFMTU},         {"gifname", SIOCGIFNAME},
                                        {"gifnetmask", SIOCGIFNETMASK}, {"giftxqlen", SIOCGIFTXQLEN},
                                        {"sifaddr", SIOCSIFADDR},       {"sifbrdaddr", SIOCSIFBRDADDR},
                                        {"sifdstaddr", SIOCSIFDSTADDR}, {"sifflags", SIOCSIFFLAGS},
                                        {"sifhwaddr", SIOCSIFHWADDR},   {"sifmtu", SIOCSIFMTU},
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

constexpr SocketConstant kNameFlags[] = {{"namereqd", NI_NAMEREQD},
                                         {"dgram", NI_DGRAM},
                                         {"nofqdn", NI_NOFQDN},
                                         {"numerichost", NI_NUMERICHOST},
                                         {"numericserv", NI_NUMERICSERV}};

constexpr SocketConstant kLookupErrors[] = {
    {"eaddrfamily", EAI_ADDRFAMILY}, {"eagain", EAI_AGAIN},     {"ebadflags", EAI_BADFLAGS}, {"efail", EAI_FAIL},
    {"efamily", EAI_FAMILY},         {"emem", EAI_MEMORY},      {"enodata", EAI_NODATA},     {"enoname", EAI_NONAME},
    {"eoverflow", EAI_OVERFLOW},     {"eservice", EAI_SERVICE}, {"esocktype", EAI_SOCKTYPE}, {"esystem", EAI_SYSTEM}};

struct Group {
  std::string_view name;
  std::span<const SocketConstant> constants;
};

constexpr Group kGroups[] = {{"family", kFamilies},
                             {"type", kTypes},
                             {"protocol", kProtocols},
                             {"level", kLevels},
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
                             {"name_flag", kNameFlags},
                             {"lookup_error", kLookupErrors}};

}  // namespace

std::span<const SocketConstant> socket_constants(std::string_view group) {
  for (const auto& [name, constants] : kGroups) {
    if (name == group) return constants;
  }
  return {};
}

}  // namespace clause::ports::system
