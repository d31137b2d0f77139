// ports/socket/address.h: the address of a socket, and the operating system's form of it.
//
// Threads: plain values.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

struct sockaddr;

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
  alignas(8) std::array<char, 128> storage{};
  size_t size = sizeof storage;

  static NativeAddress of(const sockaddr* address, size_t size);
  sockaddr* get() { return reinterpret_cast<sockaddr*>(storage.data()); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(storage.data()); }

  // As Erlang code has it: the structure, with the family as its first 16 bits even on macOS. Bytes past the size of
  // the largest address are left out.
  static NativeAddress from_bytes(std::string_view bytes);
  std::string bytes() const;
};

// Fails for a path that is too long.
std::optional<NativeAddress> to_native(const SocketAddress& address);
SocketAddress from_native(const NativeAddress& native);

}  // namespace clause::ports
