// ports/portable/name_lookups.cpp: the lookups that every system makes by the same calls.
//
// Threads: the blocking pool.
#include <socket_api.h>

#include <array>
#include <memory>

#include "ports/socket/resolver.h"

namespace clause::ports {

int find_endpoints(const char* host, const char* service, std::vector<Endpoint>& endpoints) {
  prepare_lookups();
  const addrinfo hints{};
  addrinfo* first = nullptr;
  if (const int failure = getaddrinfo(host, service, &hints, &first)) return failure;
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  for (const addrinfo* item = first; item != nullptr; item = item->ai_next) {
    endpoints.push_back(
        {item->ai_socktype, item->ai_protocol, NativeAddress::of(item->ai_addr, item->ai_addrlen).bytes()});
  }
  return 0;
}

int find_names(const std::string& address, int flags, std::string& host, std::string& service) {
  prepare_lookups();
  const NativeAddress native = NativeAddress::from_bytes(address);
  std::array<char, NI_MAXHOST> host_name{};
  std::array<char, NI_MAXSERV> service_name{};
  const int failure = getnameinfo(native.get(), static_cast<socklen_t>(native.size), host_name.data(), host_name.size(),
                                  service_name.data(), service_name.size(), flags);
  host = host_name.data();
  service = service_name.data();
  return failure;
}

std::string own_host_name() {
  berkeley::start();
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace clause::ports
