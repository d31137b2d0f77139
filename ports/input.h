// ports/input.h: reads a descriptor ahead of its port's task, as far as the input queue's bound allows.
//
// Threads: reads happen on the I/O thread or the blocking pool. The methods are for the holder of the port's lock,
// unless they say otherwise.
#pragma once

#include <memory>
#include <mutex>

#include "ports/input_queue.h"
#include "ports/waker.h"
#include "ports/watch.h"

namespace clause::ports {

class Input {
public:
  explicit Input(std::weak_ptr<Waker> waker) : waker_(std::move(waker)) {}
  virtual ~Input() = default;

  InputQueue& queue() { return queue_; }
  void settle(bool rest_is_incomplete) {
    if (queue_.settle(rest_is_incomplete)) resume();
  }

  // Starts reading, at first and after the bound stopped it.
  virtual void resume() = 0;
  // Says that this thread has just written something to which an answer may come: see read_expected_input().
  virtual void expect() {}
  // From now on, throws away what arrives, so that a peer that answers as it reads can go on reading.
  virtual void discard() {}
  // Stops for good and lets go of the descriptor. Any thread may call this.
  virtual void stop() = 0;

protected:
  void wake_port() const { wake(waker_); }

private:
  std::weak_ptr<Waker> waker_;
  InputQueue queue_;
};

// From a pipe or stream socket that this program opened.
class OwnedInput final : public Input, public Waiter, public std::enable_shared_from_this<OwnedInput> {
public:
  OwnedInput(std::shared_ptr<Watch> watch, std::weak_ptr<Waker> waker)
      : Input(std::move(waker)), watch_(std::move(watch)) {}

  void resume() override;
  void expect() override;
  void discard() override;
  void stop() override;

  // For a reader that takes input only while somebody asks for it. A wait that is under way is left alone, so that a
  // pause during which nothing arrives costs no system call. proceed() gives true if it has read something itself.
  void pause();
  bool proceed();
  // In place of proceed(), for long packets: the caller reads up to that many bytes itself, into the place where it
  // will frame them. Until the next proceed(), the I/O thread only wakes the port.
  bool read_directly(size_t most);
  // The same into the caller's own memory. What has been filled is taken off the front of `place`.
  bool read_directly(std::span<char>& place);

  // Reads what has arrived without waiting for the I/O thread to notice it.
  void read_now();
  // Ends the input after the bytes that are in the pipe now, even if a writer remains. Any thread may call this.
  void end_after_available();

private:
  friend void read_expected_input();
  enum class Progress : uint8_t { nothing, more, full, ended };

  void ready() override;
  template <class Read>
  bool let_caller_read(Read read);
  Progress read_once();
  void finish(int error);
  void arm();

  std::mutex mutex_;              // Guards the members below, and is held across a (non-blocking) read.
  std::shared_ptr<Watch> watch_;  // Null once the input has ended or was stopped.
  bool armed_ = false;
  bool full_ = false;  // Until resume().
  bool paused_ = false;
  bool is_read_directly_ = false;
  bool may_have_input_ = true;  // That no wait will report: it came during a pause, or before the first wait.
  std::optional<size_t> bytes_until_end_;
  std::optional<size_t> discardable_bytes_;
};

// From an inherited descriptor of any kind, whose blocking mode is left alone. On failure, null with `error` set.
std::shared_ptr<Input> open_inherited_input(int descriptor, std::weak_ptr<Waker> waker, int& error);

}  // namespace clause::ports
