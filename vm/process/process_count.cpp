// vm/process/process_count.cpp: each scheduler counts for itself, and adds to a common total only now and then. That
// total is enough to see that the limit is far away.
//
// Threads: see the header.
#include "vm/process/process_count.h"

#include <algorithm>
#include <atomic>
#include <span>

#include "vm/context/process_hooks.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

constexpr int64_t kMostUnreported = 32;

struct alignas(kCacheLineBytes) Tally {
  std::atomic<uint64_t> started{0};
  std::atomic<uint64_t> ended{0};
  int64_t unreported = 0;
};

std::span<Tally> tallies;
size_t limit = 0;
int64_t far_below_limit = 0;
alignas(kCacheLineBytes) constinit std::atomic<int64_t> rough_total{0};

void count(std::atomic<uint64_t> Tally::* figure, int64_t change) {
  Tally& own = tallies[Scheduler::current()->index()];
  (own.*figure).store((own.*figure).load(std::memory_order_relaxed) + 1, std::memory_order_release);
  own.unreported += change;
  if (std::abs(own.unreported) < kMostUnreported) return;
  rough_total.fetch_add(std::exchange(own.unreported, 0), std::memory_order_relaxed);
}

}  // namespace

void start_counting_processes(size_t most) {
  const size_t schedulers = Scheduler::with_spares().size();
  tallies = {new Tally[schedulers], schedulers};
  limit = most;
  far_below_limit = static_cast<int64_t>(most) - 2 * kMostUnreported * static_cast<int64_t>(schedulers);
}

bool count_new_process() {
  count(&Tally::started, 1);
  if (rough_total.load(std::memory_order_relaxed) < far_below_limit) return true;
  // Of two that would each take the last place, the later one to get here sees the other's count.
  rough_total.fetch_add(0, std::memory_order_acq_rel);
  if (process_count() <= limit) return true;
  count_ended_process();
  return false;
}

void count_ended_process() { count(&Tally::ended, -1); }

// The ends are read first, so that none is counted without its start.
size_t process_count() {
  uint64_t ended = 0, started = 0;
  for (const Tally& tally : tallies) ended += tally.ended.load(std::memory_order_acquire);
  for (const Tally& tally : tallies) started += tally.started.load(std::memory_order_acquire);
  return started - ended;
}

size_t rough_process_count() {
  return static_cast<size_t>(std::max<int64_t>(rough_total.load(std::memory_order_relaxed), 0));
}

size_t process_limit() { return limit; }

}  // namespace clause
