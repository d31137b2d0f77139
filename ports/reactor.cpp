// ports/reactor.cpp: the I/O thread, and watches on descriptors. The only file that sees Asio.
//
// Threads: the io_context is shared by all; an Asio descriptor is used under its watch's mutex.
#include "ports/reactor.h"

#include <pthread.h>

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <mutex>
#include <thread>

#include "ports/signals_blocked.h"
#include "ports/watch.h"

namespace clause::ports {
namespace {

// Never destroyed: the thread is still waiting on it when the program exits.
std::atomic<asio::io_context*> running_context{nullptr};

asio::io_context& context() { return *running_context.load(std::memory_order_acquire); }

[[noreturn]] void serve(asio::io_context& io) {
  pthread_setname_np(pthread_self(), "clause-io");
  io.get_executor().on_work_started();
  for (;;) io.run();
}

class AsioWatch final : public Watch {
public:
  explicit AsioWatch(int descriptor) : Watch(descriptor), stream_(context()) {}

  int assign() {
    asio::error_code error;
    stream_.assign(descriptor(), error);
    return error.value();
  }

  void when_readable(std::shared_ptr<Waiter> waiter) override { wait(Stream::wait_read, std::move(waiter)); }
  void when_writable(std::shared_ptr<Waiter> waiter) override { wait(Stream::wait_write, std::move(waiter)); }
  void when_failed(std::shared_ptr<Waiter> waiter) override { wait(Stream::wait_error, std::move(waiter)); }

private:
  using Stream = asio::posix::basic_stream_descriptor<asio::io_context::executor_type>;

  void wait(Stream::wait_type direction, std::shared_ptr<Waiter> waiter) {
    const std::lock_guard lock(mutex_);
    stream_.async_wait(direction, [waiter = std::move(waiter)](const asio::error_code& error) {
      if (error != asio::error::operation_aborted) waiter->ready();
    });
  }

  std::mutex mutex_;
  Stream stream_;
};

}  // namespace

int start_reactor() {
  if (running_context.load(std::memory_order_acquire) != nullptr) return 0;
  static std::mutex starting;
  const std::lock_guard lock(starting);
  if (running_context.load(std::memory_order_acquire) != nullptr) return 0;
  try {
    auto io = std::make_unique<asio::io_context>();
    // Makes Asio open its own descriptors now, while a failure can still be reported.
    const asio::steady_timer first_object(*io);
    const SignalsBlocked blocked;
    std::thread(serve, std::ref(*io)).detach();
    running_context.store(io.release(), std::memory_order_release);
    return 0;
  } catch (const std::system_error& failure) {
    return failure.code().value();
  }
}

bool post_to_reactor(std::function<void()> job) {
  if (start_reactor() != 0) return false;
  asio::post(context(), std::move(job));
  return true;
}

bool post_to_reactor_after(std::chrono::microseconds delay, std::function<void()> job) {
  if (start_reactor() != 0) return false;
  auto timer = std::make_shared<asio::steady_timer>(context(), delay);
  timer->async_wait([timer, job = std::move(job)](const asio::error_code&) { job(); });
  return true;
}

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
