// ports/socket/messages.cpp: the buffers for incoming messages, and the names of ancillary data.
//
// Threads: any.
#include "ports/socket/messages.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "ports/socket/system_sockets.h"

namespace clause::ports {
namespace {

constexpr std::array<std::string_view, 3> kAncillaryNames = {"tos", "ttl", "tclass"};
constexpr size_t kLargestRead = size_t{64} * 1024 * 1024;
constexpr size_t kLargestControl = size_t{64} * 1024;

struct ThreadBuffers {
  std::array<char, IncomingMessage::kLargestDatagram> data;
  alignas(std::max_align_t) std::array<char, kLargestControl> control;
};

}  // namespace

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
  const std::span control(buffers->control.data(), std::min(control_size, kLargestControl));
  return system::receive_message(descriptor, {buffer, size}, control, request_flags, *this);
}

}  // namespace clause::ports
