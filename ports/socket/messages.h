// ports/socket/messages.h: calls on a socket's descriptor, for ports and for OTP's `socket` alike: messages with their
// control data, options, and lingering.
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
#include "ports/unique_descriptor.h"

namespace clause::ports {

struct ControlMessage {
  int level;
  int type;
  std::string data;
};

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

// The address is a sockaddr structure, or empty. Gives the number of bytes sent, or -1 with errno set.
ssize_t send_message(int descriptor, std::string_view bytes, std::string_view address,
                     std::span<const ControlMessage> controls, int flags);

// Both return 0 or an errno. A value comes to get_option() with the size to ask for.
int set_option(int descriptor, int level, int number, std::string_view value);
int get_option(int descriptor, int level, int number, std::string& value);

// Another descriptor for the same socket, which no longer blocks. Sets errno if it fails.
UniqueDescriptor copy_socket(int descriptor);

enum class Closing : uint8_t { orderly, reset };

// Says how the socket will close, and cancels any time to linger but zero: close(2) would wait it out, and the kernel
// sends what is left all the same.
Closing settle_lingering(int descriptor);

}  // namespace clause::ports
