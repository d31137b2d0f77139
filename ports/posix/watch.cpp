// ports/posix/watch.cpp: watches through Asio, which uses epoll or kqueue.
//
// Threads: an Asio descriptor is used under its watch's mutex.
#include "ports/watch.h"

#include <sys/ioctl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <asio/posix/stream_descriptor.hpp>
#include <atomic>
#include <mutex>

#include "ports/posix/extensions.h"
#include "ports/reactor_context.h"

namespace clause::ports {
namespace {

class AsioWatch final : public Watch {
public:
  explicit AsioWatch(int descriptor) : Watch(descriptor), stream_(reactor_context()) {}

  int assign() {
    asio::error_code error;
    stream_.assign(descriptor(), error);
    return error.value();
  }

  void when_readable(std::shared_ptr<Waiter> waiter) override { wait(Stream::wait_read, std::move(waiter)); }
  void when_writable(std::shared_ptr<Waiter> waiter) override { wait(Stream::wait_write, std::move(waiter)); }
  void when_failed(std::shared_ptr<Waiter> waiter) override { wait(Stream::wait_error, std::move(waiter)); }

  int64_t read_some(std::span<char> buffer) override {
    return note_transfer(read(descriptor(), buffer.data(), buffer.size()));
  }

  int64_t write_some(std::string_view header, std::string_view body) override {
    constexpr size_t kMostBytes = size_t{1} << 30;  // macOS refuses more than an int holds.
    const std::array<iovec, 2> parts{{{const_cast<char*>(header.data()), header.size()},
                                      {const_cast<char*>(body.data()), std::min(body.size(), kMostBytes)}}};
    return note_transfer(writev(descriptor(), parts.data(), parts.size()));
  }

  size_t readable_bytes() override {
    int count = 0;
    return ioctl(descriptor(), FIONREAD, &count) == 0 ? static_cast<size_t>(count) : 0;
  }

private:
  using Stream = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;

  // A pipe that carries much is enlarged, so that its ends take turns less often. Not every one is, since the system
  // limits the room in all of a user's pipes.
  int64_t note_transfer(int64_t bytes) {
    constexpr int64_t kBulkBytes = int64_t{4} << 20;
    if (bytes <= 0 || carried_.load(std::memory_order_relaxed) >= kBulkBytes) return bytes;
    if (carried_.fetch_add(bytes, std::memory_order_relaxed) + bytes >= kBulkBytes) posix::enlarge_pipe(descriptor());
    return bytes;
  }

  void wait(Stream::wait_type direction, std::shared_ptr<Waiter> waiter) {
    const std::lock_guard lock(mutex_);
    stream_.async_wait(direction, [waiter = std::move(waiter)](const asio::error_code& error) {
      if (error != asio::error::operation_aborted) waiter->ready();
    });
  }

  std::mutex mutex_;
  Stream stream_;
  std::atomic<int64_t> carried_{0};
};

}  // namespace

std::shared_ptr<Watch> Watch::adopt(UniqueDescriptor descriptor, int& error) {
  error = start_reactor();
  if (error != 0) return nullptr;
  auto watch = std::make_shared<AsioWatch>(descriptor.get());
  error = watch->assign();
  if (error != 0) return nullptr;
  descriptor.release();
  return watch;
}

}  // namespace clause::ports
