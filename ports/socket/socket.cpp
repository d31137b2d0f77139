// ports/socket/socket.cpp: opening, naming and configuring a socket.
//
// Threads: under the port's lock, except that an Alarm rings on the I/O thread.
#include "ports/socket/socket.h"

#include <cerrno>

#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

int query_address(system::End end, int descriptor, SocketAddress& address) {
  NativeAddress native;
  const int error = system::read_socket_name(descriptor, end, native);
  if (error == 0) address = from_native(native);
  return error;
}

template <class Call>
int with_address(Call call, int descriptor, const SocketAddress& address) {
  const std::optional<NativeAddress> native = to_native(address);
  return native ? call(descriptor, *native) : EINVAL;
}

}  // namespace

// Wakes the port once the socket is ready, however many times it was asked to.
class Socket::Alarm final : public Waiter {
public:
  explicit Alarm(std::weak_ptr<Waker> waker) : waker_(std::move(waker)) {}
  bool try_set() { return !set_.exchange(true); }

  void ready() override {
    set_.store(false);
    wake(waker_);
  }

private:
  std::weak_ptr<Waker> waker_;
  std::atomic<bool> set_{false};
};

int Socket::open(Family family, int protocol, const std::string& name_space, std::weak_ptr<Waker> waker) {
  if (!name_space.empty()) name_space_ = name_space;
  const int type = is_stream() ? system::kStreamType : system::kDatagramType;
  UniqueDescriptor descriptor = system::open_socket(native_family(family), type, protocol, name_space);
  return descriptor ? adopt(family, std::move(descriptor), std::move(waker)) : errno;
}

int Socket::adopt(Family family, UniqueDescriptor descriptor, std::weak_ptr<Waker> waker) {
  int error = 0;
  family_ = family;
  waker_ = std::move(waker);
  watch_ = Watch::adopt(std::move(descriptor), error);
  return error;
}

int Socket::bind(const SocketAddress& address) const {
  return with_address(system::bind_socket, descriptor(), address);
}
int Socket::connect(const SocketAddress& address) {
  return with_address(system::connect_socket, descriptor(), address);
}
int Socket::local_address(SocketAddress& address) const {
  return query_address(system::End::own, descriptor(), address);
}

int Socket::peer_address(SocketAddress& address) const {
  return watch_ ? query_address(system::End::peer, descriptor(), address) : ENOTCONN;
}

void Socket::wake_when_ready(Direction direction) {
  std::shared_ptr<Alarm>& alarm = alarms_[static_cast<size_t>(direction)];
  if (!alarm) alarm = std::make_shared<Alarm>(waker_);
  if (!alarm->try_set()) return;
  if (direction == Direction::read) {
    watch_->when_readable(alarm);
  } else {
    watch_->when_writable(alarm);
  }
}

}  // namespace clause::ports
