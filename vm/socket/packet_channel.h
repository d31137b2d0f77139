// vm/socket/packet_channel.h: what takes a stream socket's packets in place of its owner, and gives it packets to
// write. A connection to another node is one.
//
// Threads: the port calls these with its lock held.
#pragma once

#include <string>
#include <string_view>

#include "vm/term/term.h"

namespace clause {

class PacketChannel {
public:
  virtual ~PacketChannel() = default;

  // Gives false if the packet is not valid, which ends the connection.
  virtual bool receive(std::string_view packet) = 0;
  // Appends some packets, each behind its length in four bytes. If it has none, it gives false, and wakes the port when
  // it has.
  virtual bool take_output(std::string& packets) = 0;
  virtual void port_closed(Term reason) = 0;
};

}  // namespace clause
