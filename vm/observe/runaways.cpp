// vm/observe/runaways.cpp: when to measure the processes, and whom to blame when memory runs out.
//
// A heap or a stack grows by being copied, so the VM needs what is in use plus the largest of them. That can pass the
// limit only once half of it is in use; from there on, each further step of growth starts a census. The first one is
// kept as the baseline, so that a process which is growing is blamed before one which is merely large.
// Threads: any scheduler. A process is measured and judged on its own thread, between time slices.
#include <algorithm>
#include <mutex>
#include <thread>

#include "vm/memory/blocks.h"
#include "vm/memory/memory_limit.h"
#include "vm/observe/footprint.h"
#include "vm/observe/frame_text.h"
#include "vm/observe/spawners.h"
#include "vm/process/attempt.h"
#include "vm/process/process.h"
#include "vm/runtime/collector.h"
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
constexpr std::chrono::milliseconds kPauseForVerdict{5};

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
struct Record {
  std::mutex mutex;
  std::shared_ptr<const Baseline> baseline;
};
Record& record() {
  static auto* const instance = new Record;
  return *instance;
}

// The least that has been in use since the latest census began.
constinit std::atomic<size_t> low_water{0};
constinit std::atomic<size_t> censuses_under_way{0};
constinit std::atomic<bool> over_the_limit{false};
// Odd from a verdict until the memory of the killed is free. A census counts only in the even era in which it began.
constinit std::atomic<uint64_t> era{0};

// Lives until each of the accused has been judged.
struct Verdict {
  Verdict() = default;
  Verdict(const Verdict&) = delete;
  Verdict& operator=(const Verdict&) = delete;
  ~Verdict() {
    retire([] {
      release_spare_memory();
      ++era;
    });
  }
};

bool is_crowded() { return process_count() > memory_limit() / kCrowdedBytesPerProcess; }

bool is_past_grace() { return memory_use().resident >= memory_limit() + memory_grace(); }

void judge(Process& process, Elsewhere elsewhere) {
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
    // Nobody can have grown more, and the others may be slow to answer while this one is starving them.
    if (holder.growth > std::max(all_growth() / 2, 2 * memory_step()) && era == era_ &&
        !has_room_for(footprint.movable)) {
      if (const auto verdict = begin_verdict()) judge(process, footprint.elsewhere);
    }
    const std::lock_guard lock(mutex_);
    most_movable_ = std::max(most_movable_, footprint.movable);
    if (const size_t young = process.heap.young_words() * sizeof(Term); young > kLargeNurseryBytes) survivors_ += young;
    holders_.push_back(holder);
  }

  void finish() {
    if (era != era_) return;
    if (!has_room_for(std::max(most_movable_, survivors_))) blame();
    std::sort(holders_.begin(), holders_.end(), by_pid);
    const std::lock_guard lock(record().mutex);
    if (record().baseline == nullptr) record().baseline = std::make_shared<Baseline>(Baseline{in_use_, holders_});
  }

private:
  size_t all_growth() const { return in_use_ - std::min(in_use_, baseline_->in_use); }

  Elsewhere held_elsewhere_by(Term pid) const {
    const auto found = held_elsewhere_.find(pid.bits());
    return found == held_elsewhere_.end() ? Elsewhere() : found->second;
  }

  // Null if another census has come to one first.
  std::shared_ptr<Verdict> begin_verdict() const {
    uint64_t expected = era_;
    return era.compare_exchange_strong(expected, era_ + 1) ? std::make_shared<Verdict>() : nullptr;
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

  // Of those that have grown nearly as much as any, enough to make room. Empty unless they explain the growth.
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

  // Empty unless it holds a quarter of the limit. It has not caused the growth, so it is killed only if its own heap
  // has no room to be collected, or if the VM would have to end otherwise.
  std::span<const Holder> largest() const {
    const Holder& holder = *std::ranges::max_element(holders_, {}, &Holder::bytes);
    const bool is_needed = most_movable_ >= holder.bytes / 2 || is_past_grace();
    return {&holder, holder.bytes >= memory_limit() / 4 && is_needed ? 1U : 0U};
  }

  void blame() {
    const auto verdict = begin_verdict();
    if (verdict == nullptr || holders_.empty()) return;
    std::ranges::sort(holders_, std::greater(), &Holder::growth);
    std::span<const Holder> accused = growers();
    if (accused.empty()) accused = largest();
    if (is_flood() || (accused.empty() && is_crowded())) return end_spawning();
    for (const Holder& holder : accused) {
      run_on_process(holder.pid, [verdict, elsewhere = held_elsewhere_by(holder.pid)](Context* context) {
        if (context != nullptr) judge(Process::of(*context), elsewhere);
      });
    }
    if (!accused.empty() || !is_past_grace()) return;
    log_warning("memory has passed --max-memory " + in_megabytes(memory_limit()) + ", and no process is to blame");
    halt_system(1);
  }

  const size_t in_use_;
  const uint64_t era_ = era;
  const std::shared_ptr<const Baseline> baseline_;
  const std::unordered_map<uint64_t, Elsewhere> held_elsewhere_ = memory_held_elsewhere();
  std::mutex mutex_;
  std::vector<Holder> holders_;
  size_t most_movable_ = 0;
  size_t survivors_ = 0;  // that any round of time slices may copy
};

// A calm VM forgets the baseline.
std::shared_ptr<const Baseline> current_baseline(bool is_calm) {
  const std::lock_guard lock(record().mutex);
  if (is_calm) record().baseline.reset();
  return record().baseline;
}

void look() {
  const size_t in_use = memory_in_use();
  const size_t calm = memory_limit() / 2;
  renew_allowance(std::min(std::max(calm - std::min(calm, in_use), memory_step()), kLargestAllowance));
  over_the_limit.store(in_use > memory_limit() + memory_step(), std::memory_order_relaxed);
  // A verdict needs every scheduler, and the system may be running only this one, which must not race ahead.
  if (in_use > memory_limit() && scheduler_count() > 1 && (censuses_under_way != 0 || era % 2 != 0)) {
    std::this_thread::sleep_for(kPauseForVerdict);
  }
  use_huge_pages(in_use <= calm);
  auto baseline = current_baseline(in_use <= calm);
  size_t low = low_water;
  if (in_use < low) low_water = in_use;
  // A census takes memory itself, so they must not pile up.
  const size_t interval = memory_step() + (censuses_under_way == 0 ? 0 : process_count() * kCensusBytesPerProcess);
  if (in_use <= calm || in_use < low + interval || era % 2 != 0) return;
  if (!low_water.compare_exchange_strong(low, in_use)) return;
  const auto census = std::make_shared<Census>(in_use, std::move(baseline));
  run_on_every_process([census](Context& context) { census->count(Process::of(context)); },
                       [census] { census->finish(); });
}

}  // namespace

void watch_memory(int64_t reductions) {
  use_allowance(static_cast<size_t>(std::max<int64_t>(reductions, 0)) * kBytesPerReduction);
  if (allowance_is_used_up()) look();
}

// A census takes a round of all the processes, in which each could start hundreds more.
bool processes_fill_memory() {
  return over_the_limit.load(std::memory_order_relaxed) && is_crowded() && memory_in_use() > memory_limit();
}

}  // namespace clause
