// vm/distribution/connection.cpp: moving packets between a connection and its controller.
//
// Threads: a scheduler that is running the controller, or any that holds the lock of its port.
#include "vm/distribution/connection.h"

#include "vm/data/lists.h"
#include "vm/data/maps.h"
#include "vm/distribution/nodes.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/support/refusal.h"

namespace clause::distribution {
namespace {

void report_bad_packet(Term node) {
  const Term logger = find_name("logger"_atom);
  if (!logger.is_local_pid()) return;
  Heap heap;
  const Term format =
      string_from_bytes(heap, "The connection to ~p is closed: it sent a damaged or oversized packet~n");
  send_message(logger, heap.tuple("log"_atom, "error"_atom, format, heap.list(node), empty_map(heap)));
}

}  // namespace

bool Connection::State::take_packet(std::string& output) {
  if (phase != Phase::up || !outbox.take(output)) return false;
  ++packets_out;
  return true;
}

bool Connection::receive(std::string_view packet) {
  const bool is_valid = read(packet);
  if (!is_valid) report_bad_packet(node);
  return is_valid;
}

bool Connection::read(std::string_view packet) {
  try {
    const RefusalScope scope(Refusals::allowed);
    const std::lock_guard lock(reader_mutex_);
    Heap scratch;
    const Incoming signal = reader_.read(scratch, packet);
    if (signal.status == Incoming::Status::malformed) return false;
    const LockedConnection state(*this);
    ++state->packets_in;
    if (signal.status == Incoming::Status::incomplete || state->phase != Phase::up) return true;
    return state->ties.receive(scratch, signal.control, signal.payload);
  } catch (const Refusal&) {
    return false;
  }
}

// Many small packets go in one write.
bool Connection::take_output(std::string& packets) {
  constexpr size_t kEnoughBytes = size_t{64} * 1024, kLengthBytes = 4;
  const LockedConnection state(*this);
  while (packets.size() < kEnoughBytes && state->outbox.size() > 0) {
    const size_t start = packets.size();
    packets.append(kLengthBytes, '\0');
    if (!state->take_packet(packets)) {
      packets.resize(start);
      break;
    }
    size_t length = packets.size() - start - kLengthBytes;
    for (size_t index = kLengthBytes; index-- > 0; length >>= 8) packets[start + index] = static_cast<char>(length);
  }
  state->outbox.resume_senders();
  state->awaits_output = packets.empty();
  return !packets.empty();
}

void Connection::port_closed(Term reason) { close_connection(*this, reason); }

LockedConnection::~LockedConnection() {
  if (!state_.awaits_output || state_.outbox.size() == 0) return;
  state_.awaits_output = false;
  if (state_.controller.is_local_pid()) {
    send_message(state_.controller, "dist_data"_atom);
  } else {
    ports::wake(state_.port);
  }
}

}  // namespace clause::distribution
