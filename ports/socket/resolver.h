// ports/socket/resolver.h: the names of hosts, services and network interfaces. Each system has its implementation.
//
// Addresses that are strings hold a whole sockaddr structure, or nothing if there is no address.
// Threads: these block, and no signal interrupts them: they run on the blocking pool, which abandons them if need be.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ports/socket/address.h"

namespace clause::ports {

struct Host {
  std::string name;
  std::vector<std::string> aliases;
  std::vector<SocketAddress> addresses;  // None if the host is unknown.
};

Host find_host(const std::string& name, Family family);
Host find_host(const SocketAddress& address);

struct Service {
  std::string name;
  uint16_t port;
};

// An empty protocol stands for any.
std::optional<Service> find_service(const std::string& name, const std::string& protocol);
std::optional<Service> find_service(uint16_t port, const std::string& protocol);

struct Endpoint {
  int type;
  int protocol;
  std::string address;
};

// These two return 0, or a value of the constants "lookup_error". Either name may be null.
int find_endpoints(const char* host, const char* service, std::vector<Endpoint>& endpoints);
int find_names(const std::string& address, int flags, std::string& host, std::string& service);

struct InterfaceAddress {
  std::string interface;
  unsigned flags;
  std::string address;
  std::string netmask;
  std::string other_end;  // The broadcast address, or the destination's on a point-to-point link.
};

// Returns 0 or an errno.
int list_interfaces(std::vector<InterfaceAddress>& entries);

}  // namespace clause::ports
