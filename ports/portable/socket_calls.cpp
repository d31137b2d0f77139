// ports/portable/socket_calls.cpp: the calls that POSIX and Winsock have in common.
//
// Threads: any.
#include "ports/socket/socket_calls.h"

#include <socket_api.h>

#include <algorithm>
#include <cstring>

namespace clause::ports::system {
namespace {

using berkeley::socket_of;

int error_of(int result) { return result == 0 ? 0 : berkeley::last_error(); }

template <class Value>
int read_option(int descriptor, int number, Value& value) {
  socklen_t size = sizeof value;
  return error_of(getsockopt(socket_of(descriptor), SOL_SOCKET, number, reinterpret_cast<char*>(&value), &size));
}

int write_option(int descriptor, int level, int number, const void* value, size_t size) {
  const auto length = static_cast<socklen_t>(size);
  return error_of(setsockopt(socket_of(descriptor), level, number, static_cast<const char*>(value), length));
}

bool is_linger(int level, int number, size_t size) {
  return level == SOL_SOCKET && number == SO_LINGER && size == sizeof(Lingering);
}

}  // namespace

const int kStreamType = SOCK_STREAM, kDatagramType = SOCK_DGRAM;
const int kPeekFlag = MSG_PEEK, kTruncatedFlag = berkeley::kTruncated;

int bind_socket(int descriptor, const NativeAddress& address) {
  return error_of(bind(socket_of(descriptor), address.get(), static_cast<socklen_t>(address.size)));
}

int listen_on_socket(int descriptor, int backlog) { return error_of(listen(socket_of(descriptor), backlog)); }

int connect_socket(int descriptor, const NativeAddress& address) {
  const int error = error_of(connect(socket_of(descriptor), address.get(), static_cast<socklen_t>(address.size)));
  return error == berkeley::kConnectHasBegun ? EINPROGRESS : error;
}

int take_socket_error(int descriptor) {
  int code = 0;
  const int error = read_option(descriptor, SO_ERROR, code);
  return error != 0 ? error : berkeley::error_from(code);
}

bool is_connected(int descriptor) {
  NativeAddress peer;
  return berkeley::has_finished_connecting(socket_of(descriptor)) && read_socket_name(descriptor, End::peer, peer) == 0;
}

int shut_down_socket(int descriptor, bool reading, bool writing) {
  const int how = !writing ? berkeley::kShutReading : reading ? berkeley::kShutBoth : berkeley::kShutWriting;
  return error_of(shutdown(socket_of(descriptor), how));
}

int read_socket_name(int descriptor, End end, NativeAddress& address) {
  socklen_t size = sizeof address.storage;
  const int error =
      error_of((end == End::peer ? getpeername : getsockname)(socket_of(descriptor), address.get(), &size));
  address.size = static_cast<size_t>(size);
  return error;
}

int read_socket_type(int descriptor, int& type) { return read_option(descriptor, SO_TYPE, type); }

int set_option(int descriptor, int level, int number, std::string_view value) {
  if (number == kNoSuchOption) return ENOPROTOOPT;
  if (!is_linger(level, number, value.size()))
    return write_option(descriptor, level, number, value.data(), value.size());
  Lingering wanted;
  std::memcpy(static_cast<void*>(&wanted), value.data(), sizeof wanted);
  linger setting{};
  setting.l_onoff = static_cast<decltype(setting.l_onoff)>(wanted.is_on);
  setting.l_linger = static_cast<decltype(setting.l_linger)>(wanted.seconds);
  return write_option(descriptor, level, number, &setting, sizeof setting);
}

int get_option(int descriptor, int level, int number, std::string& value) {
  if (number == kNoSuchOption) return ENOPROTOOPT;
  if (is_linger(level, number, value.size())) {
    linger setting{};
    const int error = read_option(descriptor, SO_LINGER, setting);
    const Lingering found{setting.l_onoff, setting.l_linger};
    std::memcpy(value.data(), &found, sizeof found);
    return error;
  }
  auto size = static_cast<socklen_t>(value.size());
  if (const int error = error_of(getsockopt(socket_of(descriptor), level, number, value.data(), &size))) return error;
  value.resize(static_cast<size_t>(size));
  return 0;
}

Closing settle_lingering(int descriptor) {
  linger setting{};
  if (read_option(descriptor, SO_LINGER, setting) != 0 || setting.l_onoff == 0) return Closing::orderly;
  if (setting.l_linger == 0) return Closing::reset;
  setting = {};
  write_option(descriptor, SOL_SOCKET, SO_LINGER, &setting, sizeof setting);
  return Closing::orderly;
}

int control_socket(int descriptor, int request, std::span<char> argument) {
  return error_of(berkeley::control(socket_of(descriptor), request, argument.data()));
}

}  // namespace clause::ports::system
