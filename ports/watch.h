// ports/watch.h: an owned descriptor whose readiness the I/O thread reports.
//
// Threads: any thread may use a watch; waiters are called on the I/O thread.
// A wait is level-triggered and fires once. Destroying the watch closes the descriptor and drops its waiters, but a
// waiter that was already due may still be called.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "ports/unique_descriptor.h"

namespace clause::ports {

class Waiter {
public:
  virtual ~Waiter() = default;
  virtual void ready() = 0;
};

class Watch {
public:
  // Takes over a descriptor, which the first wait makes non-blocking; on Windows, only a socket. On failure, returns
  // null and sets `error`.
  static std::shared_ptr<Watch> adopt(UniqueDescriptor descriptor, int& error);

  virtual ~Watch() = default;
  int descriptor() const { return descriptor_; }
  virtual void when_readable(std::shared_ptr<Waiter> waiter) = 0;
  virtual void when_writable(std::shared_ptr<Waiter> waiter) = 0;
  virtual void when_failed(std::shared_ptr<Waiter> waiter) = 0;

  // For a descriptor that does not block. Both give the number of bytes, or -1 with errno set. After EAGAIN, the next
  // write must start with the same bytes, since Windows may be writing them already.
  virtual int64_t read_some(std::span<char> buffer) = 0;
  virtual int64_t write_some(std::string_view header, std::string_view body) = 0;
  virtual size_t readable_bytes() = 0;

protected:
  explicit Watch(int descriptor) : descriptor_(descriptor) {}

private:
  int descriptor_;
};

}  // namespace clause::ports
