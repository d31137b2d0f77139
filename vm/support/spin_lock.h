// vm/support/spin_lock.h: a one-byte lock, for sections of a few instructions that never block.
//
// Threads: any.
#pragma once

#include <atomic>

namespace clause {

class SpinLock {
public:
  void lock() {
    if (held_.exchange(true, std::memory_order_acquire)) [[unlikely]] {
      lock_contended();
    }
  }
  void unlock() { held_.store(false, std::memory_order_release); }

private:
  void lock_contended();

  std::atomic<bool> held_{false};
};

// Tells the processor that this thread is waiting for another.
inline void relax_processor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

}  // namespace clause
