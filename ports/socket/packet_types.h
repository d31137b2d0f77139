// ports/socket/packet_types.h: where a packet ends, for each packet type of sockets and erlang:decode_packet/3.
//
// Threads: pure functions.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace clause::ports {

enum class PacketType : uint8_t {
  raw,
  length_1,
  length_2,
  length_4,
  asn1,
  cdr,
  sunrm,
  fcgi,
  tpkt,
  ssl_tls,
  line,
  http,  // A request or status line.
  http_header,
};

// Of the length that is put before output, and taken off input.
constexpr size_t header_width(PacketType type) {
  if (type == PacketType::length_4) return 4;
  if (type == PacketType::length_2) return 2;
  return type == PacketType::length_1 ? 1 : 0;
}

struct PacketRules {
  PacketType type = PacketType::raw;
  size_t largest_body = 0;  // Zero means no limit, here and below.
  size_t longest_line = 0;  // A longer line is cut into pieces; one of HTTP is invalid, unless largest_body is set.
  char delimiter = '\n';
};

struct PacketExtent {
  enum class Status : uint8_t { complete, incomplete, invalid };

  Status status;
  size_t length = 0;      // Of the whole packet; zero if that is not known yet.
  std::string_view body;  // What is delivered of a complete one.
};

PacketExtent measure_packet(const PacketRules& rules, std::string_view input);

// A line of HTTP without its LF or CRLF.
std::string_view without_line_end(std::string_view line);

// An SSL 2 hello, with which old clients open a TLS connection.
bool is_ssl2_hello(std::string_view packet);

}  // namespace clause::ports
