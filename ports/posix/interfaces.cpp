// ports/posix/interfaces.cpp: network interfaces, by getifaddrs().
//
// Threads: the blocking pool.
#include <ifaddrs.h>
#include <netinet/in.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "ports/posix/extensions.h"
#include "ports/socket/resolver.h"

namespace clause::ports {
namespace {

// macOS leaves out the zeros at the end of a netmask.
std::string bytes_of(const sockaddr* address, size_t least_size = 0) {
  if (address == nullptr) return {};
  NativeAddress native = NativeAddress::of(address, posix::size_of_address(*address));
  native.size = std::max(native.size, least_size);
  return native.bytes();
}

}  // namespace

int list_interfaces(std::vector<InterfaceAddress>& entries) {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return errno;
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(first, freeifaddrs);
  for (const ifaddrs* item = first; item != nullptr; item = item->ifa_next) {
    const std::string address = bytes_of(item->ifa_addr);
    entries.push_back({item->ifa_name, item->ifa_flags, address, bytes_of(item->ifa_netmask, address.size()),
                       bytes_of(item->ifa_dstaddr)});
  }
  return 0;
}

std::vector<std::string> system_certificates() { return {}; }

}  // namespace clause::ports
