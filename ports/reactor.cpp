// ports/reactor.cpp: the I/O thread, which runs Asio's loop.
//
// Threads: the io_context is shared by all.
#include "ports/reactor.h"

#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <atomic>
#include <mutex>

#include "ports/reactor_context.h"
#include "ports/threads.h"

namespace clause::ports {
namespace {

// Never destroyed: the thread is still waiting on it when the program exits.
std::atomic<asio::io_context*> running_context{nullptr};

[[noreturn]] void serve(asio::io_context& io) {
  name_this_thread("clause-io");
  io.get_executor().on_work_started();
  for (;;) io.run();
}

}  // namespace

asio::io_context& reactor_context() { return *running_context.load(std::memory_order_acquire); }

int start_reactor() {
  if (running_context.load(std::memory_order_acquire) != nullptr) return 0;
  static std::mutex starting;
  const std::lock_guard lock(starting);
  if (running_context.load(std::memory_order_acquire) != nullptr) return 0;
  try {
    auto io = std::make_unique<asio::io_context>();
    // Makes Asio open its own descriptors now, while a failure can still be reported.
    const asio::steady_timer first_object(*io);
    if (!start_background_thread([context = io.get()] { serve(*context); })) return EAGAIN;
    running_context.store(io.release(), std::memory_order_release);
    return 0;
  } catch (const std::system_error& failure) {
    return failure.code().value();
  }
}

bool post_to_reactor(std::function<void()> job) {
  if (start_reactor() != 0) return false;
  asio::post(reactor_context(), std::move(job));
  return true;
}

bool post_to_reactor_after(std::chrono::microseconds delay, std::function<void()> job) {
  if (start_reactor() != 0) return false;
  auto timer = std::make_shared<asio::steady_timer>(reactor_context(), delay);
  timer->async_wait([timer, job = std::move(job)](const asio::error_code&) { job(); });
  return true;
}

}  // namespace clause::ports
