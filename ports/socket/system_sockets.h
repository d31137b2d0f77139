// ports/socket/system_sockets.h: the socket calls, options and constants that differ between operating systems.
//
// Threads: any.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "ports/socket/address.h"
#include "ports/unique_descriptor.h"

namespace clause::ports::system {

// Both give a descriptor that does not block, or set errno. See in_network_namespace() for `name_space`.
UniqueDescriptor open_socket(int domain, int type, int protocol, const std::string& name_space);
UniqueDescriptor accept_connection(int listener);

// Another descriptor for the same socket, which no longer blocks. Sets errno if it fails.
UniqueDescriptor copy_socket(int descriptor);

// Runs `action` in the network namespace that has this path, or in the program's own if the path is empty. Returns the
// action's result, or the errno of a namespace that cannot be entered.
int in_network_namespace(const std::string& path, const std::function<int()>& action);

// An option of inet:setopts/2 that the kernel keeps.
struct SocketOption {
  enum class Type : uint8_t {
    flag,
    number,
    linger,
    text,
    interface_address,
    ipv4_membership,
    ipv6_membership,
    ancillary,
  };
  // OTP tells the caller of few options that the kernel refused them, and programs count on the silence of the rest.
  enum class Refusal : uint8_t { ignored, reported };

  std::string_view name;
  int level;
  int number;
  Type type;
  Refusal refusal = Refusal::ignored;
};

// Some names stand for another option on an IPv6 socket.
const SocketOption* find_socket_option(std::string_view name, Family family = Family::ipv4);

// What that function is made of: the options that not every system has under one name. One that this system lacks has
// the number kNoSuchOption.
std::span<const SocketOption> own_socket_options(Family family);

// A number of the system's, under the name that OTP's `socket` and `net` have for it.
struct SocketConstant {
  std::string_view name;
  int value;
};

struct SocketConstants {
  std::string_view group;
  std::span<const SocketConstant> constants;
};

// Empty if there is no such group. stdlib/socket/clause_socket_system.erl lists the groups.
std::span<const SocketConstant> socket_constants(std::string_view group);

// What that function is made of: the constants that not every system has.
std::span<const SocketConstants> own_socket_constants();

}  // namespace clause::ports::system
