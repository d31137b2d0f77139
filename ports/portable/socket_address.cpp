// ports/portable/socket_address.cpp: to and from the sockaddr structures.
//
// Threads: no shared state.
#include "ports/socket/address.h"

#include <socket_api.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace clause::ports {
namespace {

constexpr size_t kPathOffset = offsetof(sockaddr_un, sun_path);

static_assert(sizeof(sockaddr_storage) <= sizeof NativeAddress::storage);

void set_family(NativeAddress& native, int family) {
  native.storage[0] = native.storage[1] = 0;
  native.get()->sa_family = static_cast<decltype(sockaddr::sa_family)>(family);
}

template <class Field>
std::string bytes_of(const Field& field) {
  return {reinterpret_cast<const char*>(&field), sizeof field};
}

}  // namespace

int native_family(Family family) {
  switch (family) {
    case Family::ipv4: return AF_INET;
    case Family::ipv6: return AF_INET6;
    case Family::local: return AF_UNIX;
    default: return AF_UNSPEC;
  }
}

NativeAddress NativeAddress::of(const sockaddr* address, size_t size) {
  NativeAddress native;
  native.size = std::min(size, native.storage.size());
  std::memcpy(native.storage.data(), address, native.size);
  return native;
}

NativeAddress NativeAddress::from_bytes(std::string_view bytes) {
  NativeAddress native;
  native.size = bytes.copy(native.storage.data(), native.storage.size());
  uint16_t family = 0;
  std::memcpy(&family, native.storage.data(), sizeof family);
  set_family(native, family);
  return native;
}

std::string NativeAddress::bytes() const {
  std::string result(storage.data(), std::min(size, storage.size()));
  const uint16_t family = get()->sa_family;
  if (result.size() >= sizeof family) std::memcpy(result.data(), &family, sizeof family);
  return result;
}

std::optional<NativeAddress> to_native(const SocketAddress& address) {
  NativeAddress native;
  set_family(native, native_family(address.family));
  if (address.family == Family::ipv4) {
    auto* const ipv4 = reinterpret_cast<sockaddr_in*>(native.get());
    ipv4->sin_port = htons(address.port);
    std::memcpy(&ipv4->sin_addr, address.bytes.data(), sizeof ipv4->sin_addr);
    native.size = sizeof *ipv4;
  } else if (address.family == Family::ipv6) {
    auto* const ipv6 = reinterpret_cast<sockaddr_in6*>(native.get());
    ipv6->sin6_port = htons(address.port);
    ipv6->sin6_scope_id = address.scope;
    std::memcpy(&ipv6->sin6_addr, address.bytes.data(), sizeof ipv6->sin6_addr);
    native.size = sizeof *ipv6;
  } else if (address.family == Family::local) {
    auto* const local = reinterpret_cast<sockaddr_un*>(native.get());
    if (address.bytes.size() >= sizeof local->sun_path) return std::nullopt;
    address.bytes.copy(local->sun_path, address.bytes.size());
    native.size = kPathOffset + address.bytes.size();
  }
  return native;
}

SocketAddress from_native(const NativeAddress& native) {
  const sockaddr* const address = native.get();
  if (native.size < kPathOffset) return {Family::local};  // An unnamed sender of a datagram.
  if (address->sa_family == AF_INET) {
    const auto* const ipv4 = reinterpret_cast<const sockaddr_in*>(address);
    return {Family::ipv4, bytes_of(ipv4->sin_addr), ntohs(ipv4->sin_port)};
  }
  if (address->sa_family == AF_INET6) {
    const auto* const ipv6 = reinterpret_cast<const sockaddr_in6*>(address);
    return {Family::ipv6, bytes_of(ipv6->sin6_addr), ntohs(ipv6->sin6_port), ipv6->sin6_scope_id};
  }
  if (address->sa_family != AF_UNIX) return {};
  std::string_view path(reinterpret_cast<const sockaddr_un*>(address)->sun_path, native.size - kPathOffset);
  if (!path.starts_with('\0')) path = path.substr(0, path.find('\0'));
  return {Family::local, std::string(path)};
}

}  // namespace clause::ports
