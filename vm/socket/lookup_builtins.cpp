// vm/socket/lookup_builtins.cpp: the builtins of module clause_resolver: names of hosts and services, and interfaces.
//
// Threads: a lookup runs on the blocking pool while its caller waits. If the caller exits, the result is dropped.

#include <cerrno>

#include "ports/socket/resolver.h"
#include "ports/socket/system_sockets.h"
#include "vm/context/builtin.h"
#include "vm/data/bitstrings.h"
#include "vm/data/lists.h"
#include "vm/files/blocking_calls.h"
#include "vm/socket/address_terms.h"

namespace clause {
namespace {

std::optional<std::string> lookup_text(Term string) {
  std::optional<std::string> text = string_to_utf8(string);
  return text && text->find('\0') == std::string::npos ? text : std::nullopt;
}

// {ok, Name, Aliases, Addresses}.
Term host_result(Heap& heap, const ports::Host& host) {
  if (host.addresses.empty()) return heap.tuple("error"_atom, "notfound"_atom);
  ListBuilder aliases(heap);
  for (const std::string& alias : host.aliases) aliases.push(string_from_utf8(heap, alias));
  ListBuilder addresses(heap);
  for (const ports::SocketAddress& address : host.addresses) addresses.push(host_term(heap, address));
  return heap.tuple("ok"_atom, string_from_utf8(heap, host.name), aliases.finish(), addresses.finish());
}

Result find_host_by_name(Context& context, Term string, Term family_name) {
  const std::optional<std::string> name = lookup_text(string);
  const std::optional<ports::Family> family = parse_family(family_name);
  if (!name || !family) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [name = *name, family = *family](Heap& heap) {
    return host_result(heap, ports::find_host(name, family));
  });
}

Result find_host_by_address(Context& context, Term tuple) {
  const std::optional<ports::SocketAddress> address = parse_ip_address(tuple);
  if (!address) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [ip = *address](Heap& heap) { return host_result(heap, ports::find_host(ip)); });
}

// A port number for a name, or a name for a port number.
Result find_service(Context& context, Term key, Term protocol_name) {
  const std::optional<std::string> name = lookup_text(key);
  const std::optional<std::string> protocol = lookup_text(protocol_name);
  const int64_t port = key.is_small() ? key.as_small() : -1;
  if (!protocol || (!name && (port < 0 || port > UINT16_MAX))) return posix_status(context.heap, EINVAL);
  return run_blocking(context, [name, port, protocol = *protocol](Heap& heap) {
    const std::optional<ports::Service> service =
        name ? ports::find_service(*name, protocol) : ports::find_service(static_cast<uint16_t>(port), protocol);
    if (!service) return posix_status(heap, EINVAL);
    return heap.tuple("ok"_atom, name ? Term::small(service->port) : string_from_utf8(heap, service->name));
  });
}

// {ok, [{Type, Protocol, Address}]} or {error, Number}. What is no string is left out of the question.
Result find_endpoints(Context& context, Term host_name, Term service_name) {
  const std::optional<std::string> host = lookup_text(host_name);
  const std::optional<std::string> service = lookup_text(service_name);
  if ((!host && !host_name.is_atom()) || (!service && !service_name.is_atom())) return badarg();
  return run_blocking(context, [host, service](Heap& heap) {
    std::vector<ports::Endpoint> endpoints;
    const int failure =
        ports::find_endpoints(host ? host->c_str() : nullptr, service ? service->c_str() : nullptr, endpoints);
    if (failure != 0) return heap.tuple("error"_atom, Term::small(failure));
    ListBuilder terms(heap);
    for (const auto& [type, protocol, address] : endpoints) {
      terms.push(heap.tuple(Term::small(type), Term::small(protocol), make_binary(heap, address)));
    }
    return heap.tuple("ok"_atom, terms.finish());
  });
}

// {ok, Host, Service} or {error, Number}.
Result find_names(Context& context, Binary address, Int flags) {
  return run_blocking(context, [address = std::string(address.text()), flags](Heap& heap) {
    std::string host;
    std::string service;
    const int failure = ports::find_names(address, flags.value, host, service);
    if (failure != 0) return heap.tuple("error"_atom, Term::small(failure));
    return heap.tuple("ok"_atom, string_from_utf8(heap, host), string_from_utf8(heap, service));
  });
}

Result host_name(Context& context) { return string_from_utf8(context.heap, ports::own_host_name()); }

// {ok, [{Name, Flags, Address, Netmask, OtherEnd, Hardware}]}.
Result interface_entries(Context& context, Binary name_space) {
  return run_blocking(context, [path = std::string(name_space.text())](Heap& heap) {
    std::vector<ports::InterfaceAddress> entries;
    const int error = ports::system::in_network_namespace(path, [&] { return ports::list_interfaces(entries); });
    if (error != 0) return posix_status(heap, error);
    ListBuilder terms(heap);
    for (const auto& [name, flags, address, netmask, other_end, hardware] : entries) {
      terms.push(heap.tuple(string_from_bytes(heap, name), Term::small(flags), make_binary(heap, address),
                            make_binary(heap, netmask), make_binary(heap, other_end), make_binary(heap, hardware)));
    }
    return heap.tuple("ok"_atom, terms.finish());
  });
}

Result system_certificates(Context& context) {
  return run_blocking(context, [](Heap& heap) {
    ListBuilder certificates(heap);
    for (const std::string& bytes : ports::system_certificates()) certificates.push(make_binary(heap, bytes));
    return certificates.finish();
  });
}

constexpr Builtin kBuiltins[] = {
    builtin<system_certificates>("pubkey_os_cacerts", "system_certificates"),
    builtin<find_host_by_name>("clause_resolver", "find_host"),
    builtin<find_host_by_address>("clause_resolver", "find_host"),
    builtin<find_service>("clause_resolver", "find_service"),
    builtin<find_endpoints>("clause_resolver", "find_endpoints"),
    builtin<find_names>("clause_resolver", "find_names"),
    builtin<host_name>("clause_resolver", "host_name"),
    builtin<interface_entries>("clause_resolver", "interface_entries"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
