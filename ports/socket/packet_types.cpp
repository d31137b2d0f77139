// ports/socket/packet_types.cpp: the headers of length-prefixed protocols, and the ends of lines.
#include "ports/socket/packet_types.h"

#include <climits>

#include "ports/framer.h"

namespace clause::ports {
namespace {

using Status = PacketExtent::Status;

constexpr PacketExtent kIncomplete{Status::incomplete};
constexpr PacketExtent kInvalid{Status::invalid};
constexpr size_t kTlsHeaderSize = 5;

bool exceeds(size_t size, size_t limit) { return limit != 0 && size > limit; }
uint8_t byte_at(std::string_view input, size_t index) { return static_cast<uint8_t>(input[index]); }
PacketExtent whole(std::string_view input, size_t length) {
  return {Status::complete, length, input.substr(0, length)};
}

// A packet whose header has been read.
PacketExtent sized(const PacketRules& rules, std::string_view input, size_t header, size_t body) {
  if (exceeds(body, rules.largest_body) || header + body > INT_MAX) return kInvalid;
  if (input.size() < header + body) return {Status::incomplete, header + body};
  return whole(input, header + body);
}

PacketExtent length_prefixed(const PacketRules& rules, std::string_view input) {
  const size_t width = header_width(rules.type);
  if (input.size() < width) return kIncomplete;
  PacketExtent extent = sized(rules, input, width, read_big_endian(input.substr(0, width)));
  if (extent.status == Status::complete) extent.body.remove_prefix(width);
  return extent;
}

PacketExtent asn1(const PacketRules& rules, std::string_view input) {
  constexpr uint8_t kLongTag = 0x1f;
  constexpr uint8_t kMore = 0x80;
  constexpr size_t kLongestTag = 255;
  size_t position = 1;
  if ((byte_at(input, 0) & kLongTag) == kLongTag) {
    while (position < input.size() && (byte_at(input, position) & kMore) != 0) ++position;
    ++position;
  }
  if (position > kLongestTag) return kInvalid;
  if (position >= input.size()) return kIncomplete;
  const uint8_t first = byte_at(input, position++);
  if ((first & kMore) == 0) return sized(rules, input, position, first);
  const size_t width = first - kMore;
  if (input.size() - position < width) return kIncomplete;
  if (width > 4) return kInvalid;
  return sized(rules, input, position + width, read_big_endian(input.substr(position, width)));
}

PacketExtent cdr(const PacketRules& rules, std::string_view input) {
  constexpr size_t kHeaderSize = 12;
  if (input.size() < kHeaderSize) return kIncomplete;
  if (!input.starts_with("GIOP")) return kInvalid;
  const auto length = static_cast<uint32_t>(read_big_endian(input.substr(8, 4)));
  const bool little_endian = (byte_at(input, 6) & 1) != 0;
  return sized(rules, input, kHeaderSize, little_endian ? __builtin_bswap32(length) : length);
}

PacketExtent sunrm(const PacketRules& rules, std::string_view input) {
  if (input.size() < 4) return kIncomplete;
  return sized(rules, input, 4, read_big_endian(input.substr(0, 4)) & INT_MAX);  // The top bit marks a last fragment.
}

PacketExtent fcgi(const PacketRules& rules, std::string_view input) {
  constexpr size_t kHeaderSize = 8;
  if (input.size() < kHeaderSize) return kIncomplete;
  if (byte_at(input, 0) != 1) return kInvalid;
  const size_t padding = byte_at(input, 6);
  PacketExtent extent = sized(rules, input, kHeaderSize, read_big_endian(input.substr(4, 2)) + padding);
  if (extent.status == Status::complete) extent.body.remove_suffix(padding);
  return extent;
}

PacketExtent tpkt(const PacketRules& rules, std::string_view input) {
  if (input.size() < 4) return kIncomplete;
  const size_t length = read_big_endian(input.substr(2, 2));
  return byte_at(input, 0) != 3 || length < 4 ? kInvalid : sized(rules, input, 4, length - 4);
}

PacketExtent ssl_tls(const PacketRules& rules, std::string_view input) {
  if (input.size() < kTlsHeaderSize) return kIncomplete;
  if (!is_ssl2_hello(input)) return sized(rules, input, kTlsHeaderSize, read_big_endian(input.substr(3, 2)));
  const size_t length = 2 + (read_big_endian(input.substr(0, 2)) & SHRT_MAX);
  return length < kTlsHeaderSize ? kInvalid : sized(rules, input, kTlsHeaderSize, length - kTlsHeaderSize);
}

PacketExtent line(const PacketRules& rules, std::string_view input) {
  const size_t delimiter = input.find(rules.delimiter);
  const bool ended = delimiter != std::string_view::npos;
  const size_t length = ended ? delimiter + 1 : input.size();
  if (exceeds(length, rules.largest_body)) return kInvalid;
  if (rules.longest_line != 0 && length >= rules.longest_line) return whole(input, rules.longest_line);
  return ended ? whole(input, length) : kIncomplete;
}

// A header goes on for as long as the next line starts with white space, so its end shows only in the byte after it.
PacketExtent http(const PacketRules& rules, std::string_view input) {
  const auto too_long = [&](size_t length) {
    return exceeds(length, rules.largest_body != 0 ? rules.largest_body : rules.longest_line);
  };
  for (size_t length = 0;;) {
    const size_t line_feed = input.find('\n', length);
    if (line_feed == std::string_view::npos) return too_long(input.size() + 1) ? kInvalid : kIncomplete;
    length = line_feed + 1;
    if (too_long(length)) return kInvalid;
    if (rules.type == PacketType::http || without_line_end(input.substr(0, length)).empty())
      return whole(input, length);
    if (length == input.size()) return kIncomplete;
    const bool continues = length > 2 && (input[length] == ' ' || input[length] == '\t');
    if (!continues) return whole(input, length);
  }
}

}  // namespace

PacketExtent measure_packet(const PacketRules& rules, std::string_view input) {
  if (input.empty()) return kIncomplete;
  switch (rules.type) {
    case PacketType::raw: return whole(input, input.size());
    case PacketType::length_1:
    case PacketType::length_2:
    case PacketType::length_4: return length_prefixed(rules, input);
    case PacketType::asn1: return asn1(rules, input);
    case PacketType::cdr: return cdr(rules, input);
    case PacketType::sunrm: return sunrm(rules, input);
    case PacketType::fcgi: return fcgi(rules, input);
    case PacketType::tpkt: return tpkt(rules, input);
    case PacketType::ssl_tls: return ssl_tls(rules, input);
    case PacketType::line: return line(rules, input);
    case PacketType::http:
    case PacketType::http_header: return http(rules, input);
  }
  return kInvalid;
}

std::string_view without_line_end(std::string_view line) {
  if (line.ends_with('\n')) line.remove_suffix(1);
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

bool is_ssl2_hello(std::string_view packet) { return (byte_at(packet, 0) & 0x80) != 0 && byte_at(packet, 2) == 1; }

}  // namespace clause::ports
