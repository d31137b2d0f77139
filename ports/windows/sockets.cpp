// ports/windows/sockets.cpp: opening and copying sockets, and their messages, which have no control data here.
//
// Threads: any.
#include <algorithm>

#include "ports/descriptors.h"
#include "ports/socket/messages.h"
#include "ports/socket/socket_calls.h"
#include "ports/socket/system_sockets.h"
#include "ports/windows/socket_api.h"

namespace clause::ports {
namespace {

using berkeley::socket_of;

constexpr DWORD kSocketFlags = WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT;
constexpr size_t kMostBytes = size_t{1} << 30;

UniqueDescriptor prepared(SOCKET socket) {
  if (socket == INVALID_SOCKET) {
    errno = berkeley::last_error();
    return {};
  }
  system::set_blocking(static_cast<int>(socket), false);
  return UniqueDescriptor(static_cast<int>(socket));
}

}  // namespace

std::vector<ControlMessage> parse_controls(std::string_view /*bytes*/) { return {}; }

namespace system {

int in_network_namespace(const std::string& path, const std::function<int()>& action) {
  return path.empty() ? action() : ENOTSUP;
}

UniqueDescriptor open_socket(int domain, int type, int protocol, const std::string& name_space) {
  berkeley::start();
  errno = ENOTSUP;
  if (!name_space.empty()) return {};
  return prepared(WSASocketW(domain, type, protocol, nullptr, 0, kSocketFlags));
}

UniqueDescriptor accept_connection(int listener) {
  UniqueDescriptor connection = prepared(accept(socket_of(listener), nullptr, nullptr));
  if (!connection && errno == ECONNRESET) errno = ECONNABORTED;
  return connection;
}

UniqueDescriptor copy_socket(int descriptor) {
  berkeley::start();
  WSAPROTOCOL_INFOW original{};
  if (WSADuplicateSocketW(socket_of(descriptor), GetCurrentProcessId(), &original) != 0)
    return prepared(INVALID_SOCKET);
  return prepared(WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &original, 0, kSocketFlags));
}

int receive_message(int descriptor, std::span<char> buffer, std::span<char> /*control*/, int flags,
                    IncomingMessage& message) {
  const auto size = static_cast<int>(std::min(buffer.size(), kMostBytes));
  int sender_size = sizeof message.sender.storage;
  const int count = recvfrom(socket_of(descriptor), buffer.data(), size, flags & ~berkeley::kTruncated,
                             message.sender.get(), &sender_size);
  const int code = count < 0 ? WSAGetLastError() : 0;
  // That nobody took a datagram is news only to a socket that has one peer.
  if (int type = 0; code == WSAECONNRESET && read_socket_type(descriptor, type) == 0 && type == SOCK_DGRAM) {
    return is_connected(descriptor) ? ECONNREFUSED : EAGAIN;
  }
  if (code != 0 && code != WSAEMSGSIZE && code != WSAESHUTDOWN) return berkeley::error_from(code);
  message.bytes = {buffer.data(), static_cast<size_t>(code == WSAEMSGSIZE ? size : std::max(count, 0))};
  message.flags = code == WSAEMSGSIZE ? berkeley::kTruncated : 0;
  // It is left alone for a stream.
  message.sender.size = message.sender.get()->sa_family != AF_UNSPEC ? static_cast<size_t>(sender_size) : 0;
  return 0;
}

int64_t send_message(int descriptor, std::string_view bytes, const NativeAddress* address,
                     std::span<const ControlMessage> controls, int flags) {
  errno = ENOTSUP;
  if (!controls.empty()) return -1;
  const int count =
      sendto(socket_of(descriptor), bytes.data(), static_cast<int>(std::min(bytes.size(), kMostBytes)), flags,
             address != nullptr ? address->get() : nullptr, address != nullptr ? static_cast<int>(address->size) : 0);
  if (count < 0) errno = berkeley::last_error();
  return count;
}

}  // namespace system
}  // namespace clause::ports
