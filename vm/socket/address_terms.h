// vm/socket/address_terms.h: socket addresses as terms.
//
// Threads: any, each with its own heap.
#pragma once

#include <optional>

#include "ports/socket/address.h"
#include "vm/memory/heap.h"

namespace clause {

// inet, inet6 or local.
std::optional<ports::Family> parse_family(Term name);

// A tuple of four bytes or eight 16-bit words.
std::optional<ports::SocketAddress> parse_ip_address(Term tuple);
// {Ip, Port}, {Ip, Port, Scope}, {local, Binary}, or `none` for an unspecified address.
std::optional<ports::SocketAddress> parse_socket_address(Term term);

// An IP address as a tuple, or {local, Binary}.
Term host_term(Heap& heap, const ports::SocketAddress& address);
// {Ip, Port} or {local, Binary}.
Term socket_address_term(Heap& heap, const ports::SocketAddress& address);

// `ok` for zero, else {error, Posix}.
Term posix_status(Heap& heap, int error);

}  // namespace clause
