// ports/windows/socket_watch.cpp: watches on sockets. Asio waits for a connection's input on the completion port, by a
// read of no bytes, and for all else in a thread that calls select().
//
// Threads: the Asio socket is used under its watch's mutex.
#include <algorithm>
#include <array>
#include <asio/generic/stream_protocol.hpp>
#include <mutex>

#include "ports/reactor_context.h"
#include "ports/socket/socket_calls.h"
#include "ports/watch.h"
#include "ports/windows/socket_api.h"

namespace clause::ports {
namespace {

// Asio asks this only whether the socket carries a stream of bytes.
struct Protocol : asio::generic::stream_protocol {
  explicit Protocol(bool is_connection) : stream_protocol(AF_UNSPEC, 0), is_connection_(is_connection) {}
  using endpoint = asio::generic::basic_endpoint<Protocol>;
  Protocol(int /*family*/, int /*protocol*/) : Protocol(false) {}
  int type() const { return is_connection_ ? SOCK_STREAM : SOCK_DGRAM; }

private:
  bool is_connection_;
};

class SocketWatch final : public Watch, public std::enable_shared_from_this<SocketWatch> {
public:
  explicit SocketWatch(UniqueDescriptor descriptor)
      : Watch(descriptor.get()), unassigned_(std::move(descriptor)), socket_(reactor_context()) {}

  void when_readable(std::shared_ptr<Waiter> waiter) override { wait(Socket::wait_read, std::move(waiter)); }
  void when_failed(std::shared_ptr<Waiter> waiter) override { wait(Socket::wait_error, std::move(waiter)); }

  // A connection that fails to be made does not become writable here.
  void when_writable(std::shared_ptr<Waiter> waiter) override {
    if (!has_connected_) has_connected_ = read_option(SO_TYPE) != SOCK_STREAM || system::is_connected(descriptor());
    if (!has_connected_) {
      waiter = std::make_shared<EitherWay>(weak_from_this(), std::move(waiter));
      wait(Socket::wait_error, waiter);
    }
    wait(Socket::wait_write, std::move(waiter));
  }

  int64_t read_some(std::span<char> buffer) override {
    const int count = recv(socket(), buffer.data(), static_cast<int>(buffer.size()), 0);
    if (count > 0 || (!was_reset_ && (count == 0 || WSAGetLastError() == WSAESHUTDOWN))) return std::max(count, 0);
    errno = was_reset_ ? ECONNRESET : berkeley::last_error();
    return -1;
  }

  // Windows takes a write of any size whole if it has room for one byte, which would leave the queue without a bound.
  int64_t write_some(std::string_view header, std::string_view body) override {
    constexpr size_t kMostBytes = size_t{256} << 10;
    std::array<WSABUF, 2> parts{
        {{static_cast<ULONG>(header.size()), const_cast<char*>(header.data())},
         {static_cast<ULONG>(std::min(body.size(), kMostBytes)), const_cast<char*>(body.data())}}};
    DWORD count = 0;
    if (WSASend(socket(), parts.data(), parts.size(), &count, 0, nullptr, nullptr) == 0) return count;
    errno = berkeley::last_error();
    return -1;
  }

  size_t readable_bytes() override {
    u_long count = 0;
    return ioctlsocket(socket(), FIONREAD, &count) == 0 ? count : 0;
  }

private:
  struct Socket : asio::basic_socket<Protocol, asio::io_context::executor_type> {
    using basic_socket::basic_socket;
  };

  // Calls the waiter for the first of two waits, and ends the other.
  class EitherWay final : public Waiter {
  public:
    EitherWay(std::weak_ptr<SocketWatch> watch, std::shared_ptr<Waiter> waiter)
        : watch_(std::move(watch)), waiter_(std::move(waiter)) {}

    void ready() override {
      const std::shared_ptr<Waiter> waiter = std::move(waiter_);
      if (!waiter) return;
      if (const auto watch = watch_.lock()) watch->end_waits();
      waiter->ready();
    }

  private:
    std::weak_ptr<SocketWatch> watch_;
    std::shared_ptr<Waiter> waiter_;
  };

  SOCKET socket() const { return berkeley::socket_of(descriptor()); }

  int read_option(int number) const {
    int value = 0, size = sizeof value;
    getsockopt(socket(), SOL_SOCKET, number, reinterpret_cast<char*>(&value), &size);
    return value;
  }

  // Only by its first wait is it known whether the socket listens.
  void wait(Socket::wait_type direction, std::shared_ptr<Waiter> waiter) {
    const std::lock_guard lock(mutex_);
    if (unassigned_) {
      asio::error_code error;
      socket_.assign(Protocol(read_option(SO_TYPE) == SOCK_STREAM && read_option(SO_ACCEPTCONN) == 0), socket(), error);
      // A copy of a socket that is on a completion port already cannot be put on it again, and is left to select().
      if (error) return wait_without_port(direction, std::move(waiter));
      unassigned_.release();
    }
    socket_.async_wait(direction, [weak = weak_from_this(), waiter = std::move(waiter)](const asio::error_code& error) {
      if (const auto watch = error == asio::error::connection_reset ? weak.lock() : nullptr) watch->was_reset_ = true;
      if (error != asio::error::operation_aborted || !weak.expired()) waiter->ready();
    });
  }

  void wait_without_port(Socket::wait_type direction, std::shared_ptr<Waiter> waiter) {
    constexpr std::chrono::milliseconds kPause{2};
    post_to_reactor_after(kPause, [weak = weak_from_this(), direction, waiter = std::move(waiter)] {
      const auto watch = weak.lock();
      if (!watch) return;
      fd_set wanted{1, {watch->socket()}};
      const auto set_for = [&](Socket::wait_type kind) { return direction == kind ? &wanted : nullptr; };
      const timeval no_time{};
      const bool is_ready = select(0, set_for(Socket::wait_read), set_for(Socket::wait_write),
                                   set_for(Socket::wait_error), &no_time) != 0;
      is_ready ? waiter->ready() : watch->wait_without_port(direction, waiter);
    });
  }

  // Their waiters are called, and wait again if they still want to.
  void end_waits() {
    const std::lock_guard lock(mutex_);
    asio::error_code ignored;
    socket_.cancel(ignored);
  }

  std::atomic<bool> has_connected_{false};
  std::atomic<bool> was_reset_{false};  // The wait may be the only call that hears of it.
  std::mutex mutex_;
  UniqueDescriptor unassigned_;
  Socket socket_;
};

}  // namespace

std::shared_ptr<Watch> Watch::adopt(UniqueDescriptor descriptor, int& error) {
  error = start_reactor();
  return error == 0 ? std::make_shared<SocketWatch>(std::move(descriptor)) : nullptr;
}

}  // namespace clause::ports
