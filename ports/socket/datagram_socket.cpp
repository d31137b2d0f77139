// ports/socket/datagram_socket.cpp: sending and receiving datagrams with their ancillary data.
//
// Threads: under the port's lock. Each thread has one buffer for all the sockets that it reads.
#include "ports/socket/datagram_socket.h"

#include <cerrno>
#include <cstring>

#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

constexpr std::array<std::string_view, 3> kAncillaryNames = {"tos", "ttl", "tclass"};
constexpr size_t kLargestDatagram = size_t{256} * 1024;  // Above what the kernel allows a local socket by default.
constexpr size_t kItemSpace = CMSG_SPACE(sizeof(int));

struct alignas(cmsghdr) ControlBuffer {
  std::array<char, kAncillaryNames.size() * kItemSpace> bytes{};
};

std::vector<Ancillary> read_ancillary(msghdr& message) {
  std::vector<Ancillary> items;
  for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr; header = CMSG_NXTHDR(&message, header)) {
    for (const std::string_view name : kAncillaryNames) {
      const system::SocketOption* option = system::find_socket_option(name);
      if (option->level != header->cmsg_level || option->number != header->cmsg_type) continue;
      int value = *CMSG_DATA(header);  // The type of service comes as one byte.
      if (header->cmsg_len == CMSG_LEN(sizeof value)) std::memcpy(&value, CMSG_DATA(header), sizeof value);
      items.push_back({name, value});
    }
  }
  return items;
}

bool write_ancillary(std::span<const Ancillary> items, ControlBuffer& control) {
  if (items.size() > kAncillaryNames.size()) return false;
  for (size_t index = 0; index < items.size(); ++index) {
    const Ancillary& item = items[index];
    if (std::find(kAncillaryNames.begin(), kAncillaryNames.end(), item.name) == kAncillaryNames.end()) return false;
    const system::SocketOption* option = system::find_socket_option(item.name);
    auto* const header = reinterpret_cast<cmsghdr*>(&control.bytes[index * kItemSpace]);
    header->cmsg_level = option->level;
    header->cmsg_type = option->number;
    header->cmsg_len = CMSG_LEN(sizeof item.value);
    std::memcpy(CMSG_DATA(header), &item.value, sizeof item.value);
  }
  return true;
}

}  // namespace

Received DatagramSocket::receive(size_t /*length*/) {
  thread_local const auto buffer = std::make_unique_for_overwrite<std::array<char, kLargestDatagram>>();
  NativeAddress sender;
  ControlBuffer control;
  iovec piece{buffer->data(), buffer->size()};
  msghdr message{sender.get(), sender.size, &piece, 1, control.bytes.data(), control.bytes.size()};
  const ssize_t count = recvmsg(descriptor(), &message, 0);
  if (count < 0 && errno != EAGAIN) return {Received::Status::failure, errno};
  if (count < 0) {
    wake_when_ready(Direction::read);
    return {};
  }
  if ((message.msg_flags & MSG_TRUNC) != 0) return {Received::Status::failure, EMSGSIZE};
  count_received(static_cast<size_t>(count));
  return {.status = Received::Status::packet,
          .bytes = {buffer->data(), static_cast<size_t>(count)},
          .sender = from_native(sender.get(), message.msg_namelen),
          .ancillary = read_ancillary(message)};
}

int DatagramSocket::send(const SocketAddress& destination, std::span<const Ancillary> ancillary,
                         std::string_view bytes) {
  std::optional<NativeAddress> native = to_native(destination);
  ControlBuffer control;
  if (!native || !write_ancillary(ancillary, control)) return EINVAL;
  iovec piece{const_cast<char*>(bytes.data()), bytes.size()};
  msghdr message{nullptr, 0, &piece, 1, control.bytes.data(), ancillary.size() * kItemSpace};
  if (destination.family != Family::unspecified) {
    message.msg_name = native->get();
    message.msg_namelen = native->size;
  }
  if (sendmsg(descriptor(), &message, 0) < 0) return errno == EDESTADDRREQ ? EINVAL : errno;
  count_sent(bytes.size());
  return 0;
}

void DatagramSocket::close(QueuedOutput queued, std::function<void()> done) {
  release_descriptor();
  close_streams({}, queued, std::move(done));
}

}  // namespace clause::ports
