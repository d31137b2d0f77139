// ports/reactor_polling.h: lets schedulers do the I/O thread's work while they have time for it. An event then costs
// no wake-up of that thread, and no hand-over from it.
//
// Threads: any. Callbacks take ports' locks, so a thread that polls or waits must hold none. Only a wait blocks. Until
// the I/O thread has started, none of these does anything.
#pragma once

#include <chrono>

#include "ports/waker.h"

namespace clause::ports {

// Runs the callbacks that are due, if the I/O thread has stood down.
void poll_reactor_while_idle();
// The same between time slices. The I/O thread takes over again unless events keep coming.
void poll_reactor_while_busy();
// Asks the I/O thread to stand down after its next event.
void offer_to_poll_reactor();
// For a scheduler that is going to sleep. The I/O thread takes over at once, unless another scheduler is waiting.
void stop_polling_reactor();
// In place of that, for one that expects an event soon. It is woken when the I/O thread has stood down.
void offer_to_wait_in_reactor(Waker& scheduler);

// Lets a scheduler sleep until the next event, which then wakes only that thread. It can be had by one at a time, and
// only while the I/O thread has stood down.
class ReactorWait {
public:
  ReactorWait();
  ReactorWait(const ReactorWait&) = delete;
  ReactorWait& operator=(const ReactorWait&) = delete;
  ~ReactorWait();

  explicit operator bool() const { return is_granted_; }
  // Runs the callbacks that are then due. After 2 ms without an event it returns, and the I/O thread takes over.
  static void wait_for(std::chrono::milliseconds time);
  // From any thread. It ends the wait of a ReactorWait that exists, even if that wait has not begun.
  static void interrupt();

private:
  bool is_granted_;
};

}  // namespace clause::ports
