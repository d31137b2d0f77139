// ports/socket/datagram_socket.cpp: sending and receiving datagrams with their ancillary data.
//
// Threads: under the port's lock.
#include "ports/socket/datagram_socket.h"

#include <cerrno>

#include "ports/socket/socket_calls.h"
#include "ports/trickle.h"

namespace clause::ports {

Received DatagramSocket::receive(size_t /*length*/) {
  if (is_lent()) return {};
  constexpr size_t kControlSize = 256;
  IncomingMessage message;
  const int error = message.receive(descriptor(), IncomingMessage::kLargestDatagram, kControlSize, 0);
  if (error == EAGAIN) {
    wake_when_ready(Direction::read);
    return {};
  }
  if (error != 0) return {Received::Status::failure, error};
  if ((message.flags & system::kTruncatedFlag) != 0) return {Received::Status::failure, EMSGSIZE};
  count_received(message.bytes.size());
  return {.status = Received::Status::packet,
          .bytes = message.bytes,
          .sender = from_native(message.sender),
          .ancillary = ancillary_in(message.controls)};
}

int DatagramSocket::send(const SocketAddress& destination, std::span<const Ancillary> ancillary,
                         std::string_view bytes) {
  Trickle::end();
  const std::optional<NativeAddress> native = to_native(destination);
  const std::optional<std::vector<ControlMessage>> controls = controls_for(ancillary);
  if (!native || !controls) return EINVAL;
  const NativeAddress* const address = destination.family != Family::unspecified ? &*native : nullptr;
  if (system::send_message(descriptor(), bytes, address, *controls, 0) < 0)
    return errno == EDESTADDRREQ ? EINVAL : errno;
  count_sent(bytes.size());
  return 0;
}

void DatagramSocket::close(QueuedOutput queued, std::function<void()> done) {
  release_descriptor();
  close_streams({}, queued, std::move(done));
}

}  // namespace clause::ports
