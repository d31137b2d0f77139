// vm/socket/socket_port.h: a socket as a port: the callers that wait on it, and the messages of its active modes.
//
// A call that cannot finish at once leaves a Caller here and gives none(); the port's task later sends that process
// {Reference, Result}, or {inet_async, Socket, Number, Result} if it did not wait. Results are sent under the port's
// lock, so a caller that cancels either removes its request or has the result in its mailbox already: nothing is lost
// in between. Threads: see vm/erlang_ports/port.h.
#pragma once

#include <chrono>
#include <optional>

#include "ports/socket/datagram_socket.h"
#include "ports/socket/stream_socket.h"
#include "vm/erlang_ports/port.h"
#include "vm/socket/packet_channel.h"

namespace clause {

class SocketPort final : public Port {
public:
  using Clock = std::chrono::steady_clock;

  struct Caller {
    Term pid;
    Term number;  // Of a reference, unless the request is asynchronous.
    bool is_asynchronous = false;
    Clock::time_point deadline = Clock::time_point::max();  // A caller that waits keeps its own time.
  };

  explicit SocketPort(bool is_stream);

  // Both return 0 or an errno. An adopted stream socket that has a peer is connected.
  int open(ports::Family family, int protocol, const std::string& name_space) {
    return socket_->open(family, protocol, name_space, waker());
  }
  int adopt(ports::Family family, ports::UniqueDescriptor descriptor);

  ports::Socket& driver() override { return *socket_; }
  // One of these is null.
  ports::StreamSocket* stream() const;
  ports::DatagramSocket* datagrams() const;
  Term describe(Heap& heap) const override;

  // These give what gen_tcp does, or none() if the caller has to wait.
  Term connect(Heap& heap, Caller caller, const ports::SocketAddress& address);
  Term accept(Heap& heap, Caller caller);
  Term receive(Heap& heap, Caller caller, size_t length);
  Term await_room(Heap& heap, Caller caller);
  // Gives the result of a request that has timed out, or none() if it has been sent already.
  Term cancel(Heap& heap, Caller caller);

  bool is_accepting() const;

  // What sockname and peername give instead of the truth; none() unless a program has set one.
  Parcel& stated_name(bool of_peer) { return stated_names_[of_peer ? 1 : 0]; }

  // While a file is sent piece by piece, nobody else may write. The claim lasts as long as its keeper, a process.
  void claim(Term sender, Term keeper);
  // The keeper of another sender's claim, or none().
  Term keeper_in_the_way(Term sender);

  // `ok`, or the error that a sender is told of for this errno.
  Term send_result(Heap& heap, int error) const;
  // After a change that may let more be delivered.
  void deliver_now();
  // For a new connection. Delivery starts once its owner's time slice has ended, so that the owner can first hand it
  // over, even if the peer has already sent all that it had and closed.
  void start_delivery();

  // From then on the channel gets every packet that the owner would, and the end of the connection if one is larger.
  bool can_carry_channel() const;
  void carry(std::shared_ptr<PacketChannel> channel, size_t largest_packet);
  using Port::waker;

private:
  struct Receiver {
    Caller caller;
    size_t length;
  };
  struct Claim {
    Term sender;
    Term keeper;
  };

  bool deliver() override;
  bool is_busy() override { return !keeper_in_the_way(Term::none()).is_none() || Port::is_busy(); }
  void about_to_close(Term reason, bool is_silent) override;
  void closing() override;
  bool serve_channel(Heap& scratch);
  bool write_for_channel();
  bool read_for_channel(Heap& scratch);
  ports::Received receive_for_channel();

  void reply(Heap& scratch, Caller caller, Term result) const;
  std::vector<Caller> waiting_callers() const;
  void wake_by(Clock::time_point deadline);
  void expire_requests(Heap& scratch);

  void serve_connector(Heap& scratch);
  void serve_acceptors(Heap& scratch, ports::TaskBudget& budget);
  void serve_senders(Heap& scratch);
  void serve_receiver(Heap& scratch);
  void serve_owner(Heap& scratch, ports::TaskBudget& budget);

  Term try_accept(Heap& heap, Caller caller);
  Term try_receive(Heap& heap, size_t length);
  Term packet_term(Heap& heap, const ports::Received& packet) const;
  Term packet_message(Heap& heap, const ports::Received& packet) const;
  bool is_plain_end(const ports::Received& received) const;
  void announce_end(Heap& scratch, const ports::Received& received);
  void announce_passive(Heap& scratch);

  std::unique_ptr<ports::Socket> socket_;
  std::shared_ptr<PacketChannel> channel_;
  std::span<char> channel_place_;  // for the rest of a packet that has begun
  std::optional<Caller> connector_;
  std::optional<Receiver> receiver_;
  std::optional<Claim> claim_;
  std::vector<Caller> acceptors_;
  std::vector<Caller> senders_;
  Clock::time_point next_wake_ = Clock::time_point::max();
  std::array<Parcel, 2> stated_names_;
  bool end_announced_ = false;
  bool channel_is_decoding_ = false;
};

}  // namespace clause
