// ports/framer.cpp: stream, packet and line framing.
#include "ports/framer.h"

#include <algorithm>

namespace clause::ports {
namespace {

std::optional<Frame> first_packet(std::string_view input, size_t width) {
  if (input.size() < width) return std::nullopt;
  const size_t length = read_big_endian(input.substr(0, width));
  if (input.size() - width < length) return std::nullopt;
  return Frame{input.substr(width, length), width + length};
}

Frame line_piece(std::string_view input, size_t limit) {
  const std::string_view piece = input.substr(0, limit);
  return {piece, piece.size(), LineEnd::noeol};
}

}  // namespace

size_t read_big_endian(std::string_view bytes) {
  size_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

std::optional<Frame> Framer::first_frame(std::string_view input) {
  if (input.empty()) return std::nullopt;
  if (framing_.kind == Framing::Kind::packet) return first_packet(input, framing_.size);
  if (framing_.kind == Framing::Kind::line) return first_line(input);
  const std::string_view piece = input.substr(0, kLargestStreamPiece);
  return Frame{piece, piece.size()};
}

std::optional<Frame> Framer::first_line(std::string_view input) {
  const size_t limit = framing_.size;
  const std::string_view window = input.substr(0, limit + 2);  // The longest whole line, and CRLF.
  const size_t line_feed = window.find('\n', searched_);
  const bool terminated = line_feed != std::string_view::npos;
  std::string_view text = window.substr(0, line_feed);
  if (text.ends_with('\r')) text.remove_suffix(1);  // Part of the line end, or may yet turn out to be.

  searched_ = 0;
  if (text.size() > limit) return line_piece(input, limit);
  if (terminated) return Frame{text, line_feed + 1, LineEnd::eol};
  searched_ = window.size();
  return std::nullopt;
}

std::optional<Frame> Framer::unterminated_rest(std::string_view input) const {
  if (framing_.kind != Framing::Kind::line || input.empty()) return std::nullopt;
  return line_piece(input, framing_.size);
}

size_t PayloadCounter::count(std::string_view bytes) {
  if (header_width_ == 0) return bytes.size();
  size_t payload = 0;
  while (!bytes.empty()) {
    if (header_seen_ < header_width_) {
      length_ = length_ << 8 | static_cast<uint8_t>(bytes.front());
      ++header_seen_;
      bytes.remove_prefix(1);
    } else {
      const size_t part = std::min(length_, bytes.size());
      length_ -= part;
      payload += part;
      bytes.remove_prefix(part);
    }
    if (header_seen_ == header_width_ && length_ == 0) header_seen_ = 0;
  }
  return payload;
}

std::optional<PacketHeader> PacketHeader::make(size_t width, size_t length) {
  if (width > 0 && length >> (8 * width) != 0) return std::nullopt;
  PacketHeader header;
  header.width_ = width;
  for (size_t i = 0; i < width; ++i) header.bytes_[i] = static_cast<char>(length >> (8 * (width - 1 - i)));
  return header;
}

}  // namespace clause::ports
