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

// The driver wakes the port when it is no longer busy.
void SocketPort::write_for_channel(ports::TaskBudget& budget) {
  std::string packets;
  for (; !socket_->busy() && !budget.exhausted() && channel_->take_output(packets); packets.clear()) {
    budget.charge_message(packets.size());
    // A failure shows as the end of the input.
    static_cast<void>(stream()->write_with_header(0, packets));
  }
}

void SocketPort::about_to_close(Term reason, bool is_silent) {
  if (channel_ == nullptr) return;
  if (reason.same_word("net_tick_timeout"_atom)) {
    // The peer has stopped reading, so the descriptor would stay for ever.
    stream()->disconnect(ports::QueuedOutput::discard);
  } else {
    for (std::string packets; channel_->take_output(packets); packets.clear()) {
      if (stream()->write_with_header(0, packets) != 0) break;
    }
  }
  if (!is_silent) channel_->port_closed(reason);
  channel_.reset();
}

}  // namespace clause
