// ports/windows/interfaces.cpp: network adapters, and the store of root certificates.
//
// Threads: the blocking pool.
#include "ports/socket/resolver.h"

#include "ports/windows/socket_api.h"
// These need the one before.
#include <iphlpapi.h>
#include <wincrypt.h>

namespace clause::ports {
namespace {

unsigned flags_of(const IP_ADAPTER_ADDRESSES& adapter) {
  unsigned flags = adapter.OperStatus == IfOperStatusUp ? IFF_UP | berkeley::kRunningFlag : 0;
  if ((adapter.Flags & IP_ADAPTER_NO_MULTICAST) == 0) flags |= IFF_MULTICAST;
  if (adapter.IfType == IF_TYPE_SOFTWARE_LOOPBACK) return flags | IFF_LOOPBACK;
  return flags | (adapter.IfType == IF_TYPE_PPP || adapter.IfType == IF_TYPE_TUNNEL ? IFF_POINTTOPOINT : IFF_BROADCAST);
}

std::string bytes_of(const SocketAddress& address) { return to_native(address).value_or(NativeAddress()).bytes(); }

InterfaceAddress entry_for(const std::string& name, unsigned flags, const IP_ADAPTER_UNICAST_ADDRESS& item) {
  const SocketAddress address = from_native(NativeAddress::of(item.Address.lpSockaddr, item.Address.iSockaddrLength));
  SocketAddress netmask{address.family, std::string(address.bytes.size(), '\0')};
  SocketAddress broadcast = address;
  for (size_t bit = 0; bit < 8 * address.bytes.size(); ++bit) {
    (bit < item.OnLinkPrefixLength ? netmask : broadcast).bytes[bit / 8] |= static_cast<char>(0x80 >> bit % 8);
  }
  const bool broadcasts = address.family == Family::ipv4 && (flags & IFF_BROADCAST) != 0;
  return {name, flags, bytes_of(address), bytes_of(netmask), broadcasts ? bytes_of(broadcast) : ""};
}

}  // namespace

int list_interfaces(std::vector<InterfaceAddress>& entries) {
  constexpr ULONG kSkipped = GAA_FLAG_SKIP_ANYCAST | GAA_FLAG_SKIP_MULTICAST | GAA_FLAG_SKIP_DNS_SERVER;
  std::vector<IP_ADAPTER_ADDRESSES> space;
  ULONG size = 16 << 10, code = ERROR_BUFFER_OVERFLOW;
  while (code == ERROR_BUFFER_OVERFLOW) {
    space.resize(size / sizeof space[0] + 1);
    code = GetAdaptersAddresses(AF_UNSPEC, kSkipped, nullptr, space.data(), &size);
  }
  if (code != ERROR_SUCCESS) return code == ERROR_NO_DATA ? 0 : windows::error_from(code);
  for (const IP_ADAPTER_ADDRESSES* adapter = space.data(); adapter != nullptr; adapter = adapter->Next) {
    const std::string name = windows::narrow(adapter->FriendlyName);
    const unsigned flags = flags_of(*adapter);
    entries.push_back({name,
                       flags,
                       {},
                       {},
                       {},
                       {adapter->PhysicalAddress, adapter->PhysicalAddress + adapter->PhysicalAddressLength}});
    for (const auto* item = adapter->FirstUnicastAddress; item != nullptr; item = item->Next) {
      entries.push_back(entry_for(name, flags, *item));
    }
  }
  return 0;
}

// The user's store takes in the machine's. Those that have been marked as not to be trusted are left out.
std::vector<std::string> system_certificates() {
  std::vector<std::string> certificates;
  const HCERTSTORE roots = CertOpenSystemStoreW(0, L"ROOT");
  if (roots == nullptr) return certificates;
  const HCERTSTORE distrusted = CertOpenSystemStoreW(0, L"Disallowed");
  for (PCCERT_CONTEXT item = nullptr; (item = CertEnumCertificatesInStore(roots, item)) != nullptr;) {
    const PCCERT_CONTEXT barred = distrusted != nullptr ? CertFindCertificateInStore(distrusted, X509_ASN_ENCODING, 0,
                                                                                     CERT_FIND_EXISTING, item, nullptr)
                                                        : nullptr;
    if (barred == nullptr) certificates.emplace_back(item->pbCertEncoded, item->pbCertEncoded + item->cbCertEncoded);
    CertFreeCertificateContext(barred);
  }
  if (distrusted != nullptr) CertCloseStore(distrusted, 0);
  CertCloseStore(roots, 0);
  return certificates;
}

}  // namespace clause::ports
