// ports/socket/resolver.h: the names of hosts and services.
//
// Threads: these block, and no signal interrupts them: they run on the blocking pool, which abandons them if need be.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ports/socket/address.h"

namespace clause::ports {

struct Host {
  std::string name;
  std::vector<SocketAddress> addresses;  // None if the host is unknown.
  int error = 0;                         // An errno, if the lookup itself failed.
};

Host find_host(const std::string& name, Family family);
std::optional<std::string> find_host_name(const SocketAddress& address);

std::optional<uint16_t> find_service(const std::string& name, bool datagram);
std::optional<std::string> find_service_name(uint16_t port, bool datagram);

}  // namespace clause::ports
