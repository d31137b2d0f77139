// ports/socket/boot_client.cpp: finds a boot server by UDP, and then exchanges packets with it over TCP.
#include "ports/socket/boot_client.h"

#include <array>
#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ip/udp.hpp>
#include <asio/read.hpp>
#include <asio/write.hpp>
#include <chrono>
#include <optional>
#include <stdexcept>
#include <thread>

namespace clause::ports {
namespace {

using asio::ip::tcp;
using asio::ip::udp;

constexpr uint16_t kSearchPort = 4368;
constexpr std::string_view kQuestion = "EBOOTQ", kAnswer = "EBOOTR";
// After its mark, an answer has the server's priority, its TCP port in two bytes, and its version.
constexpr size_t kPortOffset = kAnswer.size() + 1, kVersionOffset = kPortOffset + 2;

constexpr std::chrono::milliseconds kRetryPeriod{500};
constexpr int kQuietTries = 6;
// A server that is silent for so long counts as gone.
constexpr std::chrono::seconds kLongestExchange{60};
constexpr size_t kLargestPacket = size_t{1} << 30;

using Length = std::array<uint8_t, 4>;

size_t big_endian(std::span<const uint8_t> bytes) {
  size_t number = 0;
  for (const uint8_t byte : bytes) number = number << 8 | byte;
  return number;
}

Length length_of(size_t size) {
  Length length{};
  for (size_t index = length.size(); index-- > 0; size >>= 8) length[index] = static_cast<uint8_t>(size);
  return length;
}

}  // namespace

// Each step throws asio::system_error if it fails.
class BootClient::Connection {
public:
  Connection(std::span<const std::string> hosts, std::string version) : version_(std::move(version)) {
    for (const std::string& host : hosts) {
      asio::error_code error;
      hosts_.emplace_back(asio::ip::make_address_v4(host, error), kSearchPort);
      if (error) throw std::invalid_argument(host);
    }
  }

  std::vector<uint8_t> exchange(std::span<const uint8_t> request) {
    if (!stream_.is_open()) connect();
    Length length = length_of(request.size());
    asio::write(stream_, std::array{asio::const_buffer(length.data(), length.size()),
                                    asio::const_buffer(request.data(), request.size())});
    read(length);
    if (big_endian(length) > kLargestPacket) throw asio::system_error(asio::error::message_size);
    std::vector<uint8_t> answer(big_endian(length));
    read(answer);
    return answer;
  }

  void drop() {
    asio::error_code ignored;
    stream_.close(ignored);
  }

private:
  // Runs one operation on the socket, for at most that time. Gives its number of bytes.
  template <class Socket, class Start>
  size_t within(std::chrono::milliseconds time, Socket& socket, Start start) {
    asio::error_code outcome;
    size_t count = 0;
    start([&](const asio::error_code& error, size_t bytes = 0) {
      outcome = error;
      count = bytes;
    });
    io_.restart();
    io_.run_for(time);
    if (!io_.stopped()) {
      socket.close();
      io_.run();
    }
    if (outcome) throw asio::system_error(outcome);
    return count;
  }

  void read(std::span<uint8_t> bytes) {
    within(kLongestExchange, stream_,
           [&](auto done) { asio::async_read(stream_, asio::buffer(bytes.data(), bytes.size()), done); });
  }

  // The first host to answer is taken.
  tcp::endpoint find_server() {
    udp::socket search(io_, udp::v4());
    const std::string question = std::string(kQuestion) + version_;
    asio::error_code unreachable;  // which says nothing of the other hosts
    for (const udp::endpoint& host : hosts_) search.send_to(asio::buffer(question), host, 0, unreachable);
    std::array<uint8_t, 256> answer{};
    udp::endpoint sender;
    const size_t size =
        within(kRetryPeriod, search, [&](auto done) { search.async_receive_from(asio::buffer(answer), sender, done); });
    const std::string_view text(reinterpret_cast<const char*>(answer.data()), size);
    const bool is_sound =
        size >= kVersionOffset && text.starts_with(kAnswer) && text.substr(kVersionOffset) == version_;
    // Code is taken only from a host that the user has named.
    if (!is_sound || std::ranges::count(hosts_, sender) == 0) throw asio::system_error(asio::error::not_found);
    return {sender.address(), static_cast<uint16_t>(big_endian(std::span(answer).subspan(kPortOffset, 2)))};
  }

  void connect() {
    const tcp::endpoint server = find_server();
    within(kLongestExchange, stream_, [&](auto done) { stream_.async_connect(server, done); });
    stream_.set_option(tcp::no_delay(true));
  }

  const std::string version_;
  std::vector<udp::endpoint> hosts_;
  asio::io_context io_;
  tcp::socket stream_{io_};
};

BootClient::BootClient(std::span<const std::string> hosts, std::string version)
    : connection_(std::make_unique<Connection>(hosts, std::move(version))) {}

BootClient::~BootClient() = default;

std::vector<uint8_t> BootClient::ask(std::span<const uint8_t> request, const std::function<void()>& on_delay) {
  for (int64_t tries = 1;; ++tries) {
    const auto next_try = std::chrono::steady_clock::now() + kRetryPeriod;
    try {
      return connection_->exchange(request);
    } catch (const asio::system_error&) {
      connection_->drop();
    }
    if (tries == kQuietTries) on_delay();
    std::this_thread::sleep_until(next_try);
  }
}

}  // namespace clause::ports
