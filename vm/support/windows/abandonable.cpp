// vm/support/windows/abandonable.cpp: Windows has no signal with which to leave a call, so each runs to its end. The
// watchdog moves a scheduler's other work meanwhile.
#include "vm/support/abandonable.h"

#include <windows.h>

namespace clause {

// The system's coarse clock ticks as a timer would, and costs almost nothing to read.
CallEnd run_abandonable(StopTest /*must_stop*/, void (*work)(void*), void* state) {
  const ULONGLONG start = GetTickCount64();
  work(state);
  return GetTickCount64() == start ? CallEnd::before_tick : CallEnd::after_tick;
}

AbandoningPutOff::AbandoningPutOff() = default;
AbandoningPutOff::~AbandoningPutOff() = default;

}  // namespace clause
