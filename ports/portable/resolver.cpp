// ports/portable/resolver.cpp: hosts and services, where the C library has no reentrant calls that give aliases too.
//
// Threads: the blocking pool. A mutex guards the C library's entry for a service.
#include "ports/socket/resolver.h"

#include <socket_api.h>

#include <algorithm>
#include <memory>
#include <mutex>

namespace clause::ports {
namespace {

template <class Query>
std::optional<Service> look_up_service(const std::string& protocol, Query query) {
  static std::mutex mutex;
  prepare_lookups();
  const std::lock_guard lock(mutex);
  const servent* const entry = query(protocol.empty() ? nullptr : protocol.c_str());
  if (entry == nullptr) return std::nullopt;
  return Service{entry->s_name, ntohs(static_cast<uint16_t>(entry->s_port))};
}

}  // namespace

void prepare_lookups() { berkeley::start(); }

Host find_host(const std::string& name, Family family) {
  prepare_lookups();
  addrinfo hints{};
  hints.ai_flags = AI_CANONNAME;
  hints.ai_family = native_family(family);
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* first = nullptr;
  // Windows would take an empty name for its own.
  if (name.empty() || getaddrinfo(name.c_str(), nullptr, &hints, &first) != 0) return {};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);
  Host host{first->ai_canonname != nullptr ? first->ai_canonname : name};
  for (const addrinfo* item = first; item != nullptr; item = item->ai_next) {
    SocketAddress address = from_native(NativeAddress::of(item->ai_addr, item->ai_addrlen));
    if (std::ranges::count(host.addresses, address.bytes, &SocketAddress::bytes) == 0) {
      host.addresses.push_back(std::move(address));
    }
  }
  return host;
}

Host find_host(const SocketAddress& address) {
  const std::optional<NativeAddress> native = to_native(address);
  Host host{.addresses = {address}};
  std::string service;
  return native && find_names(native->bytes(), NI_NAMEREQD, host.name, service) == 0 ? host : Host();
}

std::optional<Service> find_service(const std::string& name, const std::string& protocol) {
  return look_up_service(protocol, [&](const char* wanted) { return getservbyname(name.c_str(), wanted); });
}

std::optional<Service> find_service(uint16_t port, const std::string& protocol) {
  return look_up_service(protocol, [&](const char* wanted) { return getservbyport(htons(port), wanted); });
}

}  // namespace clause::ports
