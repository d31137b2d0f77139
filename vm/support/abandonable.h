// vm/support/abandonable.h: giving up a call into a library that has no way to be stopped.
//
// A timer on the thread's own processor time raises a signal, whose handler jumps out of the call. So the call must
// only compute: it may take no lock, and nothing that it was changing may be used again. The timer is set only while
// such calls are being made, and a short one costs no system call.
// Threads: any; each has its own timer.
#pragma once

#include <cstdint>

namespace clause {

// Asked at each tick of a long call, from the signal's handler. It interrupts only the call, so it may lock and wait.
using StopTest = bool (*)();

// Ticks come every few milliseconds, so the share of calls that see one tells how long they take.
enum class CallEnd : uint8_t { before_tick, after_tick, abandoned };

// The work runs to its end if there is no test, or if the system gives no timer.
CallEnd run_abandonable(StopTest must_stop, void (*work)(void*), void* state);

template <class Work>
CallEnd run_abandonable(StopTest must_stop, Work work) {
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
