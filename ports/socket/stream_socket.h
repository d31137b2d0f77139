// ports/socket/stream_socket.h: the driver of TCP and Unix domain stream sockets, listening or connected.
//
// Threads: see socket.h. The I/O thread reads while a caller or an active owner wants input, within the same bound as
// for pipes. With `read_ahead` off, the port itself reads, and only what the next packet needs.
#pragma once

#include "ports/socket/socket.h"

namespace clause::ports {

class StreamSocket final : public Socket {
public:
  enum class State : uint8_t { fresh, listening, connecting, connected, disconnected };

  State state() const { return state_; }
  bool is_stream() const override { return true; }
  bool can_receive() const override { return state_ == State::connected; }
  void configure(const SocketSettings& settings) override;
  void set_lent(bool lent) override;

  int listen(int backlog);
  int accept(UniqueDescriptor& connection);

  int connect(const SocketAddress& address) override;
  int finish_connecting();
  // For an adopted descriptor that is connected already.
  void start_streams();

  Received receive(size_t length) override { return receive_packet(length, /*may_split=*/false); }
  // For packets with a length in front. Of a long one it may give only the start, so that the rest need not be copied.
  // The caller then calls receive_rest() until that gives a packet, with no bytes, which is when `place` is empty.
  Received receive_start() { return receive_packet(0, /*may_split=*/true); }
  Received receive_rest(std::span<char>& place);
  void settle(bool is_wanted) override;
  // Reads what has arrived, without waiting for the I/O thread to notice it.
  void catch_up();
  int put_back(std::string_view bytes);
  // Drops what has been read, as after a packet that is not valid.
  void drop_input();

  int write(std::string_view command) override { return write_with_header(header_width(settings().packet), command); }
  int write_with_header(size_t width, std::string_view command);
  // Both parts go as they are, in one call to the system.
  int write_parts(std::string_view first, std::string_view second);
  int write_failure() const { return output() ? output()->error() : 0; }
  // The writing side is shut once what is queued has been written.
  int shut_down(bool reading, bool writing);

  // Gives up the descriptor, as close() does, while the port stays open.
  void disconnect(QueuedOutput queued) { close(queued, nullptr); }
  void close(QueuedOutput queued, std::function<void()> done) override;

private:
  int refusal_to_write() const;
  int finish_write(size_t bytes);
  PacketExtent measure(std::string_view input, size_t length) const;
  PacketType next_packet_type() const;
  Received receive_packet(size_t length, bool may_split);
  Received take(const PacketExtent& extent);
  Received take_start(const PacketExtent& extent);
  Received end_of_input(int error) const;
  bool read_ahead(const PacketExtent& extent);
  bool read_for(const PacketExtent& extent, size_t length);
  void configure_output();

  State state_ = State::fresh;
  std::shared_ptr<OwnedInput> input_;
  uint64_t direct_until_ = 0;  // The number of the first packet that the I/O thread reads again.
  bool starved_ = false;       // The last receive() found only a part of what it wanted.
  bool within_http_headers_ = false;
  bool shut_for_writing_ = false;
};

}  // namespace clause::ports
