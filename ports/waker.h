// ports/waker.h: all that the I/O side knows of a port: how to ask for its task to be run.
//
// Threads: wake() is called on any thread, also from within a call to the port's own driver, so it takes no port lock.
#pragma once

#include <memory>

namespace clause::ports {

class Waker {
public:
  virtual ~Waker() = default;
  virtual void wake() = 0;
};

inline void wake(const std::weak_ptr<Waker>& waker) {
  if (const auto alive = waker.lock()) alive->wake();
}

}  // namespace clause::ports
