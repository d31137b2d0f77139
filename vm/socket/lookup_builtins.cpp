// vm/socket/lookup_builtins.cpp: the builtins of module clause_resolver: names of hosts and services, and interfaces.
//
// Threads: a lookup runs on the blocking pool while its caller waits. If the caller exits, the result is dropped.
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>

#include "ports/socket/resolver.h"
#include "ports/socket/system_sockets.h"
#include "vm/data/lists.h"
#include "vm/exec/builtin.h"
#include "vm/files/blocking_calls.h"
#include "vm/socket/address_terms.h"

namespace clause {
namespace {

Term unknown_host(Heap& heap) { return heap.tuple("error"_atom, "nxdomain"_atom); }

std::optional<std::string> lookup_text(Term string) {
  std::optional<std::string> text = string_to_utf8(string);
  return text && text->find('\0') == std::string::npos ? text : std::nullopt;
}

// {ok, CanonicalName, Addresses}.
Result find_host(Context& context, Term string, Term family_name) {
  const std::optional<std::string> name = lookup_text(string);
  const std::optional<ports::Family> family = parse_family(family_name);
  if (!name || !family) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [name = *name, family = *family](Heap& heap) {
    const ports::Host host = ports::find_host(name, family);
    if (host.addresses.empty()) return host.error != 0 ? posix_status(heap, host.error) : unknown_host(heap);
    ListBuilder addresses(heap);
    for (const ports::SocketAddress& address : host.addresses) addresses.push(host_term(heap, address));
    return heap.tuple("ok"_atom, string_from_utf8(heap, host.name), addresses.finish());
  });
}

Result find_host_name(Context& context, Term tuple) {
  const std::optional<ports::SocketAddress> address = parse_ip_address(tuple);
  if (!address) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [address = *address](Heap& heap) {
    const std::optional<std::string> name = ports::find_host_name(address);
    return name ? heap.tuple("ok"_atom, string_from_utf8(heap, *name)) : unknown_host(heap);
  });
}

Result find_service(Context& context, Term string, Boolean datagram) {
  const std::optional<std::string> name = lookup_text(string);
  if (!name) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [name = *name, datagram](Heap& heap) {
    const std::optional<uint16_t> port = ports::find_service(name, datagram.value);
    return port ? heap.tuple("ok"_atom, Term::small(*port)) : posix_status(heap, EINVAL);
  });
}

Result find_service_name(Context& context, Natural port, Boolean datagram) {
  if (port.value > UINT16_MAX) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [port, datagram](Heap& heap) {
    const std::optional<std::string> name = ports::find_service_name(static_cast<uint16_t>(port.value), datagram.value);
    return name ? heap.tuple("ok"_atom, string_from_utf8(heap, *name)) : posix_status(heap, EINVAL);
  });
}

Result host_name(Context& context) {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return string_from_utf8(context.heap, name.data());
}

// {Name, Flags, Options}.
Term interface_term(Heap& heap, const ports::system::InterfaceAddress& entry) {
  ListBuilder flags(heap);
  for (const std::string_view flag : entry.flags) flags.push(intern(flag));
  ListBuilder options(heap);
  const auto add = [&](Term key, const ports::SocketAddress& address) {
    if (address.family != ports::Family::unspecified) options.push(heap.tuple(key, host_term(heap, address)));
  };
  add("addr"_atom, entry.address);
  add("netmask"_atom, entry.netmask);
  add("broadaddr"_atom, entry.broadcast);
  add("dstaddr"_atom, entry.destination);
  if (!entry.hardware_address.empty()) {
    options.push(heap.tuple("hwaddr"_atom, string_from_bytes(heap, entry.hardware_address)));
  }
  return heap.tuple(string_from_utf8(heap, entry.interface), flags.finish(), options.finish());
}

Result interface_entries(Context& context) {
  return run_blocking(context, [](Heap& heap) {
    std::vector<ports::system::InterfaceAddress> entries;
    if (const int error = ports::system::list_interfaces(entries)) return posix_status(heap, error);
    ListBuilder terms(heap);
    for (const auto& entry : entries) terms.push(interface_term(heap, entry));
    return heap.tuple("ok"_atom, terms.finish());
  });
}

constexpr Builtin kBuiltins[] = {
    builtin<find_host>("clause_resolver", "find_host"),
    builtin<find_host_name>("clause_resolver", "find_host_name"),
    builtin<find_service>("clause_resolver", "find_service"),
    builtin<find_service_name>("clause_resolver", "find_service_name"),
    builtin<host_name>("clause_resolver", "host_name"),
    builtin<interface_entries>("clause_resolver", "interface_entries"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
