// vm/socket/address_terms.cpp: between tuples and addresses.
//
// Threads: no shared state.
#include "vm/socket/address_terms.h"

#include <array>

#include "ports/framer.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port_terms.h"

namespace clause {
namespace {

using ports::Family;
using ports::SocketAddress;

bool is_integer_up_to(int64_t maximum, Term term) {
  return term.is_small() && term.as_small() >= 0 && term.as_small() <= maximum;
}

}  // namespace

Term family_term(Family family) {
  if (family == Family::local) return "local"_atom;
  return family == Family::ipv6 ? "inet6"_atom : "inet"_atom;
}

std::optional<Family> parse_family(Term name) {
  if (name.same_word("inet"_atom)) return Family::ipv4;
  if (name.same_word("inet6"_atom)) return Family::ipv6;
  return name.same_word("local"_atom) ? std::optional(Family::local) : std::nullopt;
}

std::optional<SocketAddress> parse_ip_address(Term tuple) {
  const bool wide = tuple.is_tuple_of(8);
  if (!wide && !tuple.is_tuple_of(4)) return std::nullopt;
  SocketAddress address{wide ? Family::ipv6 : Family::ipv4};
  for (const Term part : Tuple(tuple).elements()) {
    if (!is_integer_up_to(wide ? UINT16_MAX : UINT8_MAX, part)) return std::nullopt;
    if (wide) address.bytes.push_back(static_cast<char>(part.as_small() >> 8));
    address.bytes.push_back(static_cast<char>(part.as_small()));
  }
  return address;
}

std::optional<SocketAddress> parse_socket_address(Term term) {
  if (term.same_word("none"_atom)) return SocketAddress{};
  if (!term.is_tuple_of(2) && !term.is_tuple_of(3)) return std::nullopt;
  const Tuple parts(term);
  if (is_tagged_pair(term, "local"_atom) && is_binary(parts[1])) {
    return SocketAddress{Family::local, std::string(Binary(parts[1]).text())};
  }
  std::optional<SocketAddress> address = parse_ip_address(parts[0]);
  const Term scope = parts.arity() == 3 ? parts[2] : Term::small(0);
  if (!address || !is_integer_up_to(UINT16_MAX, parts[1]) || !is_integer_up_to(UINT32_MAX, scope)) return std::nullopt;
  address->port = static_cast<uint16_t>(parts[1].as_small());
  address->scope = static_cast<uint32_t>(scope.as_small());
  return address;
}

Term host_term(Heap& heap, const SocketAddress& address) {
  if (address.family == Family::local) return heap.tuple("local"_atom, make_binary(heap, address.bytes));
  if (address.family == Family::unspecified) return heap.tuple("unspec"_atom, make_binary(heap, std::string_view()));
  const size_t width = address.family == Family::ipv6 ? 2 : 1;
  const size_t count = address.bytes.size() / width;
  std::array<Term, 8> parts{};
  for (size_t index = 0; index < count; ++index) {
    const size_t part = ports::read_big_endian(std::string_view(address.bytes).substr(index * width, width));
    parts[index] = Term::small(static_cast<int64_t>(part));
  }
  return heap.tuple_of(std::span(parts).first(count));
}

Term socket_address_term(Heap& heap, const SocketAddress& address) {
  const Term host = host_term(heap, address);
  const bool has_port = address.family == Family::ipv4 || address.family == Family::ipv6;
  return has_port ? heap.tuple(host, Term::small(address.port)) : host;
}

Term ancillary_term(Heap& heap, std::span<const ports::Ancillary> items) {
  ListBuilder terms(heap);
  for (const auto& [name, value] : items) terms.push(heap.tuple(intern(name), Term::small(value)));
  return terms.finish();
}

Term posix_status(Heap& heap, int error) {
  return error == 0 ? "ok"_atom : heap.tuple("error"_atom, posix_error(error));
}

}  // namespace clause
