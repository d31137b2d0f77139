// ports/socket/boot_client.h: the connection to an erl_boot_server, from which a node without a disk takes its files.
//
// Threads: any, one at a time. Calls block, as the reading of a code file does, so the I/O thread has no part in them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace clause::ports {

class BootClient {
public:
  // A server answers only to its own version of the runtime. Throws std::invalid_argument, with the host as its text,
  // unless each host is an IPv4 address.
  BootClient(std::span<const std::string> hosts, std::string version);
  BootClient(const BootClient&) = delete;
  BootClient& operator=(const BootClient&) = delete;
  ~BootClient();

  // Sends a packet, and gives the one that answers it. While no server does, this keeps looking for one, and calls
  // `on_delay` once if that takes some seconds.
  std::vector<uint8_t> ask(std::span<const uint8_t> request, const std::function<void()>& on_delay);

private:
  class Connection;
  std::unique_ptr<Connection> connection_;
};

}  // namespace clause::ports
