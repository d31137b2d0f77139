// vm/ets/shard_lock.cpp: the slow paths of a shard's lock.
//
// Threads: any.
#include "vm/ets/shard_lock.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <thread>

#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"

namespace clause::ets {
namespace {

size_t stripe_count() {
  static const size_t count = std::bit_ceil(std::clamp<size_t>(scheduler_count(), 1, 16));
  return count;
}

// The holder is most likely running and about to finish; if not, it may need this CPU.
template <class Condition>
void wait_until(Condition done) {
  constexpr int kSpins = 200;
  constexpr int kYields = 200;
  for (int round = 0; !done(); ++round) {
    if (round >= kSpins + kYields) {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    } else if (round >= kSpins) {
      std::this_thread::yield();
    }
  }
}

}  // namespace

void ShardLock::spread_readers() { stripes_ = std::make_unique<Stripe[]>(stripe_count()); }

// A reader must leave the stripe that it entered, and the number that a program sees of a scheduler can change.
ShardLock::Stripe& ShardLock::own_stripe() {
  const Scheduler* const scheduler = Scheduler::current();
  return stripes_[scheduler != nullptr ? scheduler->index() & (stripe_count() - 1) : 0];
}

void ShardLock::wait_to_write() {
  wait_until([this] { return !writing_.load(std::memory_order_relaxed) && !writing_.exchange(true); });
}

void ShardLock::wait_for_readers() {
  wait_until([this] { return !readers_.are_present(); });
  for (const Stripe& stripe : std::span(stripes_.get(), stripes_ ? stripe_count() : 0)) {
    wait_until([&] { return !stripe.readers.are_present(); });
  }
}

// Takes its turn as a writer would, so that a stream of writers cannot keep it out for ever.
void ShardLock::wait_to_read() {
  unlock_shared();
  wait_to_write();
  own_readers().enter();
  unlock();
}

}  // namespace clause::ets
