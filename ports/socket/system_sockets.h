// ports/socket/system_sockets.h: the socket calls and options that differ between operating systems.
//
// Threads: any. The lookups block, and so belong on the blocking pool.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ports/socket/address.h"
#include "ports/unique_descriptor.h"

namespace clause::ports::system {

// Both give a descriptor that does not block, or set errno.
UniqueDescriptor open_socket(Family family, int type);
UniqueDescriptor accept_connection(int listener);

// An option that the kernel keeps.
struct SocketOption {
  enum class Type : uint8_t { flag, number, linger, text, interface_address, membership };
  // OTP tells the caller of few options that the kernel refused them, and programs count on the silence of the rest.
  enum class Refusal : uint8_t { ignored, reported };

  std::string_view name;  // As inet:setopts/2 has it.
  int level;
  int number;
  Type type;
  Refusal refusal = Refusal::ignored;
};

const SocketOption* find_socket_option(std::string_view name);

// Makes the C library's lookups use only what a static program has built in.
void prepare_name_lookups();

struct InterfaceAddress {
  std::string interface;
  std::vector<std::string_view> flags;  // As inet:getifaddrs/0 names them.
  SocketAddress address;                // Unspecified in an entry that gives the hardware address instead.
  SocketAddress netmask;
  SocketAddress broadcast;
  SocketAddress destination;
  std::string hardware_address;
};

// Returns 0 or an errno.
int list_interfaces(std::vector<InterfaceAddress>& entries);

}  // namespace clause::ports::system
