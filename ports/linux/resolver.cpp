// ports/linux/resolver.cpp: lookups of hosts and services, through the GNU C library.
//
// Threads: the blocking pool.
#include "ports/socket/resolver.h"

#include <netdb.h>
#include <nss.h>

#include <algorithm>
#include <cerrno>
#include <mutex>

namespace clause::ports {
namespace {

// An entry of one of the C library's databases, with the buffer that it points into.
template <class Entry>
class Lookup {
public:
  template <class Query>
  explicit Lookup(Query query) {
    constexpr size_t kFirstSize = 2048;
    prepare_lookups();
    buffer_.resize(kFirstSize);
    while (query(&entry_, buffer_.data(), buffer_.size(), &found_) == ERANGE) buffer_.resize(2 * buffer_.size());
  }

  const Entry* found() const { return found_; }

private:
  std::vector<char> buffer_;
  Entry entry_{};
  Entry* found_ = nullptr;
};

Host host_in(const Lookup<hostent>& lookup, Family family) {
  const hostent* const entry = lookup.found();
  if (entry == nullptr) return {};
  Host host{entry->h_name};
  for (char** alias = entry->h_aliases; *alias != nullptr; ++alias) host.aliases.emplace_back(*alias);
  for (char** item = entry->h_addr_list; *item != nullptr; ++item) {
    SocketAddress address{family, std::string(*item, static_cast<size_t>(entry->h_length))};
    const auto same = [&](const SocketAddress& other) { return other.bytes == address.bytes; };
    if (std::ranges::none_of(host.addresses, same)) host.addresses.push_back(std::move(address));
  }
  return host;
}

std::optional<Service> service_in(const Lookup<servent>& lookup) {
  const servent* const entry = lookup.found();
  if (entry == nullptr) return std::nullopt;
  return Service{entry->s_name, ntohs(static_cast<uint16_t>(entry->s_port))};
}

const char* null_if_empty(const std::string& text) { return text.empty() ? nullptr : text.c_str(); }

}  // namespace

// Makes lookups use only what a static program has built in.
void prepare_lookups() {
  static std::once_flag once;
  std::call_once(once, [] {
    __nss_configure_lookup("hosts", "files dns");
    __nss_configure_lookup("services", "files");
  });
}

Host find_host(const std::string& name, Family family) {
  int error = 0;
  const auto query = [&](auto... space) {
    return gethostbyname2_r(name.c_str(), native_family(family), space..., &error);
  };
  return host_in(Lookup<hostent>(query), family);
}

Host find_host(const SocketAddress& address) {
  int error = 0;
  const auto size = static_cast<socklen_t>(address.bytes.size());
  const auto query = [&](auto... space) {
    return gethostbyaddr_r(address.bytes.data(), size, native_family(address.family), space..., &error);
  };
  return host_in(Lookup<hostent>(query), address.family);
}

std::optional<Service> find_service(const std::string& name, const std::string& protocol) {
  const auto query = [&](auto... space) { return getservbyname_r(name.c_str(), null_if_empty(protocol), space...); };
  return service_in(Lookup<servent>(query));
}

std::optional<Service> find_service(uint16_t port, const std::string& protocol) {
  const auto query = [&](auto... space) { return getservbyport_r(htons(port), null_if_empty(protocol), space...); };
  return service_in(Lookup<servent>(query));
}

}  // namespace clause::ports
