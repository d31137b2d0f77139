// tests/fuzz/distribution_target.cpp: the target for what another node sends after the handshake.
#include <algorithm>

#include "ports/framer.h"
#include "tests/fuzz/promises.h"
#include "tests/fuzz/targets.h"
#include "vm/data/compare.h"
#include "vm/distribution/control_message.h"
#include "vm/distribution/outbox.h"
#include "vm/distribution/packet_reader.h"

namespace clause::fuzz {
namespace {

using distribution::Incoming, distribution::PacketReader;

constexpr size_t kInputLimit = size_t{1} << 20;

Incoming read_to_end(PacketReader& reader, Heap& heap, std::string_view packet) {
  Incoming signal = reader.read(heap, packet);
  while (signal.status == Incoming::Status::decoding) signal = reader.resume();
  return signal;
}

// The sending end of a connection, and a reader at its other end.
class Loopback {
public:
  explicit Loopback(uint64_t flags) { outbox_.set_flags(flags); }

  void check(const Incoming& signal) {
    Heap heap;
    distribution::Payload payload(heap, outbox_.has_flag(distribution::flags::kAtomCache));
    const bool has_payload = !signal.payload.is_none();
    require(!has_payload || payload.encode_whole(signal.payload), "a payload can be encoded");
    require(outbox_.push(Term::nil(), signal.control, has_payload ? &payload : nullptr), "a signal can be sent");
    Incoming copy{Incoming::Status::nothing};
    while (copy.status == Incoming::Status::nothing) {
      require(outbox_.bytes() > 0, "the last packet completes a signal");
      copy = read_to_end(reader_, heap, outbox_.take_one());
    }
    require(copy.status == Incoming::Status::complete && outbox_.bytes() == 0, "what is sent is accepted");
    require(same(copy.control, signal.control) && copy.payload.is_none() != has_payload &&
                (!has_payload || same(copy.payload, signal.payload)),
            "a signal survives a round trip");
  }

private:
  distribution::Outbox outbox_;
  PacketReader reader_{SIZE_MAX / 2};
};

}  // namespace

bool node_signals(bytecode::Bytes input) {
  constexpr size_t kLengthBytes = 2;
  PacketReader reader(kInputLimit);
  Loopback oldest(distribution::flags::kMandatory);
  Loopback newest(distribution::flags::kOffered);
  size_t signals = 0;
  for (std::string_view rest = bytecode::as_text(input); rest.size() >= kLengthBytes;) {
    const std::string_view framed = rest.substr(kLengthBytes, ports::read_big_endian(rest.substr(0, kLengthBytes)));
    rest.remove_prefix(kLengthBytes + framed.size());
    const std::vector<uint8_t> packet(framed.begin(), framed.end());  // so that a sanitizer sees a read past its end
    Heap heap;
    const Incoming signal = read_to_end(reader, heap, bytecode::as_text(packet));
    if (signal.status == Incoming::Status::nothing) continue;
    if (signal.status == Incoming::Status::malformed) return false;
    if (!distribution::parse_signal(signal.control, signal.payload)) return false;
    oldest.check(signal);
    newest.check(signal);
    ++signals;
  }
  return signals > 0;
}

}  // namespace clause::fuzz
