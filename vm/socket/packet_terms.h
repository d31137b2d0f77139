// vm/socket/packet_terms.h: packet types and packets as terms, for sockets and erlang:decode_packet/3.
//
// Threads: any, each with its own heap.
#pragma once

#include <optional>

#include "ports/socket/packet_types.h"
#include "vm/memory/heap.h"

namespace clause {

struct PacketFormat {
  ports::PacketType type;
  bool http_binaries = false;
};

std::optional<PacketFormat> parse_packet_format(Term name);
Term packet_format_term(PacketFormat format);

constexpr bool is_http(ports::PacketType type) {
  return type == ports::PacketType::http || type == ports::PacketType::http_header;
}

// {http_request, ...}, {http_response, ...}, {http_header, ...}, http_eoh or {http_error, Line}.
Term http_term(Heap& heap, PacketFormat format, std::string_view line);
// {ssl_tls, Socket, ContentType, Version, Data}.
Term tls_record_term(Heap& heap, Term socket, std::string_view packet);

}  // namespace clause
