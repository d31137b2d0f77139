// ports/socket/resolver.h: the names of hosts, services and network interfaces, and the system's certificates.
//
// Addresses that are strings hold a whole sockaddr structure, or nothing if there is no address.
// Threads: these block, and no signal interrupts them: they run on the blocking pool, which abandons them if need be.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ports/socket/address.h"

namespace clause::ports {

// Each of the lookups below begins with this.
void prepare_lookups();

std::string own_host_name();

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
  std::string hardware;   // On Windows, the bytes of the hardware's address, in an entry of their own.
};

// Returns 0 or an errno.
int list_interfaces(std::vector<InterfaceAddress>& entries);

// The certificate authorities, in DER, of a system that keeps them in no file.
std::vector<std::string> system_certificates();

}  // namespace clause::ports
