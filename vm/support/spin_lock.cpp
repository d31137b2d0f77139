// vm/support/spin_lock.cpp: waiting for a spin lock.
//
// Threads: any.
#include "vm/support/spin_lock.h"

#include <thread>

namespace clause {

void SpinLock::lock_contended() {
  // A longer wait means that the holder has lost its core, perhaps to this thread.
  constexpr unsigned kSpinsBeforeYielding = 64;
  unsigned spins = 0;
  do {
    while (held_.load(std::memory_order_relaxed)) {
      if (++spins < kSpinsBeforeYielding) {
        relax_processor();
      } else {
        std::this_thread::yield();
      }
    }
  } while (held_.exchange(true, std::memory_order_acquire));
}

}  // namespace clause
