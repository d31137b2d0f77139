// ports/posix/socket_messages.cpp: recvmsg, sendmsg, the layout of control messages, and copying a socket.
//
// Threads: any.
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "ports/descriptors.h"
#include "ports/socket/messages.h"
#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

std::string encode_controls(std::span<const ControlMessage> controls) {
  std::string bytes;
  for (const auto& [level, type, data] : controls) {
    cmsghdr header{};
    header.cmsg_len = CMSG_LEN(data.size());
    header.cmsg_level = level;
    header.cmsg_type = type;
    const size_t start = bytes.size();
    bytes.resize(start + CMSG_SPACE(data.size()));
    std::memcpy(&bytes[start], &header, sizeof header);
    data.copy(&bytes[start + CMSG_LEN(0)], data.size());
  }
  return bytes;
}

}  // namespace

std::vector<ControlMessage> parse_controls(std::string_view bytes) {
  std::vector<ControlMessage> controls;
  while (bytes.size() >= CMSG_LEN(0)) {
    cmsghdr header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.cmsg_len < CMSG_LEN(0)) break;
    const std::string_view data = bytes.substr(CMSG_LEN(0), header.cmsg_len - CMSG_LEN(0));
    controls.push_back({header.cmsg_level, header.cmsg_type, std::string(data)});
    bytes.remove_prefix(std::min<size_t>(bytes.size(), CMSG_SPACE(data.size())));
  }
  return controls;
}

int system::receive_message(int descriptor, std::span<char> buffer, std::span<char> control, int flags,
                            IncomingMessage& message) {
  iovec piece{buffer.data(), buffer.size()};
  msghdr header{message.sender.get(), sizeof message.sender.storage, &piece, 1, control.data()};
  header.msg_controllen = control.size();
  const ssize_t count = recvmsg(descriptor, &header, flags | MSG_DONTWAIT);
  if (count < 0) return errno;
  // With MSG_TRUNC, the count is of the whole datagram.
  message.bytes = {buffer.data(), std::min(buffer.size(), static_cast<size_t>(count))};
  message.sender.size = header.msg_namelen;
  message.controls = parse_controls({control.data(), header.msg_controllen});
  message.flags = header.msg_flags;
  return 0;
}

int64_t system::send_message(int descriptor, std::string_view bytes, const NativeAddress* address,
                             std::span<const ControlMessage> controls, int flags) {
  iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  std::string control = encode_controls(controls);
  msghdr header{nullptr, 0, &piece, 1, control.empty() ? nullptr : control.data()};
  header.msg_controllen = control.size();
  if (address != nullptr) {
    header.msg_name = const_cast<sockaddr*>(address->get());
    header.msg_namelen = static_cast<socklen_t>(address->size);
  }
  return sendmsg(descriptor, &header, flags | MSG_DONTWAIT);
}

UniqueDescriptor system::copy_socket(int descriptor) {
  UniqueDescriptor copy = duplicate(descriptor);
  if (copy) set_blocking(copy.get(), false);
  return copy;
}

}  // namespace clause::ports
