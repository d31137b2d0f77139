// tests/fuzz/packet_target.cpp: the target for the framing of ports, and the packet types of sockets.
#include <vector>

#include "ports/framer.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"
#include "vm/socket/packet_terms.h"

namespace clause::fuzz {
namespace {

using Frames = std::vector<std::pair<std::string_view, ports::LineEnd>>;
using Status = ports::PacketExtent::Status;

// The frames of the input when it arrives `step` bytes at a time.
Frames frames(ports::Framing framing, std::string_view input, size_t step) {
  Frames found;
  ports::Framer framer(framing);
  size_t start = 0;
  for (size_t end = 0; end < input.size();) {
    end = std::min(end + step, input.size());
    while (const auto frame = framer.first_frame(input.substr(start, end - start))) {
      require(frame->length > 0 && frame->length <= end - start, "a frame lies within the input");
      found.emplace_back(frame->payload, frame->line_end);
      start += frame->length;
    }
  }
  while (const auto rest = framer.unterminated_rest(input.substr(start))) {
    require(rest->length > 0 && rest->length <= input.size() - start, "the last line lies within the input");
    found.emplace_back(rest->payload, rest->line_end);
    start += rest->length;
  }
  return found;
}

void read_port_frames(ports::Framing framing, std::string_view input, size_t step) {
  const Frames whole = frames(framing, input, input.size());
  require(whole == frames(framing, input, step), "frames do not depend on how the bytes arrive");
  if (framing.kind != ports::Framing::Kind::packet) return;
  size_t payload = 0;
  for (const auto& [frame, line_end] : whole) payload += frame.size();
  const std::string_view framed = input.substr(0, payload + whole.size() * framing.size);
  ports::PayloadCounter counter(framing.size);
  for (size_t start = 0; start < framed.size(); start += step) payload -= counter.count(framed.substr(start, step));
  require(payload == 0, "the payload that is counted is the payload that is framed");
}

bool read_socket_packets(const ports::PacketRules& rules, std::string_view input) {
  Heap heap;
  const size_t size = input.size();
  while (!input.empty()) {
    const ports::PacketExtent extent = ports::measure_packet(rules, input);
    if (extent.status == Status::incomplete) {
      require(extent.length == 0 || extent.length > input.size(), "an incomplete packet asks for more");
    }
    if (extent.status != Status::complete) break;
    require(extent.length > 0 && extent.length <= input.size(), "a packet lies within the input");
    require(extent.body.size() <= extent.length, "a body lies within its packet");
    if (rules.type != ports::PacketType::raw) {
      require(ports::measure_packet(rules, input.substr(0, extent.length - 1)).status == Status::incomplete,
              "a packet waits for its last byte");
    }
    if (is_http(rules.type)) check_term(heap, http_term(heap, {rules.type, size % 2 == 0}, extent.body));
    if (rules.type == ports::PacketType::ssl_tls) check_term(heap, tls_record_term(heap, Term::nil(), extent.body));
    input.remove_prefix(extent.length);
  }
  return input.size() < size;
}

}  // namespace

bool packets(bytecode::Bytes input) {
  if (input.size() < 2) return false;
  const size_t kind = input[0];
  const size_t limit = input[1];
  const std::string_view stream = bytecode::as_text(input.subspan(2));
  read_port_frames({ports::Framing::Kind::packet, size_t{1} << kind % 3}, stream, 1 + kind % 5);
  read_port_frames({ports::Framing::Kind::line, limit + 1}, stream, 1 + kind % 5);
  const auto type = static_cast<ports::PacketType>(kind % (static_cast<size_t>(ports::PacketType::http_header) + 1));
  return read_socket_packets({type, limit % 2 == 0 ? 0 : limit, limit % 3 == 0 ? 0 : limit}, stream);
}

}  // namespace clause::fuzz
