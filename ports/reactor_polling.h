// ports/reactor_polling.h: lets schedulers do the I/O thread's work while they have time for it. An event then costs
// no wake-up of that thread, and no hand-over from it.
//
// Threads: any that holds no lock. None of these blocks, and until the I/O thread has started they do nothing.
#pragma once

namespace clause::ports {

// Runs the callbacks that are due, if the I/O thread has stood down.
void poll_reactor_while_idle();
// The same between time slices. The I/O thread takes over again unless events keep coming.
void poll_reactor_while_busy();
// Asks the I/O thread to stand down after its next event.
void offer_to_poll_reactor();
// For a scheduler that is going to sleep. The I/O thread takes over at once.
void stop_polling_reactor();

}  // namespace clause::ports
