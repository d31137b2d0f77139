// ports/framer.h: cuts the input of a descriptor or child port into messages, and makes the headers of its output.
//
// Threads: none of its own.
// Invariant: the messages depend only on the bytes, not on how they were split into reads (stream mode aside).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace clause::ports {

struct Framing {
  enum class Kind : uint8_t { stream, packet, line };
  Kind kind = Kind::stream;
  size_t size = 0;  // Of a packet's header, or of the longest whole line.

  size_t header_width() const { return kind == Kind::packet ? size : 0; }
};

enum class LineEnd : uint8_t { none, eol, noeol };

struct Frame {
  std::string_view payload;
  size_t length = 0;  // Of the input that it takes up, with its header or line end.
  LineEnd line_end = LineEnd::none;
};

class Framer {
public:
  static constexpr size_t kLargestStreamPiece = size_t{64} * 1024;

  explicit Framer(Framing framing) : framing_(framing) {}

  // The frame at the start of `input`, if all of it is there. Until one is found, each call must pass the same bytes
  // as the last, and perhaps more.
  std::optional<Frame> first_frame(std::string_view input);

  // What is delivered of an incomplete frame once the input has ended.
  std::optional<Frame> unterminated_rest(std::string_view input) const;

private:
  std::optional<Frame> first_line(std::string_view input);

  Framing framing_;
  size_t searched_ = 0;  // This much of an incomplete line holds no LF, so a long line is searched only once.
};

// The big-endian length that precedes a packet. A width of zero gives an empty header.
class PacketHeader {
public:
  // Fails if the length does not fit.
  static std::optional<PacketHeader> make(size_t width, size_t length);
  std::string_view view() const { return {bytes_.data(), width_}; }

private:
  std::array<char, 4> bytes_{};
  size_t width_ = 0;
};

// Tells payload from packet headers as the bytes are read, which may be long before they are framed.
class PayloadCounter {
public:
  explicit PayloadCounter(size_t header_width = 0) : header_width_(header_width) {}
  // How many of these next bytes of the input are payload.
  size_t count(std::string_view bytes);

private:
  size_t header_width_;
  size_t header_seen_ = 0;
  size_t length_ = 0;  // What has been seen of the header; after that, the payload yet to come.
};

size_t read_big_endian(std::string_view bytes);

}  // namespace clause::ports
