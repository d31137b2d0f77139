// vm/socket/address_terms.h: socket addresses as terms.
//
// Threads: any, each with its own heap.
#pragma once

#include <climits>
#include <optional>

#include "ports/socket/address.h"
#include "ports/socket/messages.h"
#include "vm/memory/heap.h"

namespace clause {

// A builtin's parameter that fits C's int.
struct Int {
  static bool accepts(Term term) { return term.is_small() && term.as_small() >= INT_MIN && term.as_small() <= INT_MAX; }
  explicit Int(Term term) : value(static_cast<int>(term.as_small())) {}
  int value;
};

// inet, inet6 or local.
Term family_term(ports::Family family);
std::optional<ports::Family> parse_family(Term name);

// A tuple of four bytes or eight 16-bit words.
std::optional<ports::SocketAddress> parse_ip_address(Term tuple);
// {Ip, Port}, {Ip, Port, Scope}, {local, Binary}, or `none` for an unspecified address.
std::optional<ports::SocketAddress> parse_socket_address(Term term);

// An IP address as a tuple, or {local, Binary}.
Term host_term(Heap& heap, const ports::SocketAddress& address);
// {Ip, Port} or {local, Binary}.
Term socket_address_term(Heap& heap, const ports::SocketAddress& address);

// [{tos | ttl | tclass, Value}].
Term ancillary_term(Heap& heap, std::span<const ports::Ancillary> items);

// `ok` for zero, else {error, Posix}.
Term posix_status(Heap& heap, int error);

}  // namespace clause
