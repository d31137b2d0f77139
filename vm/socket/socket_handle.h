// vm/socket/socket_handle.h: a socket of OTP's module `socket`, which is a reference and not a port.
//
// Processes make the system calls themselves, and nothing is read or written ahead of them. One that would have to wait
// leaves its select handle in the queue for that direction. The first in a queue has the turn: it is sent
// {'$socket', Socket, select, Handle} when the descriptor is ready, and keeps the turn until its call is complete, it
// cancels, or it exits. So the pieces of two large writes never mix.
// Threads: any, under the handle's lock, which every method needs unless it says otherwise.
// Invariant: an open handle holds a count on itself, and is closed at the latest when its owner exits.
#pragma once

#include <array>
#include <mutex>
#include <vector>

#include "ports/watch.h"
#include "vm/context/context.h"
#include "vm/memory/parcel.h"
#include "vm/memory/references.h"

namespace clause {

class SocketHandle final : public Resource {
public:
  using Lock = std::unique_lock<std::mutex>;

  enum class Operation : uint8_t { read, write, accept, connect };

  struct Counters {
    uint64_t tries = 0;
    uint64_t waits = 0;
    uint64_t fails = 0;
    uint64_t packets = 0;
    uint64_t bytes = 0;
    uint64_t largest = 0;
    uint64_t under_way = 0;  // The bytes of a packet that takes several calls.
  };

  // {ok, Reference} or {error, Posix}. Needs no lock.
  static Term open(Context& context, ports::UniqueDescriptor descriptor, bool is_stream);

  Lock lock() { return Lock(mutex_); }
  bool is_open() const { return watch_ != nullptr; }
  bool is_stream() const { return is_stream_; }
  int descriptor() const { return watch_->descriptor(); }
  // The caller must have a count of its own.
  void close();

  Term owner() const { return owner_; }
  bool set_owner(Term pid);  // Fails if that process is gone.
  // Tells that process of the socket now, and of its close later.
  void register_with(Term registry);

  // What prim_socket keeps with the socket, by name. The term is none() if there is nothing.
  Parcel& setting(Term name);

  bool has_turn(Operation operation, Term pid);
  // Queues the process, or replaces its select handle.
  void wait(Operation operation, Term pid, Term select_handle);
  void end_turn(Operation operation, Term pid);
  // From one to the other, the process keeps its place among the writers, so that nothing comes between its writes.
  void hold_turn(Term pid);
  void release_turn(Term pid);
  // ok, select_sent or not_found.
  Term cancel(Term select_handle);
  size_t count_waiting(Operation operation) const;
  Counters& counters(Operation operation) { return counters_[static_cast<size_t>(operation)]; }

  // Needs no lock.
  void process_exited(Term pid);

private:
  class Alarm;

  struct Request {
    Operation operation;
    Term pid;
    Parcel select_handle;
    bool is_notified = false;
    bool is_watched = false;  // Whether the process's exit will be heard of, which matters once another is behind it.
    bool is_held = false;
  };

  struct Queue {
    std::vector<Request> requests;
    bool is_armed = false;
  };

  SocketHandle(std::shared_ptr<ports::Watch> watch, bool is_stream) : watch_(std::move(watch)), is_stream_(is_stream) {}

  Queue& queue_for(Operation operation);
  static Request& request_of(Queue& queue, Operation operation, Term pid);
  template <class Predicate>
  void remove_requests(Queue& queue, Predicate predicate);
  void serve(Queue& queue);
  void notify(Queue& queue);
  Term socket_term(Heap& heap);

  std::mutex mutex_;
  std::shared_ptr<ports::Watch> watch_;  // Null once closed.
  const bool is_stream_;
  Term owner_ = Term::none();
  Term registry_ = Term::none();
  std::vector<std::pair<Term, Parcel>> settings_;
  Queue readers_;
  Queue writers_;
  std::array<Counters, 4> counters_;
};

}  // namespace clause
