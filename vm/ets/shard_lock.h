// vm/ets/shard_lock.h: the readers-writer lock of one shard of a table. It is held within one builtin, and seldom for
// more than a microsecond, so it spins before it sleeps.
//
// Threads: any scheduler.
// A reader counts itself in and then looks for a writer; a writer sets its flag and then looks for readers. All four
// accesses are seq_cst, so at least one sees the other. The reader gives way, so that writers are never starved.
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
    if (stripes_ || readers_.load() != 0) wait_for_readers();
    return was_held;
  }
  void unlock() { writing_.store(false, std::memory_order_release); }

  void lock_shared() {
    own_count().fetch_add(1);
    if (writing_.load()) wait_to_read();
  }
  void unlock_shared() { own_count().fetch_sub(1, std::memory_order_release); }

private:
  struct alignas(64) Stripe {
    std::atomic<uint32_t> readers{0};
  };

  std::atomic<uint32_t>& own_count() { return stripes_ ? own_stripe().readers : readers_; }
  Stripe& own_stripe();
  void wait_to_write();
  void wait_for_readers();
  void wait_to_read();

  std::atomic<bool> writing_{false};
  std::atomic<uint32_t> readers_{0};
  std::unique_ptr<Stripe[]> stripes_;
};

}  // namespace clause::ets
