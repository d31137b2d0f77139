// vm/socket/inet_builtins.cpp: the few functions of OTP's inet and inet_db in front of which Clause puts its own.
//
// Threads: the caller's.
#include <array>

#include "vm/code/module.h"
#include "vm/context/builtin.h"
#include "vm/erlang_ports/port.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/socket/address_terms.h"

namespace clause {
namespace {

// Every call on a socket asks inet_db for its module, which is kept in the port. That needs no service.
Result register_socket(Context& /*context*/, Checked<&Term::is_port> id, Atom module) {
  const LockedPort port(id);
  if (port) port->user_data() = Parcel(module);
  return Term::boolean(static_cast<bool>(port));
}

Result lookup_socket(Context& context, Term id) {
  if (!id.is_port()) return fail("function_clause"_atom);
  const LockedPort port(id);
  const Term module = port ? port->user_data().term() : Term::nil();
  if (module.is_none()) return context.heap.tuple("ok"_atom, "undefined"_atom);
  return module.is_atom() ? context.heap.tuple("ok"_atom, module) : context.heap.tuple("error"_atom, "closed"_atom);
}

// OTP's own hand-over leaves several kinds of message behind, such as {http, Socket, Packet}.
Result hand_over(Context& context, Term socket, Term heir) {
  return context.tail_call("clause_socket"_atom, "hand_over"_atom, {socket, heir});
}

// OTP's own lookups pay no heed to their time limit while they wait for the C library.
Result limited_lookup(Context& context, Term function, std::initializer_list<Term> arguments, Term timeout) {
  const Term list = context.heap.list_of(std::span(arguments));
  return context.tail_call("clause_resolver"_atom, "within"_atom, {timeout, function, list});
}

Result get_address(Context& context, Term host, Term family, Term timeout) {
  return limited_lookup(context, "getaddr"_atom, {host, family}, timeout);
}

Result get_addresses(Context& context, Term host, Term family, Term timeout) {
  return limited_lookup(context, "getaddrs"_atom, {host, family}, timeout);
}

Result get_host_by_name(Context& context, Term host, Term family, Term timeout) {
  return limited_lookup(context, "gethostbyname"_atom, {host, family}, timeout);
}

Result get_host_by_address(Context& context, Term address, Term timeout) {
  return limited_lookup(context, "gethostbyaddr"_atom, {address}, timeout);
}

// The inet of an older release refuses some options that Clause has.
Result sort_options(Context& context, Term function, Term options, Term module) {
  return context.tail_call("clause_socket"_atom, "sort_options"_atom, {function, options, module});
}

Result connect_options(Context& context, Term options, Term module) {
  return sort_options(context, "connect_options"_atom, options, module);
}

Result listen_options(Context& context, Term options, Term module) {
  return sort_options(context, "listen_options"_atom, options, module);
}

Result udp_options(Context& context, Term options, Term module) {
  return sort_options(context, "udp_options"_atom, options, module);
}

// Calls the body that one of those three stands in front of.
Result ask_inet(Context& context, Atom name, Term options, Term callbacks) {
  const Module* module = load_directly("inet"_atom);
  const Function* function = module != nullptr ? module->find_exported(name, 2) : nullptr;
  if (function == nullptr) return fail("undef"_atom);
  return context.tail_call(*function, std::array{options, callbacks});
}

// The rest serve a program that was packed without OTP's libraries too.
template <ports::Family... kFamilies>
Result is_address(Context& /*context*/, Term term) {
  const std::optional<ports::SocketAddress> address = parse_ip_address(term);
  return Term::boolean(address && ((address->family == kFamilies) || ...));
}

Result map_address(Context& context, Term term) {
  constexpr std::string_view kPrefix("\0\0\0\0\0\0\0\0\0\0\xff\xff", 12);
  const std::optional<ports::SocketAddress> address = parse_ip_address(term);
  if (!address) return fail("function_clause"_atom);
  if (address->family == ports::Family::ipv6) {
    return host_term(context.heap, {ports::Family::ipv4, address->bytes.substr(kPrefix.size())});
  }
  return host_term(context.heap, {ports::Family::ipv6, std::string(kPrefix) + address->bytes});
}

constexpr Builtin kBuiltins[] = {
    builtin<register_socket>("inet_db", "register_socket"),
    builtin<lookup_socket>("inet_db", "lookup_socket"),
    builtin<hand_over>("inet", "tcp_controlling_process"),
    builtin<hand_over>("inet", "udp_controlling_process"),
    builtin<get_address>("inet", "getaddr"),
    builtin<get_addresses>("inet", "getaddrs"),
    builtin<get_addresses>("inet", "getaddrs_tm"),
    builtin<get_host_by_name>("inet", "gethostbyname"),
    builtin<get_host_by_address>("inet", "gethostbyaddr"),
    builtin<connect_options>("inet", "connect_options"),
    builtin<listen_options>("inet", "listen_options"),
    builtin<udp_options>("inet", "udp_options"),
    builtin<ask_inet>("clause_socket", "ask_inet"),
    builtin<is_address<ports::Family::ipv4>>("inet", "is_ipv4_address"),
    builtin<is_address<ports::Family::ipv6>>("inet", "is_ipv6_address"),
    builtin<is_address<ports::Family::ipv4, ports::Family::ipv6>>("inet", "is_ip_address"),
    builtin<map_address>("inet", "ipv4_mapped_ipv6_address"),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
