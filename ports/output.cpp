// ports/output.cpp: writing to descriptors of our own and to inherited ones.
//
// Threads: any, under the output's mutex. What is queued is written by the I/O thread or the blocking pool.
#include "ports/output.h"

#include <cerrno>
#include <string>

#include "ports/byte_queue.h"
#include "ports/output_stream.h"
#include "ports/trickle.h"

namespace clause::ports {
namespace {

class OwnedOutput final : public Output, public Waiter, public std::enable_shared_from_this<OwnedOutput> {
public:
  OwnedOutput(std::shared_ptr<Watch> watch, std::weak_ptr<Waker> waker)
      : Output(std::move(waker)), watch_(std::move(watch)) {}

  void write(std::string_view header, std::string_view body) override {
    Trickle::end();
    Lock lock = lock_queue();
    if (!watch_) return;
    const bool was_idle = queue_.empty();
    if (was_idle && !delayed()) {
      const int64_t written = write_some(header, body);
      if (written < 0) return give_up(std::move(lock), errno);
      const size_t of_header = std::min(static_cast<size_t>(written), header.size());
      header.remove_prefix(of_header);
      body.remove_prefix(static_cast<size_t>(written) - of_header);
      if (header.empty() && body.empty()) return;
    }
    queue_.append(header);
    queue_.append(body);
    if (was_idle) watch_->when_writable(shared_from_this());
    publish(std::move(lock), queue_.size());
  }

  void stop() override { give_up(lock_queue(), 0); }

private:
  void ready() override {
    Lock lock = lock_queue();
    if (!watch_) return;
    const int64_t written = write_some({}, queue_.view());
    if (written < 0) return give_up(std::move(lock), errno);
    queue_.remove(static_cast<size_t>(written));
    queue_.trim();
    if (!queue_.empty()) watch_->when_writable(shared_from_this());
    publish(std::move(lock), queue_.size());
  }

  // Returns 0 if there is no room.
  int64_t write_some(std::string_view header, std::string_view body) const {
    const int64_t written = watch_->write_some(header, body);
    return written < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : written;
  }

  void give_up(Lock lock, int error) {
    watch_.reset();
    queue_.remove(queue_.size());
    queue_.trim();
    publish(std::move(lock), 0, error);
  }

  std::shared_ptr<Watch> watch_;  // Null once stopped or failed.
  ByteQueue queue_;               // While it is not empty, a wait for room is under way.
};

class InheritedOutput final : public Output,
                              public OutputObserver,
                              public std::enable_shared_from_this<InheritedOutput> {
public:
  InheritedOutput(int descriptor, std::weak_ptr<Waker> waker) : Output(std::move(waker)), descriptor_(descriptor) {}

  void write(std::string_view header, std::string_view body) override {
    std::string bytes;
    bytes.reserve(header.size() + body.size());
    bytes.append(header).append(body);
    Lock lock = lock_queue();
    if (ended_ || bytes.empty()) return;
    publish(std::move(lock), queued() + bytes.size());
    write_output(descriptor_, std::move(bytes), shared_from_this());
  }

  void stop() override {
    if (queued() > 0) discard_output(descriptor_, *this);
    failed(0);
  }

private:
  void written(size_t bytes) override {
    Lock lock = lock_queue();
    if (!ended_) publish(std::move(lock), queued() - bytes);
  }

  void failed(int error) override {
    Lock lock = lock_queue();
    ended_ = true;
    publish(std::move(lock), 0, error);
  }

  const int descriptor_;
  bool ended_ = false;
};

}  // namespace

void Output::set_limits(BusyLimits limits) {
  Lock lock = lock_queue();
  limits_ = limits;
  publish(std::move(lock), queued());
}

void Output::when_drained(std::function<void()> then) {
  Lock lock = lock_queue();
  drain_waiters_.push_back(std::move(then));
  publish(std::move(lock), queued());
}

void Output::publish(Lock lock, size_t queued, int error) {
  if (error != 0) error_.store(error);
  queued_.store(queued);
  const bool was_busy = busy_.load();
  const bool is_busy = limits_.is_busy(queued, was_busy);
  busy_.store(is_busy);
  std::vector<std::function<void()>> due;
  if (queued == 0) due.swap(drain_waiters_);
  lock.unlock();

  if (error != 0 || (was_busy && !is_busy)) wake(waker_);
  for (const auto& then : due) then();
}

std::shared_ptr<Output> open_owned_output(std::shared_ptr<Watch> watch, std::weak_ptr<Waker> waker) {
  return std::make_shared<OwnedOutput>(std::move(watch), std::move(waker));
}

std::shared_ptr<Output> open_inherited_output(int descriptor, std::weak_ptr<Waker> waker) {
  return std::make_shared<InheritedOutput>(descriptor, std::move(waker));
}

}  // namespace clause::ports
