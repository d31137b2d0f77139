// ports/socket/address.h: the address of a socket, and the operating system's form of it.
//
// Threads: plain values.
#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace clause::ports {

enum class Family : uint8_t { unspecified, ipv4, ipv6, local };

int native_family(Family family);

struct SocketAddress {
  Family family = Family::unspecified;
  std::string bytes;  // The 4 or 16 of an IP address, or a path. A path that starts with a zero is abstract.
  uint16_t port = 0;
  uint32_t scope = 0;
};

struct NativeAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  // Bytes past the size of the largest address are left out.
  static NativeAddress from_bytes(std::string_view bytes);
  std::string_view bytes() const { return {reinterpret_cast<const char*>(&storage), size}; }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
};

// Fails for a path that is too long.
std::optional<NativeAddress> to_native(const SocketAddress& address);
SocketAddress from_native(const sockaddr* address, size_t size = sizeof(sockaddr_storage));

}  // namespace clause::ports
