// ports/linux/resolver.cpp: lookups of hosts, services and interfaces, through the GNU C library.
//
// Threads: the blocking pool.
#include "ports/socket/resolver.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <netpacket/packet.h>
#include <nss.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <mutex>

namespace clause::ports {
namespace {

// Makes lookups use only what a static program has built in.
void prepare_lookups() {
  static std::once_flag once;
  std::call_once(once, [] {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("services", "files");
  });
}

// An entry of one of the C library's databases, with the buffer that it points into.
template <class Entry>
class Lookup {
public:
  template <class Query>
  explicit Lookup(Query query) {
    constexpr size_t kFirstSize = 2048;
    prepare_lookups();
    buffer_.resize(kFirstSize);
    while (query(&entry_, buffer_.data(), buffer_.size(), &found_) == ERANGE) buffer_.resize(2 * buffer_.size());
  }

  const Entry* found() const { return found_; }

private:
  std::vector<char> buffer_;
  Entry entry_{};
  Entry* found_ = nullptr;
};

Host host_in(const Lookup<hostent>& lookup, Family family) {
  const hostent* const entry = lookup.found();
  if (entry == nullptr) return {};
  Host host{entry->h_name};
  for (char** alias = entry->h_aliases; *alias != nullptr; ++alias) host.aliases.emplace_back(*alias);
  for (char** item = entry->h_addr_list; *item != nullptr; ++item) {
    SocketAddress address{family, std::string(*item, static_cast<size_t>(entry->h_length))};
    const auto same = [&](const SocketAddress& other) { return other.bytes == address.bytes; };
    if (std::ranges::none_of(host.addresses, same)) host.addresses.push_back(std::move(address));
  }
  return host;
}

std::optional<Service> service_in(const Lookup<servent>& lookup) {
  const servent* const entry = lookup.found();
  if (entry == nullptr) return std::nullopt;
  return Service{entry->s_name, ntohs(static_cast<uint16_t>(entry->s_port))};
}

const char* null_if_empty(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

size_t size_of(const sockaddr& address) {
  switch (address.sa_family) {
    case AF_INET6: return sizeof(sockaddr_in6);
    case AF_PACKET: return sizeof(sockaddr_ll);
    default: return sizeof address;
  }
}

std::string bytes_of(const sockaddr* address) {
  return address != nullptr ? std::string(reinterpret_cast<const char*>(address), size_of(*address)) : std::string();
}

}  // namespace

Host find_host(const std::string& name, Family family) {
  int error = 0;
  const auto query = [&](auto... space) {
    return gethostbyname2_r(name.c_str(), native_family(family), space..., &error);
  };
  return host_in(Lookup<hostent>(query), family);
}

Host find_host(const SocketAddress& address) {
  int error = 0;
  const auto size = static_cast<socklen_t>(address.bytes.size());
  const auto query = [&](auto... space) {
    return gethostbyaddr_r(address.bytes.data(), size, native_family(address.family), space..., &error);
  };
  return host_in(Lookup<hostent>(query), address.family);
}

std::optional<Service> find_service(const std::string& name, const std::string& protocol) {
  const auto query = [&](auto... space) { return getservbyname_r(name.c_str(), null_if_empty(protocol), space...); };
  return service_in(Lookup<servent>(query));
}

std::optional<Service> find_service(uint16_t port, const std::string& protocol) {
  const auto query = [&](auto... space) { return getservbyport_r(htons(port), null_if_empty(protocol), space...); };
  return service_in(Lookup<servent>(query));
}

int find_endpoints(const char* host, const char* service, std::vector<Endpoint>& endpoints) {
  prepare_lookups();
  const addrinfo hints{};
  addrinfo* first = nullptr;
  if (const int failure = getaddrinfo(host, service, &hints, &first)) return failure;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  for (const addrinfo* item = first; item != nullptr; item = item->ai_next) {
    endpoints.push_back({item->ai_socktype, item->ai_protocol, bytes_of(item->ai_addr)});
  }
  return 0;
}

int find_names(const std::string& address, int flags, std::string& host, std::string& service) {
  prepare_lookups();
  NativeAddress native = NativeAddress::from_bytes(address);
  std::array<char, NI_MAXHOST> host_name{};
  std::array<char, NI_MAXSERV> service_name{};
  const int failure = getnameinfo(native.get(), native.size, host_name.data(), host_name.size(), service_name.data(),
                                  service_name.size(), flags);
  host = host_name.data();
  service = service_name.data();
  return failure;
}

int list_interfaces(std::vector<InterfaceAddress>& entries) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return errno;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  for (const ifaddrs* item = first; item != nullptr; item = item->ifa_next) {
    entries.push_back({item->ifa_name, item->ifa_flags, bytes_of(item->ifa_addr), bytes_of(item->ifa_netmask),
                       bytes_of(item->ifa_broadaddr)});
  }
  return 0;
}

}  // namespace clause::ports
