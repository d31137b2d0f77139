// vm/socket/socket_channel.cpp: a socket that carries the packets of a PacketChannel.
//
// Threads: under the port's lock.
#include "vm/socket/socket_port.h"

namespace clause {

bool SocketPort::can_carry_channel() const {
  constexpr size_t kLengthBytes = 4;
  return channel_ == nullptr && stream() != nullptr && stream()->can_receive() &&
         ports::header_width(socket_->settings().packet) == kLengthBytes;
}

void SocketPort::carry(std::shared_ptr<PacketChannel> channel, size_t largest_packet) {
  ports::SocketSettings settings = socket_->settings();
  if (settings.packet_size == 0 || settings.packet_size > largest_packet) settings.packet_size = largest_packet;
  socket_->configure(settings);
  channel_ = std::move(channel);
  schedule();
}

// Each direction has a budget of its own, so that neither starves the other. All three give true if one was spent.
bool SocketPort::serve_channel(Heap& scratch) {
  const bool has_more_output = write_for_channel();
  const bool has_more_input = !receiver_ && read_for_channel(scratch);
  return is_open() && (has_more_output || has_more_input);
}

// The driver wakes the port when it is no longer busy.
bool SocketPort::write_for_channel() {
  ports::TaskBudget budget;
  while (!socket_->busy() && !budget.exhausted()) {
    const PacketChannel::Output packets = channel_->take_output();
    if (packets.empty()) break;
    budget.charge_message(packets.start.size() + packets.rest.size());
    // A failure shows as the end of the input.
    static_cast<void>(stream()->write_parts(packets.start, packets.rest));
  }
  return budget.exhausted();
}

ports::Received SocketPort::receive_for_channel() {
  if (!socket_->can_receive()) return {ports::Received::Status::end};
  return channel_place_.empty() ? stream()->receive_start() : stream()->receive_rest(channel_place_);
}

bool SocketPort::read_for_channel(Heap& scratch) {
  using Progress = PacketChannel::Progress;
  ports::TaskBudget budget;
  Progress progress = channel_is_decoding_ ? channel_->resume(scratch) : Progress::done;
  while (progress == Progress::done && socket_->active().wants_data() && !end_announced_ && !budget.exhausted()) {
    const size_t awaited = channel_place_.size();
    const ports::Received received = receive_for_channel();
    if (received.status == ports::Received::Status::nothing) break;
    if (received.status != ports::Received::Status::packet) {
      announce_end(scratch, received);
      break;
    }
    budget.charge_message(awaited + received.bytes.size());
    if (received.missing != 0) {
      progress = channel_->begin_packet(received.bytes, received.missing, channel_place_);
    } else {
      socket_->active().count_message();
      progress = awaited != 0 ? channel_->end_packet(scratch) : channel_->receive(scratch, received.bytes);
    }
  }
  if (progress == Progress::invalid) {
    stream()->disconnect(ports::QueuedOutput::discard);
    close("bad_packet"_atom);
  }
  if (!is_open()) return false;
  announce_passive(scratch);
  channel_is_decoding_ = progress == Progress::unfinished;
  socket_->settle(socket_->active().wants_data());
  return channel_is_decoding_ || budget.exhausted();
}

void SocketPort::about_to_close(Term reason, bool is_silent) {
  if (channel_ == nullptr) return;
  if (reason.same_word("net_tick_timeout"_atom)) {
    // The peer has stopped reading, so the descriptor would stay for ever.
    stream()->disconnect(ports::QueuedOutput::discard);
  } else {
    for (PacketChannel::Output packets = channel_->take_output(); !packets.empty(); packets = channel_->take_output()) {
      if (stream()->write_parts(packets.start, packets.rest) != 0) break;
    }
  }
  if (!is_silent) channel_->port_closed(reason);
  channel_.reset();
}

}  // namespace clause
