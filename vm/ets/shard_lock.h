// vm/ets/shard_lock.h: the readers-writer lock of one shard of a table. It is held within one builtin, and seldom for
// more than a microsecond, so it spins before it sleeps.
//
// Threads: any scheduler.
// A reader counts itself in and then looks for a writer; a writer sets its flag and then looks for readers. All four
// accesses are seq_cst, so at least one sees the other. The reader gives way, so that writers are never starved.
// A reader that is alone leaves its mark instead of counting itself, since it can take that away with a plain store.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>

namespace clause::ets {

class ShardLock {
public:
  // Gives schedulers cache lines of their own to count in: readers then scale, and a writer has more to check.
  // To be called before any use.
  void spread_readers();

  // Gives true if another writer held the lock.
  bool lock() {
    const bool was_held = writing_.exchange(true);
    if (was_held) wait_to_write();
    if (stripes_ || readers_.are_present()) wait_for_readers();
    return was_held;
  }
  void unlock() { writing_.store(false, std::memory_order_release); }

  void lock_shared() {
    own_readers().enter();
    if (writing_.load()) wait_to_read();
  }
  void unlock_shared() { own_readers().leave(); }

private:
  class Readers {
  public:
    void enter() {
      const void* none = nullptr;
      if (first_.load(std::memory_order_relaxed) != none || !first_.compare_exchange_strong(none, &mark_)) ++others_;
    }
    void leave() {
      if (first_.load(std::memory_order_relaxed) == &mark_) return first_.store(nullptr, std::memory_order_release);
      others_.fetch_sub(1, std::memory_order_release);
    }
    bool are_present() const { return first_ != nullptr || others_ != 0; }

  private:
    static inline constinit thread_local char mark_ = 0;
    std::atomic<const void*> first_{nullptr};
    std::atomic<uint32_t> others_{0};
  };

  struct alignas(64) Stripe {
    Readers readers;
  };

  Readers& own_readers() { return stripes_ ? own_stripe().readers : readers_; }
  Stripe& own_stripe();
  void wait_to_write();
  void wait_for_readers();
  void wait_to_read();

  std::atomic<bool> writing_{false};
  Readers readers_;
  std::unique_ptr<Stripe[]> stripes_;
};

}  // namespace clause::ets
