// vm/socket/socket_port.cpp: serving a socket's callers and its owner.
//
// Threads: under the port's lock. A listener takes the lock of a connection that it has accepted, never the reverse.
#include "vm/socket/socket_port.h"

#include <algorithm>
#include <cerrno>

#include "ports/reactor.h"
#include "vm/context/process_hooks.h"
#include "vm/data/lists.h"
#include "vm/data/posix_error.h"
#include "vm/erlang_ports/port_table.h"
#include "vm/erlang_ports/port_terms.h"
#include "vm/memory/references.h"
#include "vm/process/messages.h"
#include "vm/process/port_signals.h"
#include "vm/socket/address_terms.h"
#include "vm/socket/packet_terms.h"

namespace clause {
namespace {

using ports::Received;
using ports::StreamSocket;
using Caller = SocketPort::Caller;

constexpr size_t kLongestReceive = size_t{64} * 1024 * 1024;

Term error_term(Heap& heap, Term reason) { return heap.tuple("error"_atom, reason); }

bool is_same(Caller left, Caller right) {
  return left.number.same_word(right.number) && left.is_asynchronous == right.is_asynchronous;
}

bool remove_caller(std::vector<Caller>& callers, Caller caller) {
  return std::erase_if(callers, [caller](Caller other) { return is_same(other, caller); }) > 0;
}

// The given terms, then the datagram's sender, its ancillary data if it has any, and its bytes.
template <class... Terms>
Term datagram_tuple(Heap& heap, const Received& datagram, Term data, Terms... first) {
  const Term host = host_term(heap, datagram.sender);
  const Term port = Term::small(datagram.sender.port);
  if (datagram.ancillary.empty()) return heap.tuple(first..., host, port, data);
  return heap.tuple(first..., host, port, ancillary_term(heap, datagram.ancillary), data);
}

}  // namespace

SocketPort::SocketPort(bool is_stream) {
  if (is_stream) {
    socket_ = std::make_unique<StreamSocket>();
  } else {
    socket_ = std::make_unique<ports::DatagramSocket>();
  }
}

int SocketPort::adopt(ports::Family family, ports::UniqueDescriptor descriptor) {
  const int error = socket_->adopt(family, std::move(descriptor), waker());
  ports::SocketAddress peer;
  if (error == 0 && stream() != nullptr && socket_->peer_address(peer) == 0) stream()->start_streams();
  return error;
}

StreamSocket* SocketPort::stream() const {
  return socket_->is_stream() ? static_cast<StreamSocket*>(socket_.get()) : nullptr;
}

ports::DatagramSocket* SocketPort::datagrams() const {
  return socket_->is_stream() ? nullptr : static_cast<ports::DatagramSocket*>(socket_.get());
}

Term SocketPort::describe(Heap& heap) const {
  return string_from_bytes(heap, socket_->is_stream() ? "tcp_inet" : "udp_inet");
}

Term SocketPort::connect(Heap& heap, Caller caller, const ports::SocketAddress& address) {
  const int error = socket_->connect(address);
  if (error == 0) start_delivery();
  if (error != EINPROGRESS) return posix_status(heap, error);
  connector_ = caller;
  wake_by(caller.deadline);
  return Term::none();
}

Term SocketPort::accept(Heap& heap, Caller caller) {
  if (stream() == nullptr) return posix_status(heap, EINVAL);
  const Term result = acceptors_.empty() ? try_accept(heap, caller) : Term::none();
  if (!result.is_none()) return result;
  acceptors_.push_back(caller);
  wake_by(caller.deadline);
  return result;
}

Term SocketPort::try_accept(Heap& heap, Caller caller) {
  ports::UniqueDescriptor descriptor;
  int error = stream()->accept(descriptor);
  if (error == EAGAIN) return Term::none();
  if (error != 0) return posix_status(heap, error);
  if (!has_room_for_port()) return heap.tuple("error"_atom, "system_limit"_atom);

  const auto connection = Port::create<SocketPort>(true);
  connection->socket_->configure(socket_->settings());
  if (caller.is_asynchronous) connection->socket_->active().set(ports::ActiveMode::Kind::passive);
  error = connection->socket_->adopt(socket_->family(), std::move(descriptor), connection->waker());
  if (error != 0) return posix_status(heap, error);
  connection->stream()->start_streams();

  const Term id = connection->open_for(caller.pid);
  if (const LockedPort opened{id}) {
    if (!send_link_from_port(id, caller.pid)) opened->close_silently();
  }
  return heap.tuple("ok"_atom, id);
}

Term SocketPort::receive(Heap& heap, Caller caller, size_t length) {
  const bool has_own_length = socket_->is_stream() && socket_->settings().packet != ports::PacketType::raw;
  if (socket_->active().wants_data() || (has_own_length && length != 0)) return posix_status(heap, EINVAL);
  if (length > kLongestReceive) return posix_status(heap, ENOMEM);
  if (receiver_ && is_alive(receiver_->caller.pid)) return posix_status(heap, EALREADY);
  receiver_.reset();
  const Term result = try_receive(heap, length);
  if (!result.is_none()) return result;
  receiver_ = {caller, length};
  wake_by(caller.deadline);
  return result;
}

Term SocketPort::try_receive(Heap& heap, size_t length) {
  const Received received = socket_->receive(length);
  Term result = Term::none();
  if (received.status == Received::Status::packet) {
    const Term data = packet_term(heap, received);
    result = heap.tuple("ok"_atom, socket_->is_stream() ? data : datagram_tuple(heap, received, data));
  } else if (received.status != Received::Status::nothing) {
    result = is_plain_end(received) ? error_term(heap, "closed"_atom) : posix_status(heap, received.error);
    if (stream() != nullptr && stream()->can_receive()) {
      // With exit_on_close off, the program can still answer a peer that has finished, or sent a packet too long.
      const bool is_broken = received.error != 0 && received.error != EMSGSIZE;
      if (is_broken || socket_->settings().exit_on_close) stream()->disconnect(ports::QueuedOutput::write);
      if (received.error == EMSGSIZE) stream()->drop_input();
    }
  }
  socket_->settle(result.is_none());
  return result;
}

Term SocketPort::await_room(Heap& heap, Caller caller) {
  if (stream() == nullptr) return posix_status(heap, EINVAL);
  if (!socket_->busy()) return send_result(heap, stream()->write_failure());
  senders_.push_back(caller);
  return Term::none();
}

// Those who wait in port_command are resumed by the port's task, so the keeper's end must wake that.
void SocketPort::claim(Term sender, Term keeper) {
  struct WakeAtEnd final : Attachment {
    explicit WakeAtEnd(std::weak_ptr<ports::Waker> task) : port(std::move(task)) {}
    ~WakeAtEnd() override {
      if (const auto task = port.lock()) task->wake();
    }
    std::weak_ptr<ports::Waker> port;
  };
  static const char key = 0;
  claim_ = {sender, keeper};
  run_on_process(keeper, [port = waker()](Context* context) {
    auto guard = std::make_unique<WakeAtEnd>(port);
    if (context != nullptr) attachment(*context, &key) = std::move(guard);
  });
}

Term SocketPort::keeper_in_the_way(Term sender) {
  if (claim_ && !is_alive(claim_->keeper)) claim_.reset();
  return claim_ && !claim_->sender.same_word(sender) ? claim_->keeper : Term::none();
}

Term SocketPort::send_result(Heap& heap, int error) const {
  if (error != EPIPE && error != ECONNRESET) return posix_status(heap, error);
  const bool shown = socket_->settings().show_econnreset && stream()->write_failure() != 0;
  return error_term(heap, shown ? "econnreset"_atom : "closed"_atom);
}

Term SocketPort::cancel(Heap& heap, Caller caller) {
  Term result = Term::none();
  if (receiver_ && is_same(receiver_->caller, caller)) {
    // What has arrived by now came first, even if the I/O thread has yet to see it.
    if (stream() != nullptr) stream()->catch_up();
    result = try_receive(heap, receiver_->length);
    receiver_.reset();
    socket_->settle(false);
  } else if (connector_ && is_same(*connector_, caller)) {
    connector_.reset();
  } else if (remove_caller(senders_, caller)) {
    if (socket_->settings().send_timeout_close) {
      stream()->disconnect(ports::QueuedOutput::discard);
      schedule();
    }
  } else if (!remove_caller(acceptors_, caller)) {
    return Term::none();
  }
  return result.is_none() ? error_term(heap, "timeout"_atom) : result;
}

void SocketPort::reply(Heap& scratch, Caller caller, Term result) const {
  send_message(caller.pid, caller.is_asynchronous
                               ? scratch.tuple("inet_async"_atom, id(), caller.number, result)
                               : scratch.tuple(reference_with_number(scratch, caller.number), result));
}

std::vector<Caller> SocketPort::waiting_callers() const {
  std::vector<Caller> callers = acceptors_;
  if (connector_) callers.push_back(*connector_);
  if (receiver_) callers.push_back(receiver_->caller);
  callers.insert(callers.end(), senders_.begin(), senders_.end());
  return callers;
}

// A timer cannot be cancelled, so one is set only if none is due sooner.
void SocketPort::wake_by(Clock::time_point deadline) {
  if (deadline >= next_wake_) return;
  next_wake_ = deadline;
  const auto delay = std::chrono::ceil<std::chrono::microseconds>(deadline - Clock::now());
  ports::post_to_reactor_after(delay, [port = waker()] { ports::wake(port); });
}

void SocketPort::expire_requests(Heap& scratch) {
  if (next_wake_ == Clock::time_point::max()) return;
  const Clock::time_point now = Clock::now();
  if (now < next_wake_) return;
  next_wake_ = Clock::time_point::max();
  for (const Caller caller : waiting_callers()) {
    if (caller.deadline <= now) {
      reply(scratch, caller, cancel(scratch, caller));
    } else {
      wake_by(caller.deadline);
    }
  }
}

void SocketPort::deliver_now() {
  if (deliver()) schedule();
}

void SocketPort::start_delivery() {
  if (socket_->active().wants_data()) wait_for_owner();
}

bool SocketPort::is_accepting() const {
  return std::ranges::any_of(acceptors_, [](Caller caller) { return is_alive(caller.pid); });
}

bool SocketPort::deliver() {
  Heap scratch;
  ports::TaskBudget budget;
  serve_connector(scratch);
  serve_acceptors(scratch, budget);
  serve_senders(scratch);
  serve_receiver(scratch);
  expire_requests(scratch);
  announce_passive(scratch);
  if (channel_ != nullptr) return serve_channel(scratch);
  if (!receiver_ && socket_->active().wants_data()) {
    serve_owner(scratch, budget);
  } else if (!receiver_) {
    socket_->settle(false);
  }
  return is_open() && budget.exhausted();
}

void SocketPort::serve_connector(Heap& scratch) {
  if (!connector_) return;
  const int error = stream()->finish_connecting();
  if (error == EINPROGRESS) return;
  reply(scratch, *connector_, posix_status(scratch, error));
  connector_.reset();
}

void SocketPort::serve_acceptors(Heap& scratch, ports::TaskBudget& budget) {
  while (!acceptors_.empty() && !budget.exhausted()) {
    const Caller first = acceptors_.front();
    if (is_alive(first.pid)) {
      const Term result = try_accept(scratch, first);
      if (result.is_none()) return;
      reply(scratch, first, result);
    }
    acceptors_.erase(acceptors_.begin());
    budget.charge_message(0);
  }
}

void SocketPort::serve_senders(Heap& scratch) {
  if (senders_.empty() || socket_->busy()) return;
  const Term result = send_result(scratch, stream()->can_receive() ? stream()->write_failure() : EPIPE);
  for (const Caller sender : senders_) reply(scratch, sender, result);
  senders_.clear();
}

void SocketPort::serve_receiver(Heap& scratch) {
  if (!receiver_) return;
  if (is_alive(receiver_->caller.pid)) {
    const Term result =
        socket_->can_receive() ? try_receive(scratch, receiver_->length) : error_term(scratch, "closed"_atom);
    if (result.is_none()) return;
    reply(scratch, receiver_->caller, result);
  }
  receiver_.reset();
}

void SocketPort::serve_owner(Heap& scratch, ports::TaskBudget& budget) {
  if (stream() != nullptr && stream()->state() == StreamSocket::State::disconnected) {
    announce_end(scratch, {Received::Status::end});
    return;
  }
  if (!socket_->can_receive() || end_announced_) return;

  // One message that was asked for by itself cannot flood anyone.
  const bool once = socket_->active().kind() == ports::ActiveMode::Kind::once;
  size_t room = once ? 1 : room_in_mailbox(owner(), kMailboxLimit);
  for (; socket_->active().wants_data() && !budget.exhausted(); --room) {
    if (room == 0) {
      wait_for_owner();
      break;
    }
    const Received received = socket_->receive(0);
    if (received.status == Received::Status::nothing) break;
    if (received.status != Received::Status::packet && stream() != nullptr) {
      announce_end(scratch, received);
      break;
    }
    budget.charge_message(received.bytes.size());
    if (received.status == Received::Status::packet) socket_->active().count_message();
    tell(owner(), packet_message(scratch, received));
    announce_passive(scratch);
  }
  socket_->settle(socket_->active().wants_data());
}

void SocketPort::announce_passive(Heap& scratch) {
  while (socket_->active().take_passive_notice()) {
    tell(owner(), scratch.tuple(socket_->is_stream() ? "tcp_passive"_atom : "udp_passive"_atom, id()));
  }
}

bool SocketPort::is_plain_end(const Received& received) const {
  const bool reset = received.error == ECONNRESET || received.error == EPIPE;
  return received.status == Received::Status::end || (reset && !socket_->settings().show_econnreset);
}

void SocketPort::announce_end(Heap& scratch, const Received& received) {
  const bool closes = socket_->settings().exit_on_close;
  // The owner gets a message instead of an exit signal.
  if (closes && unlink(owner())) send_unlink_from_port(id(), owner());
  if (!std::exchange(end_announced_, true)) {
    if (!is_plain_end(received)) {
      tell(owner(), scratch.tuple("tcp_error"_atom, id(), posix_error(received.error)));
    }
    tell(owner(), scratch.tuple("tcp_closed"_atom, id()));
  }
  if (closes) close("normal"_atom);
}

Term SocketPort::packet_term(Heap& heap, const Received& packet) const {
  const ports::SocketSettings& settings = socket_->settings();
  if (is_http(packet.type)) return http_term(heap, {packet.type, settings.http_binaries}, packet.bytes);
  if (packet.type == ports::PacketType::ssl_tls) return tls_record_term(heap, id(), packet.bytes);
  if (!settings.binary || settings.header > packet.bytes.size()) return string_from_bytes(heap, packet.bytes);
  const Term rest = make_binary(heap, packet.bytes.substr(settings.header));
  return string_from_bytes(heap, packet.bytes.substr(0, settings.header), rest);
}

Term SocketPort::packet_message(Heap& heap, const Received& packet) const {
  if (packet.status == Received::Status::failure) return heap.tuple("udp_error"_atom, id(), posix_error(packet.error));
  const Term data = packet_term(heap, packet);
  if (!socket_->is_stream()) return datagram_tuple(heap, packet, data, "udp"_atom, id());
  if (packet.type == ports::PacketType::ssl_tls) return data;
  if (is_http(packet.type)) return heap.tuple("http"_atom, id(), data);
  if (socket_->settings().delivers_as_port) return heap.tuple(id(), heap.tuple("data"_atom, data));
  return heap.tuple("tcp"_atom, id(), data);
}

void SocketPort::closing() {
  Heap scratch;
  for (const Caller caller : waiting_callers()) reply(scratch, caller, error_term(scratch, "closed"_atom));
}

}  // namespace clause
