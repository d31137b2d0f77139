// ports/reactor.h: the one I/O thread, which waits on all pipes, descriptors, children, sockets and I/O timers.
//
// Threads: everything here may be called from any thread. Callbacks must not block. They run one at a time, on the I/O
// thread or on a scheduler that stands in for it (reactor_polling.h).
// The thread starts on first need, blocks every signal, and lives until the program exits.
#pragma once

#include <chrono>
#include <functional>

namespace clause::ports {

// Starts the I/O thread unless it runs already. Returns 0, or the errno of the resource that ran out.
int start_reactor();

// Both start the thread if need be, and return false, dropping the job, if it cannot be started.
bool post_to_reactor(std::function<void()> job);
bool post_to_reactor_after(std::chrono::microseconds delay, std::function<void()> job);

}  // namespace clause::ports
