// ports/socket/resolver.cpp: lookups through getaddrinfo and getnameinfo.
//
// Threads: the blocking pool.
#include "ports/socket/resolver.h"

#include <netdb.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

Host query(const char* name, const char* service, const addrinfo& hints) {
  system::prepare_name_lookups();
  addrinfo* first = nullptr;
  const int failure = getaddrinfo(name, service, &hints, &first);
  if (failure != 0) return {.error = failure == EAI_SYSTEM ? errno : 0};
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);

  Host host{first->ai_canonname != nullptr ? first->ai_canonname : ""};
  for (const addrinfo* item = first; item != nullptr; item = item->ai_next) {
    SocketAddress address = from_native(item->ai_addr, item->ai_addrlen);
    const auto same = [&](const SocketAddress& other) { return other.bytes == address.bytes; };
    if (std::none_of(host.addresses.begin(), host.addresses.end(), same)) host.addresses.push_back(std::move(address));
  }
  return host;
}

}  // namespace

Host find_host(const std::string& name, Family family) {
  return query(name.c_str(), nullptr,
               {.ai_flags = AI_CANONNAME, .ai_family = native_family(family), .ai_socktype = SOCK_STREAM});
}

std::optional<std::string> find_host_name(const SocketAddress& address) {
  system::prepare_name_lookups();
  std::optional<NativeAddress> native = to_native(address);
  std::array<char, NI_MAXHOST> name{};
  if (!native || getnameinfo(native->get(), native->size, name.data(), name.size(), nullptr, 0, NI_NAMEREQD) != 0) {
    return std::nullopt;
  }
  return name.data();
}

std::optional<uint16_t> find_service(const std::string& name, bool datagram) {
  const Host found =
      query(nullptr, name.c_str(), {.ai_family = AF_INET, .ai_socktype = datagram ? SOCK_DGRAM : SOCK_STREAM});
  return found.addresses.empty() ? std::nullopt : std::optional(found.addresses.front().port);
}

std::optional<std::string> find_service_name(uint16_t port, bool datagram) {
  system::prepare_name_lookups();
  std::optional<NativeAddress> native = to_native({Family::ipv4, std::string(4, '\0'), port});
  std::array<char, NI_MAXHOST> name{};
  const int flags = datagram ? NI_DGRAM : 0;
  if (!native || getnameinfo(native->get(), native->size, nullptr, 0, name.data(), name.size(), flags) != 0) {
    return std::nullopt;
  }
  if (name.data() == std::to_string(port)) return std::nullopt;  // What is given for a port that has no name.
  return name.data();
}

}  // namespace clause::ports
