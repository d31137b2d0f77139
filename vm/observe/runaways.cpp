// vm/observe/runaways.cpp: when to measure the processes, and which to kill when memory runs out.
//
// A heap or a stack grows by being copied, so the VM needs what is in use plus the largest of them. That can pass the
// limit only once half of it is in use. From there on, each further step of growth starts a census, which measures
// every process. The first census is kept as the baseline, so that a process which is growing is killed before one
// which is merely large. A census that finds too little room starts a kill round: each candidate is collected, and is
// killed unless that frees enough.
// Threads: any scheduler. A process is measured and killed on its own thread, between time slices.
#include <algorithm>
#include <mutex>
#include <thread>

#include "vm/collector/collector.h"
#include "vm/memory/blocks.h"
#include "vm/memory/huge_pages.h"
#include "vm/memory/memory_limit.h"
#include "vm/observe/footprint.h"
#include "vm/observe/frame_text.h"
#include "vm/observe/spawners.h"
#include "vm/process/attempt.h"
#include "vm/process/process.h"
#include "vm/scheduler/epochs.h"
#include "vm/scheduler/system.h"
#include "vm/support/log.h"

namespace clause {
namespace {

constexpr size_t kBytesPerReduction = 128;  // more than ordinary code allocates
constexpr size_t kLargestAllowance = size_t{256} << 20;
constexpr size_t kCensusBytesPerProcess = 512;
constexpr size_t kCrowdedBytesPerProcess = 4096;
constexpr size_t kLargeNurseryBytes = size_t{512} << 10;  // a nursery grows past this only while much survives
constexpr size_t kFewestInFlood = 100;
constexpr std::chrono::milliseconds kPauseForKillRound{5};

struct Holder {
  Term pid;
  size_t bytes;
  size_t growth;  // since the baseline
  bool is_new;
};

bool by_pid(const Holder& left, const Holder& right) { return left.pid.bits() < right.pid.bits(); }

struct Baseline {
  size_t in_use = 0;
  std::vector<Holder> holders;  // by pid

  Holder compare(Term pid, size_t bytes) const {
    const auto found = std::lower_bound(holders.begin(), holders.end(), Holder{pid}, by_pid);
    if (found == holders.end() || !found->pid.same_word(pid)) return {pid, bytes, bytes, !holders.empty()};
    return {pid, bytes, bytes - std::min(bytes, found->bytes), false};
  }
};

// Never destroyed: schedulers may still be running when the program exits.
struct SharedBaseline {
  std::mutex mutex;
  std::shared_ptr<const Baseline> baseline;
};
SharedBaseline& shared_baseline() {
  static auto* const instance = new SharedBaseline;
  return *instance;
}

// The least that has been in use since the latest census began.
constinit std::atomic<size_t> low_water{0};
constinit std::atomic<size_t> censuses_under_way{0};
constinit std::atomic<bool> over_the_limit{false};
// Goes up as a kill round starts, and again once the memory of the killed is free, so it is odd during a round. The
// figures of a census are out of date, and are not acted on, if this has changed since the census began.
constinit std::atomic<uint64_t> round_counter{0};

// Lives until each candidate has been collected or killed.
struct KillRound {
  KillRound() = default;
  KillRound(const KillRound&) = delete;
  KillRound& operator=(const KillRound&) = delete;
  ~KillRound() {
    retire([] {
      release_spare_memory();
      ++round_counter;
    });
  }
};

bool is_crowded() { return process_count() > memory_limit() / kCrowdedBytesPerProcess; }

bool is_past_grace() { return memory_use().resident >= memory_limit() + memory_grace(); }

void collect_or_kill(Process& process, Elsewhere elsewhere) {
  Footprint footprint = footprint_of(process, elsewhere);
  // What it holds may be garbage.
  if (memory_in_use() + footprint.movable <= memory_limit() + memory_grace()) {
    const size_t before = footprint.total();
    if (!process.collect(Collection::full)) return;
    footprint = footprint_of(process, elsewhere);
    const bool has_shrunk = footprint.total() + std::min(memory_step(), before / 2) <= before;
    if (has_shrunk && (footprint.total() < memory_step() || has_room_for(footprint.movable))) return;
  }
  const std::vector<FrameText> frames = describe_frames(process, 1);
  kill_for(process, "it held " + footprint.text() + (frames.empty() ? "" : ", in " + frames.front().function));
  free_memory_held_elsewhere(process.id, footprint);
}

class Census {
public:
  Census(size_t in_use, std::shared_ptr<const Baseline> baseline)
      : in_use_(in_use), baseline_(baseline != nullptr ? std::move(baseline) : std::make_shared<Baseline>()) {
    ++censuses_under_way;
  }
  Census(const Census&) = delete;
  Census& operator=(const Census&) = delete;
  ~Census() { --censuses_under_way; }

  void count(Process& process) {
    const Footprint footprint = footprint_of(process, held_elsewhere_by(process.id));
    const Holder holder = baseline_->compare(process.id, footprint.total());
    // No other process can have grown more, and waiting for their figures would let this one grow further.
    if (holder.growth > std::max(all_growth() / 2, 2 * memory_step()) && round_counter == round_counter_at_start_ &&
        !has_room_for(footprint.movable)) {
      if (const auto round = begin_kill_round()) collect_or_kill(process, footprint.elsewhere);
    }
    const std::lock_guard lock(mutex_);
    most_movable_ = std::max(most_movable_, footprint.movable);
    if (const size_t young = process.heap.young_words() * sizeof(Term); young > kLargeNurseryBytes) survivors_ += young;
    holders_.push_back(holder);
  }

  void finish() {
    if (round_counter != round_counter_at_start_) return;
    if (!has_room_for(std::max(most_movable_, survivors_))) choose_victims();
    std::sort(holders_.begin(), holders_.end(), by_pid);
    const std::lock_guard lock(shared_baseline().mutex);
    if (shared_baseline().baseline == nullptr)
      shared_baseline().baseline = std::make_shared<Baseline>(Baseline{in_use_, holders_});
  }

private:
  size_t all_growth() const { return in_use_ - std::min(in_use_, baseline_->in_use); }

  Elsewhere held_elsewhere_by(Term pid) const {
    const auto found = held_elsewhere_.find(pid.bits());
    return found == held_elsewhere_.end() ? Elsewhere() : found->second;
  }

  // Null if another census has started one first.
  std::shared_ptr<KillRound> begin_kill_round() const {
    uint64_t expected = round_counter_at_start_;
    return round_counter.compare_exchange_strong(expected, round_counter_at_start_ + 1) ? std::make_shared<KillRound>()
                                                                                        : nullptr;
  }

  // Whether most of the growth is in many new processes, and not in the one that has grown most.
  bool is_flood() const {
    size_t newcomers = 0;
    size_t new_bytes = 0;
    size_t growth = 0;
    for (const Holder& holder : holders_) {
      newcomers += holder.is_new ? 1 : 0;
      new_bytes += holder.is_new ? holder.bytes : 0;
      growth += holder.growth;
    }
    return newcomers >= kFewestInFlood && new_bytes > std::max(growth / 2, memory_step()) &&
           holders_.front().growth < new_bytes / 4;
  }

  // The processes that have grown most, as many as must go to make room. Empty if they caused little of the growth.
  std::span<const Holder> growers() const {
    const size_t needed = memory_in_use() + survivors_ + memory_step();
    size_t growth = 0;
    size_t freed = 0;
    size_t count = 0;
    for (const Holder& holder : holders_) {
      if (holder.growth <= holders_.front().growth / 4) break;
      growth += holder.growth;
      if (freed >= memory_step() && needed <= memory_limit() + freed) continue;
      freed += holder.bytes;
      ++count;
    }
    return std::span(holders_).first(growth >= std::max(all_growth() / 4, 2 * memory_step()) ? count : 0);
  }

  // The largest process, if it holds a quarter of the limit. It has not caused the growth, so it is a candidate only if
  // there is no room to collect its own heap, or if the VM would have to end otherwise.
  std::span<const Holder> largest() const {
    const Holder& holder = *std::ranges::max_element(holders_, {}, &Holder::bytes);
    const bool is_needed = most_movable_ >= holder.bytes / 2 || is_past_grace();
    return {&holder, holder.bytes >= memory_limit() / 4 && is_needed ? 1U : 0U};
  }

  void choose_victims() {
    const auto round = begin_kill_round();
    if (round == nullptr || holders_.empty()) return;
    std::ranges::sort(holders_, std::greater(), &Holder::growth);
    std::span<const Holder> candidates = growers();
    if (candidates.empty()) candidates = largest();
    if (is_flood() || (candidates.empty() && is_crowded())) return end_spawning();
    for (const Holder& holder : candidates) {
      run_on_process(holder.pid, [round, elsewhere = held_elsewhere_by(holder.pid)](Context* context) {
        if (context != nullptr) collect_or_kill(Process::of(*context), elsewhere);
      });
    }
    if (!candidates.empty() || !is_past_grace()) return;
    log_warning("memory has passed --max-memory " + in_megabytes(memory_limit()) + ", and no process is to blame");
    halt_system(1);
  }

  const size_t in_use_;
  const uint64_t round_counter_at_start_ = round_counter;
  const std::shared_ptr<const Baseline> baseline_;
  const std::unordered_map<uint64_t, Elsewhere> held_elsewhere_ = memory_held_elsewhere();
  std::mutex mutex_;
  std::vector<Holder> holders_;
  size_t most_movable_ = 0;
  size_t survivors_ = 0;  // in large nurseries, which could all be copied before the next check
};

// The baseline is dropped whenever less than half of the limit is in use.
std::shared_ptr<const Baseline> current_baseline(bool is_below_half) {
  const std::lock_guard lock(shared_baseline().mutex);
  if (is_below_half) shared_baseline().baseline.reset();
  return shared_baseline().baseline;
}

void check_memory() {
  const size_t in_use = memory_in_use();
  const size_t half = memory_limit() / 2;
  renew_allowance(std::min(std::max(half - std::min(half, in_use), memory_step()), kLargestAllowance));
  over_the_limit.store(in_use > memory_limit() + memory_step(), std::memory_order_relaxed);
  // A kill round needs every scheduler. If the system is running only this one, it must not go on allocating meanwhile.
  if (in_use > memory_limit() && scheduler_count() > 1 && (censuses_under_way != 0 || round_counter % 2 != 0)) {
    std::this_thread::sleep_for(kPauseForKillRound);
  }
  use_huge_pages(in_use <= half);
  auto baseline = current_baseline(in_use <= half);
  size_t low = low_water;
  if (in_use < low) low_water = in_use;
  // A census takes memory itself, so they must not pile up.
  const size_t interval =
      memory_step() + (censuses_under_way == 0 ? 0 : rough_process_count() * kCensusBytesPerProcess);
  if (in_use <= half || in_use < low + interval || round_counter % 2 != 0) return;
  if (!low_water.compare_exchange_strong(low, in_use)) return;
  const auto census = std::make_shared<Census>(in_use, std::move(baseline));
  run_on_every_process([census](Context& context) { census->count(Process::of(context)); },
                       [census] { census->finish(); });
}

}  // namespace

void watch_memory(int64_t reductions) {
  use_allowance(static_cast<size_t>(std::max<int64_t>(reductions, 0)) * kBytesPerReduction);
  if (allowance_is_used_up()) check_memory();
}

// Spawning is refused without waiting for a census, during which each process could start hundreds more.
bool processes_fill_memory() {
  return over_the_limit.load(std::memory_order_relaxed) && is_crowded() && memory_in_use() > memory_limit();
}

}  // namespace clause
