// ports/socket/datagram_socket.h: the driver of UDP and Unix domain datagram sockets.
//
// Threads: see socket.h. Datagrams wait in the kernel until the port takes them, and are never queued for sending.
#pragma once

#include <span>

#include "ports/socket/socket.h"

namespace clause::ports {

class DatagramSocket final : public Socket {
public:
  bool is_stream() const override { return false; }
  bool can_receive() const override { return true; }
  Received receive(size_t length) override;

  // An unspecified destination means the one that the socket is connected to.
  int send(const SocketAddress& destination, std::span<const Ancillary> ancillary, std::string_view bytes);
  int write(std::string_view command) override { return send({}, {}, command); }
  void close(QueuedOutput queued, std::function<void()> done) override;
};

}  // namespace clause::ports
