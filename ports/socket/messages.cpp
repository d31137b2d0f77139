// ports/socket/messages.cpp: recvmsg, sendmsg, and the layout of control messages.
//
// Threads: any.
#include "ports/socket/messages.h"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "ports/socket/system_sockets.h"
#include "ports/system.h"

namespace clause::ports {
namespace {

constexpr std::array<std::string_view, 3> kAncillaryNames = {"tos", "ttl", "tclass"};
constexpr size_t kLargestRead = size_t{64} * 1024 * 1024;
constexpr size_t kLargestControl = size_t{64} * 1024;

struct ThreadBuffers {
  std::array<char, IncomingMessage::kLargestDatagram> data;
  alignas(cmsghdr) std::array<char, kLargestControl> control;
};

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

std::vector<Ancillary> ancillary_in(std::span<const ControlMessage> controls) {
  std::vector<Ancillary> items;
  for (const auto& [level, type, data] : controls) {
    for (const std::string_view name : kAncillaryNames) {
      const system::SocketOption* option = system::find_socket_option(name);
      if (option->level != level || option->number != type || data.empty()) continue;
      int value = static_cast<uint8_t>(data.front());  // The type of service comes as one byte.
      if (data.size() == sizeof value) std::memcpy(&value, data.data(), sizeof value);
      items.push_back({name, value});
    }
  }
  return items;
}

std::optional<std::vector<ControlMessage>> controls_for(std::span<const Ancillary> items) {
  std::vector<ControlMessage> controls;
  for (const auto& [name, value] : items) {
    if (std::ranges::count(kAncillaryNames, name) == 0) return std::nullopt;
    const system::SocketOption* option = system::find_socket_option(name);
    controls.push_back({option->level, option->number, {reinterpret_cast<const char*>(&value), sizeof value}});
  }
  return controls;
}

int IncomingMessage::receive(int descriptor, size_t size, size_t control_size, int request_flags) {
  thread_local const auto buffers = std::make_unique_for_overwrite<ThreadBuffers>();
  size = std::min(size, kLargestRead);
  if (size > kLargestDatagram) large_buffer_ = std::make_unique_for_overwrite<char[]>(size);
  char* const buffer = large_buffer_ ? large_buffer_.get() : buffers->data.data();
  iovec piece{buffer, size};
  msghdr message{
      sender.get(), sender.size, &piece, 1, buffers->control.data(), std::min(control_size, kLargestControl)};
  const ssize_t count = recvmsg(descriptor, &message, request_flags | MSG_DONTWAIT);
  if (count < 0) return errno;
  bytes = {buffer, std::min(size, static_cast<size_t>(count))};  // With MSG_TRUNC, the count is of the whole datagram.
  sender.size = message.msg_namelen;
  controls = parse_controls({buffers->control.data(), message.msg_controllen});
  flags = message.msg_flags;
  return 0;
}

ssize_t send_message(int descriptor, std::string_view bytes, std::string_view address,
                     std::span<const ControlMessage> controls, int flags) {
  iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  std::string control = encode_controls(controls);
  const msghdr message{address.empty() ? nullptr : const_cast<char*>(address.data()),
                       static_cast<socklen_t>(address.size()),
                       &piece,
                       1,
                       control.empty() ? nullptr : control.data(),
                       control.size()};
  return sendmsg(descriptor, &message, flags | MSG_DONTWAIT);
}

int set_option(int descriptor, int level, int number, std::string_view value) {
  return setsockopt(descriptor, level, number, value.data(), static_cast<socklen_t>(value.size())) == 0 ? 0 : errno;
}

int get_option(int descriptor, int level, int number, std::string& value) {
  auto size = static_cast<socklen_t>(value.size());
  if (getsockopt(descriptor, level, number, value.data(), &size) != 0) return errno;
  value.resize(size);
  return 0;
}

UniqueDescriptor copy_socket(int descriptor) {
  UniqueDescriptor copy(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
  if (copy) system::make_non_blocking(copy.get());
  return copy;
}

Closing settle_lingering(int descriptor) {
  linger setting{};
  socklen_t size = sizeof setting;
  const bool lingers = getsockopt(descriptor, SOL_SOCKET, SO_LINGER, &setting, &size) == 0 && setting.l_onoff != 0;
  if (!lingers) return Closing::orderly;
  if (setting.l_linger == 0) return Closing::reset;
  setting = {};
  setsockopt(descriptor, SOL_SOCKET, SO_LINGER, &setting, sizeof setting);
  return Closing::orderly;
}

}  // namespace clause::ports
