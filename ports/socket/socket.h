// ports/socket/socket.h: what the drivers of stream and datagram sockets share.
//
// Threads: see ports/driver.h. Calls that give an int return 0 or an errno. One that would have to wait returns EAGAIN
// (or EINPROGRESS) instead, and the port is woken when it is worth trying again.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "ports/driver.h"
#include "ports/socket/address.h"
#include "ports/socket/messages.h"
#include "ports/socket/packet_types.h"

namespace clause::ports {

// The options that the driver keeps, as opposed to the kernel. An accepted socket starts with its listener's.
struct SocketSettings {
  static constexpr size_t kDefaultBuffer = 9216;

  SocketSettings() { active.set(ActiveMode::Kind::passive); }

  ActiveMode active;
  PacketType packet = PacketType::raw;
  bool http_binaries = false;
  char line_delimiter = '\n';
  bool binary = false;
  bool delivers_as_port = false;
  bool exit_on_close = true;
  bool show_econnreset = false;
  bool delay_send = false;
  bool send_timeout_close = false;
  bool read_ahead = true;
  bool debug = false;
  bool exclusiveaddruse = false;
  bool reuseaddr = false;  // For Windows, which has nothing to set and so nothing to ask.
  bool non_block_send = false;
  bool has_priority = false;  // The kernel does not pass that option on to an accepted socket.
  size_t packet_size = 0;
  size_t header = 0;
  size_t buffer = kDefaultBuffer;
  size_t high_watermark = BusyLimits().high;
  size_t low_watermark = BusyLimits().low;
  size_t high_msgq_watermark = BusyLimits().high;
  size_t low_msgq_watermark = BusyLimits().low;
  size_t read_packets = 5;
  std::optional<int64_t> send_timeout;
};

struct Traffic {
  uint64_t bytes = 0;
  uint64_t packets = 0;
  uint64_t largest = 0;
  uint64_t deviations = 0;  // The sum of each packet's distance from the average size at the time.

  void count(size_t size) {
    bytes += size;
    ++packets;
    largest = std::max<uint64_t>(largest, size);
    const uint64_t average = bytes / packets;
    deviations += size > average ? size - average : average - size;
  }
};

struct Received {
  enum class Status : uint8_t { nothing, packet, end, failure };

  Status status = Status::nothing;
  int error = 0;
  PacketType type = PacketType::raw;
  std::string_view bytes;  // Valid until the next call to any socket on this thread.
  SocketAddress sender;    // For a datagram, as is the next.
  std::vector<Ancillary> ancillary;
  size_t missing = 0;  // Of a packet whose bytes are only its start: see StreamSocket::receive_start().
};

class Socket : public Driver {
public:
  // One of these two is called first. The namespace is a path, or empty.
  int open(Family family, int protocol, const std::string& name_space, std::weak_ptr<Waker> waker);
  int adopt(Family family, UniqueDescriptor descriptor, std::weak_ptr<Waker> waker);

  Family family() const { return family_; }
  // The one that was last named. As on OTP, naming another does not move the socket, but decides whose interfaces are
  // listed through it.
  const std::optional<std::string>& name_space() const { return name_space_; }
  void set_name_space(std::string path) { name_space_ = std::move(path); }
  int descriptor() const { return watch_ ? watch_->descriptor() : -1; }
  int bind(const SocketAddress& address) const;
  virtual int connect(const SocketAddress& address);
  int local_address(SocketAddress& address) const;
  int peer_address(SocketAddress& address) const;

  const SocketSettings& settings() const { return settings_; }
  virtual void configure(const SocketSettings& settings) { settings_ = settings; }
  ActiveMode& active() { return settings_.active; }

  // While others use the descriptor, the socket takes no input from it.
  bool is_lent() const { return lent_; }
  virtual void set_lent(bool lent) { lent_ = lent; }

  virtual bool is_stream() const = 0;
  virtual bool can_receive() const = 0;
  // The next packet; in raw mode, a length other than zero asks for exactly that many bytes.
  virtual Received receive(size_t length) = 0;
  // Ends a round of receive() calls. Unless more input is wanted, it stays in the kernel, where it holds the peer back.
  virtual void settle(bool /*is_wanted*/) {}

  const Traffic& received() const { return received_; }
  const Traffic& sent() const { return sent_; }
  uint64_t bytes_read() const override { return received_.bytes; }

protected:
  enum class Direction : uint8_t { read, write };

  void wake_when_ready(Direction direction);
  void release_descriptor() { watch_.reset(); }
  const std::shared_ptr<Watch>& watch() const { return watch_; }
  const std::weak_ptr<Waker>& waker() const { return waker_; }
  void count_received(size_t size) { received_.count(size); }
  void count_sent(size_t size) { sent_.count(size); }

private:
  class Alarm;

  std::shared_ptr<Watch> watch_;
  std::weak_ptr<Waker> waker_;
  std::array<std::shared_ptr<Alarm>, 2> alarms_;  // By direction.
  Family family_ = Family::unspecified;
  bool lent_ = false;
  std::optional<std::string> name_space_;
  SocketSettings settings_;
  Traffic received_;
  Traffic sent_;
};

}  // namespace clause::ports
