// vm/distribution/connection.h: one connection to another node, from the first attempt until it is lost.
//
// It is pending while OTP's net_kernel makes the handshake, and signals wait in its outbox. Then it gets a controller,
// which carries the packets: a socket's port, or a process that calls erlang:dist_ctrl_get_data/1 and its kin.
// Threads: any. Locks are taken in this order: a port's, the table of nodes', a connection's reader's, a connection's,
// an inbox's.
#pragma once

#include <mutex>

#include "ports/waker.h"
#include "vm/distribution/packet_reader.h"
#include "vm/distribution/ties.h"
#include "vm/socket/packet_channel.h"

namespace clause::distribution {

class Connection final : public PacketChannel {
public:
  enum class Phase : uint8_t { pending, up, closed };

  struct State {
    explicit State(Term node) : ties(node, outbox) {}
    bool is_visible() const { return outbox.has_flag(flags::kPublished); }

    Phase phase = Phase::pending;
    Outbox outbox;
    Ties ties;
    Term controller = Term::none();
    Term input_handler = Term::none();
    std::weak_ptr<ports::Waker> port;
    bool awaits_output = false;  // the controller is to be told when there is some
    bool gives_sizes = false;    // the option get_size
    size_t packets_out = 0;      // by a controller that is a process
  };

  Connection(Term other_node, int64_t number) : node(other_node), id(number), state_(other_node) {}

  // The dist_handle() of OTP's functions.
  Term handle(Heap& heap) const { return heap.tuple(node, Term::small(id)); }

  // These need no lock, and take the connection's. A packet that is not valid is reported to the logger.
  Progress receive(Heap& scratch, std::string_view packet) override;
  Progress begin_packet(std::string_view start, size_t missing, std::span<char>& place) override;
  Progress end_packet(Heap& scratch) override;
  Progress resume(Heap& scratch) override;
  Output take_output() override;
  void port_closed(Term reason) override;

  // Once this returns, no more signals arrive. It comes before the change of phase.
  void stop_receiving();
  void open(State& state, uint64_t flags);

  // These take no lock.
  bool is_closed() const { return is_closed_.load(std::memory_order_acquire); }
  bool uses_atom_cache() const { return uses_atom_cache_.load(std::memory_order_relaxed); }
  size_t packets_in() const { return packets_in_.load(std::memory_order_relaxed); }

  const Term node;
  const int64_t id;

private:
  friend class LockedConnection;

  template <class Read>
  Progress take_in(Heap& scratch, Read read);
  bool deliver(Heap& scratch, const Incoming& signal);

  std::atomic<bool> is_closed_{false};
  std::atomic<bool> uses_atom_cache_{false};
  std::mutex mutex_;
  State state_;
  std::mutex reader_mutex_;  // taken first, so that decoding holds up no sender
  PacketReader reader_{input_limit()};
  std::atomic<size_t> packets_in_{0};
};

// Holds a connection's lock. As it lets go, it tells the controller of any new output.
class LockedConnection {
public:
  explicit LockedConnection(Connection& connection) : state_(connection.state_), lock_(connection.mutex_) {}
  ~LockedConnection();

  Connection::State* operator->() const { return &state_; }
  Connection::State& operator*() const { return state_; }

private:
  Connection::State& state_;
  std::lock_guard<std::mutex> lock_;
};

}  // namespace clause::distribution
