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

template <class Read>
PacketChannel::Progress Connection::take_in(Heap& scratch, Read read) {
  try {
    const RefusalScope scope(Refusals::allowed);
    const std::lock_guard lock(reader_mutex_);
    if (is_closed()) return Progress::done;
    const Incoming signal = read();
    if (signal.status == Incoming::Status::nothing) return Progress::done;
    if (signal.status == Incoming::Status::decoding) return Progress::unfinished;
    if (signal.status == Incoming::Status::complete && deliver(scratch, signal)) return Progress::done;
  } catch (const Refusal&) {
    // Whatever the reason, the signal is lost, and so the connection must end.
  }
  report_bad_packet(node);
  return Progress::invalid;
}

bool Connection::deliver(Heap& scratch, const Incoming& signal) {
  const std::optional<Arrival> arrival = parse_signal(signal.control, signal.payload);
  if (!arrival) return false;
  if (arrival->operation == Operation::send) {
    receive_message(*arrival);
  } else {
    LockedConnection(*this)->ties.receive(scratch, *arrival);
  }
  return true;
}

PacketChannel::Progress Connection::receive(Heap& scratch, std::string_view packet) {
  return take_in(scratch, [&] {
    packets_in_.store(packets_in() + 1, std::memory_order_relaxed);
    return reader_.read(scratch, packet);
  });
}

// Once the connection is closed, nothing takes the rest of the packet, and so nothing more can be read.
PacketChannel::Progress Connection::begin_packet(std::string_view start, size_t missing, std::span<char>& place) {
  Heap unused;
  take_in(unused, [&] {
    packets_in_.store(packets_in() + 1, std::memory_order_relaxed);
    const std::optional<std::span<char>> room = reader_.begin_packet(start, missing);
    if (room) place = *room;
    return Incoming{room ? Incoming::Status::nothing : Incoming::Status::malformed};
  });
  return place.empty() ? Progress::invalid : Progress::done;
}

PacketChannel::Progress Connection::end_packet(Heap& scratch) {
  return take_in(scratch, [&] { return reader_.end_packet(); });
}

PacketChannel::Progress Connection::resume(Heap& scratch) {
  return take_in(scratch, [&] { return reader_.resume(); });
}

PacketChannel::Output Connection::take_output() {
  const LockedConnection state(*this);
  const Output packets = state->outbox.take_all();
  state->awaits_output = packets.empty();
  return packets;
}

void Connection::port_closed(Term reason) { close_connection(*this, reason); }

void Connection::open(State& state, uint64_t flags) {
  state.phase = Phase::up;
  state.outbox.set_flags(flags);
  uses_atom_cache_.store(state.outbox.has_flag(flags::kAtomCache), std::memory_order_relaxed);
}

void Connection::stop_receiving() {
  const std::lock_guard lock(reader_mutex_);
  is_closed_.store(true, std::memory_order_release);
  reader_.clear();
}

LockedConnection::~LockedConnection() {
  if (!state_.awaits_output || state_.outbox.bytes() == 0) return;
  state_.awaits_output = false;
  if (state_.controller.is_local_pid()) {
    send_message(state_.controller, "dist_data"_atom);
  } else {
    ports::wake(state_.port);
  }
}

}  // namespace clause::distribution
