// vm/nif/dirty_threads.h: the threads that run dirty NIFs. As in OTP, there is one for each scheduler to compute on,
// and ten to wait on; further calls queue. Each starts at first need, and nothing ever waits for one to end.
//
// Threads: any scheduler.
#pragma once

#include <functional>

namespace clause::nif {

// The kind is ERL_NIF_DIRTY_JOB_CPU_BOUND or ERL_NIF_DIRTY_JOB_IO_BOUND. Gives false if no thread can be started.
bool run_dirty(int kind, std::function<void()> job);

}  // namespace clause::nif
