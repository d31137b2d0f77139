// vm/support/abandonable.h: giving up a call into a library that has no way to be stopped.
//
// A timer on the thread's own processor time raises a signal, whose handler jumps out of the call. So the call must
// only compute: it may take no lock, and nothing that it was changing may be used again. The timer is set only while
// such calls are being made, and a short one costs no system call.
// Threads: any; each has its own timer.
#pragma once

namespace clause {

// Asked every few milliseconds of a long call, from the signal's handler.
using StopTest = bool (*)();

// Gives false if the work was abandoned. It runs to its end if there is no test, or if the system gives no timer.
bool run_abandonable(StopTest must_stop, void (*work)(void*), void* state);

template <class Work>
bool run_abandonable(StopTest must_stop, Work work) {
  return run_abandonable(must_stop, [](void* state) { (*static_cast<Work*>(state))(); }, &work);
}

// For a callback from the library that does more than compute, such as its allocator.
class AbandoningPutOff {
public:
  AbandoningPutOff();
  AbandoningPutOff(const AbandoningPutOff&) = delete;
  AbandoningPutOff& operator=(const AbandoningPutOff&) = delete;
  ~AbandoningPutOff();
};

}  // namespace clause
