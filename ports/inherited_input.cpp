// ports/inherited_input.cpp: reading from a descriptor that is shared with other programs, and so stays blocking.
//
// Threads: the I/O thread waits for readiness and reads if that cannot block; any other read is made by the pool.
// Invariant: at most one wait or read is under way.

#include <array>
#include <cerrno>

#include "ports/blocking_pool.h"
#include "ports/input.h"
#include "ports/reactor.h"
#include "ports/shortcuts.h"

namespace clause::ports {
namespace {

using ReadBuffer = std::array<char, InputQueue::kStopAbove>;

class InheritedInput final : public Input, public Waiter, public std::enable_shared_from_this<InheritedInput> {
public:
  InheritedInput(int descriptor, std::shared_ptr<Watch> proxy, std::weak_ptr<Waker> waker)
      : Input(std::move(waker)), descriptor_(descriptor), proxy_(std::move(proxy)) {}

  void resume() override {
    const std::lock_guard lock(mutex_);
    if (stopped_) return;
    if (proxy_) {
      proxy_->when_readable(shared_from_this());
    } else {
      post_to_reactor([self = shared_from_this()] { self->ready(); });
    }
  }

  void stop() override {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    proxy_.reset();
    const BlockingJobId job = job_;
    lock.unlock();
    if (job != 0) cancel_blocking_job(job);
  }

  // A closed port must take nothing more: the bytes belong to whoever reads the descriptor next.
  void discard() override { stop(); }

private:
  class PoolRead final : public BlockingJob {
  public:
    explicit PoolRead(std::shared_ptr<InheritedInput> input) : input_(std::move(input)) {}

    void run() override {
      ReadBuffer buffer;
      const int64_t count = system::read_once(input_->descriptor_, buffer);
      input_->take_result(buffer.data(), count, errno);
    }
    void refuse() override { input_->take_result(nullptr, -1, ENOMEM); }

  private:
    std::shared_ptr<InheritedInput> input_;
  };

  void ready() override {
    std::unique_lock lock(mutex_);
    if (stopped_) return;
    ReadBuffer buffer;
    const int64_t count = system::read_without_waiting(descriptor_, buffer);
    const int error = errno;
    const bool will_be_told = proxy_ != nullptr && error == EAGAIN;
    lock.unlock();
    if (count >= 0 || will_be_told) {
      take_result(buffer.data(), count, error);
    } else {
      read_on_pool();
    }
  }

  void read_on_pool() {
    const BlockingJobId job = submit_blocking_job(std::make_unique<PoolRead>(shared_from_this()));
    std::unique_lock lock(mutex_);
    job_ = job;
    const bool stopped_meanwhile = stopped_;
    lock.unlock();
    if (stopped_meanwhile) cancel_blocking_job(job);
  }

  void take_result(const char* bytes, int64_t count, int error) {
    if (count < 0 && error == EAGAIN) {
      resume();
      return;
    }
    const bool read_on = count > 0 && queue().push({bytes, static_cast<size_t>(count)});
    if (count <= 0) queue().finish(count < 0 ? error : 0);
    wake_port();
    if (read_on) resume();
  }

  const int descriptor_;
  std::mutex mutex_;              // Guards the members below.
  std::shared_ptr<Watch> proxy_;  // Null if the descriptor cannot be waited for.
  BlockingJobId job_ = 0;
  bool stopped_ = false;
};

}  // namespace

std::shared_ptr<Input> open_inherited_input(int descriptor, std::weak_ptr<Waker> waker, int& error) {
  // Asked before anything is opened here, which could otherwise take this very number.
  const bool is_readable = system::is_open_for_reading(descriptor);
  error = start_reactor();
  if (error != 0) return nullptr;
  // Such a descriptor might never become ready. A read of no descriptor at all fails at once.
  if (!is_readable) return std::make_shared<InheritedInput>(-1, nullptr, std::move(waker));

  std::shared_ptr<Watch> watch;
  if (UniqueDescriptor proxy = system::open_readiness_proxy(descriptor)) {
    watch = Watch::adopt(std::move(proxy), error);
  } else if (errno != EPERM) {
    error = errno;
  }
  if (error != 0) return nullptr;
  return std::make_shared<InheritedInput>(descriptor, std::move(watch), std::move(waker));
}

}  // namespace clause::ports
