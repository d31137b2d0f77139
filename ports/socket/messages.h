// ports/socket/messages.h: messages with their control data, for ports and for OTP's `socket` alike.
//
// Threads: any. Each thread has one buffer for all the messages that it receives.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ports/socket/address.h"

namespace clause::ports {

struct ControlMessage {
  int level;
  int type;
  std::string data;
};

// From the system's own layout.
std::vector<ControlMessage> parse_controls(std::string_view bytes);

// A datagram's type of service, time to live or traffic class, under the name of its socket option.
struct Ancillary {
  std::string_view name;
  int value;
};

std::vector<Ancillary> ancillary_in(std::span<const ControlMessage> controls);
// Fails for a name that is not one of the three.
std::optional<std::vector<ControlMessage>> controls_for(std::span<const Ancillary> items);

class IncomingMessage {
public:
  static constexpr size_t kLargestDatagram = size_t{256} * 1024;  // Above a local socket's limit, by default.

  // Reads at most `size` bytes, and never more than 64 MiB. Returns 0 or an errno.
  int receive(int descriptor, size_t size, size_t control_size, int request_flags);

  std::string_view bytes;  // Valid while this object is, and until the thread next receives a message.
  NativeAddress sender;
  std::vector<ControlMessage> controls;
  int flags = 0;

private:
  std::unique_ptr<char[]> large_buffer_;
};

namespace system {

// The address may be null. Gives the number of bytes sent, or -1 with errno set.
int64_t send_message(int descriptor, std::string_view bytes, const NativeAddress* address,
                     std::span<const ControlMessage> controls, int flags);

// Fills in the message, whose bytes are then in `buffer`. Returns 0 or an errno.
int receive_message(int descriptor, std::span<char> buffer, std::span<char> control, int flags,
                    IncomingMessage& message);

}  // namespace system

}  // namespace clause::ports
