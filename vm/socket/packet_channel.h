// vm/socket/packet_channel.h: what takes a stream socket's packets in place of its owner, and gives it packets to
// write. A connection to another node is one.
//
// Threads: the port calls these with its lock held.
#pragma once

#include <span>
#include <string_view>

#include "vm/memory/heap.h"

namespace clause {

class PacketChannel {
public:
  enum class Progress : uint8_t {
    done,
    unfinished,  // it has had its time slice, and wants resume() before any other packet
    invalid,     // which ends the connection
  };

  // Some packets, each behind its length in four bytes.
  struct Output {
    bool empty() const { return start.empty(); }
    std::string_view start;
    std::string_view rest;  // the end of the last packet, if that is left where it lies, in a long binary
  };

  virtual ~PacketChannel() = default;

  virtual Progress receive(Heap& scratch, std::string_view packet) = 0;
  // In place of receive(), for a packet that is still on its way. The first gives the place for the missing bytes, and
  // the second follows once that is full. The place is the port's until then, or until it lets go of the channel.
  virtual Progress begin_packet(std::string_view start, size_t missing, std::span<char>& place) = 0;
  virtual Progress end_packet(Heap& scratch) = 0;
  virtual Progress resume(Heap& scratch) = 0;
  // Valid until the next call. If it has none, it wakes the port when it has.
  virtual Output take_output() = 0;
  virtual void port_closed(Term reason) = 0;
};

}  // namespace clause
