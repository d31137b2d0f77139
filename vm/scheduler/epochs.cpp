// vm/scheduler/epochs.cpp: each retire() starts a new epoch, and each scheduler shows the last one that it has seen.
//
// Threads: any may retire. Epochs are read and written with seq_cst, so of the schedulers that begin to rest at the
// same time at least one sees all the others resting, and runs what they held up.
#include "vm/scheduler/epochs.h"

#include <deque>
#include <mutex>

#include "vm/scheduler/safe_points.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

constexpr uint64_t kNoEpoch = UINT64_MAX;

struct alignas(kCacheLineBytes) SeenEpoch {
  std::atomic<uint64_t> epoch{kNoEpoch};  // kNoEpoch while the scheduler rests
};

struct Retired {
  uint64_t epoch;
  std::function<void()> action;
};

std::span<SeenEpoch> seen;
std::atomic<uint64_t> current_epoch{0};
std::atomic<uint64_t> oldest_retired{kNoEpoch};

std::mutex retired_mutex;
std::deque<Retired> retired;
std::mutex runner_mutex;  // keeps the actions in order

std::function<void()> take_oldest() {
  const std::lock_guard lock(retired_mutex);
  std::function<void()> action = std::move(retired.front().action);
  retired.pop_front();
  oldest_retired = retired.empty() ? kNoEpoch : retired.front().epoch;
  return action;
}

}  // namespace

void create_epochs(size_t schedulers) { seen = {new SeenEpoch[schedulers], schedulers}; }

void retire(std::function<void()> action) {
  {
    const std::lock_guard lock(retired_mutex);
    retired.push_back({++current_epoch, std::move(action)});
    oldest_retired = retired.front().epoch;
  }
  if (Scheduler::current() == nullptr && !Scheduler::all().empty()) Scheduler::all().front().rouse();
}

bool has_ripe_actions() {
  const uint64_t oldest = oldest_retired;
  if (oldest == kNoEpoch) return false;
  for (const SeenEpoch& scheduler : seen) {
    if (scheduler.epoch < oldest) return false;
  }
  return true;
}

void pass_safe_point(size_t scheduler) {
  // After a rest, one pass is not enough: an epoch may begin, and find this scheduler resting, before the store.
  std::atomic<uint64_t>& own = seen[scheduler].epoch;
  while (own.load(std::memory_order_relaxed) != current_epoch) own = current_epoch.load();
  if (!has_ripe_actions()) return;
  const std::unique_lock runner(runner_mutex, std::try_to_lock);
  while (runner.owns_lock() && has_ripe_actions()) {
    const std::function<void()> action = take_oldest();
    action();
  }
}

void begin_rest(size_t scheduler) { seen[scheduler].epoch = kNoEpoch; }

}  // namespace clause
