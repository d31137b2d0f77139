// ports/output.h: a port's output that has been accepted but not yet written.
//
// Threads: any thread may call anything here. Callbacks run with no lock of this file held, on any thread.
// The port is woken when it stops being busy and when a write fails.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "ports/flow_control.h"
#include "ports/waker.h"
#include "ports/watch.h"

namespace clause::ports {

class Output {
public:
  explicit Output(std::weak_ptr<Waker> waker) : waker_(std::move(waker)) {}
  virtual ~Output() = default;

  // Accepts both parts whole, busy or not, and never waits. After a failure they are dropped.
  virtual void write(std::string_view header, std::string_view body) = 0;
  // Drops the queue and lets go of the descriptor.
  virtual void stop() = 0;

  size_t queued() const { return queued_.load(); }
  bool busy() const { return busy_.load(); }
  // The errno of the write that failed, or 0.
  int error() const { return error_.load(); }
  void set_limits(BusyLimits limits);
  // Leaves every write to the I/O thread, so that commands in quick succession go out together.
  void delay_writes(bool delayed) { delayed_.store(delayed); }

  // Calls `then` once the queue is empty, because it was written or dropped; at once if it is empty now.
  void when_drained(std::function<void()> then);

protected:
  using Lock = std::unique_lock<std::mutex>;

  bool delayed() const { return delayed_.load(); }
  Lock lock_queue() { return Lock(mutex_); }
  // Records the queue's new size and perhaps a failure, unlocks, and tells those who wait for it.
  void publish(Lock lock, size_t queued, int error = 0);

private:
  std::weak_ptr<Waker> waker_;
  std::mutex mutex_;  // Guards the members below and those of subclasses. The atomics may be read without it.
  BusyLimits limits_;
  std::vector<std::function<void()>> drain_waiters_;
  std::atomic<size_t> queued_{0};
  std::atomic<bool> busy_{false};
  std::atomic<bool> delayed_{false};
  std::atomic<int> error_{0};
};

// To a non-blocking pipe or stream socket that this program opened. While nothing is queued, the caller itself tries
// one write, which saves a copy and a hand-over.
std::shared_ptr<Output> open_owned_output(std::shared_ptr<Watch> watch, std::weak_ptr<Waker> waker);

// To an inherited descriptor, in order with everything else that is written there.
std::shared_ptr<Output> open_inherited_output(int descriptor, std::weak_ptr<Waker> waker);

}  // namespace clause::ports
