// vm/observe/memory_limit.cpp: when to measure, and whom to blame.
//
// A heap or a stack grows by being copied, so the VM needs what is resident plus the largest of them. That can pass the
// limit only once half of it is resident; from there on, each further step of growth starts a census of the processes.
// Threads: see the header. A process is measured and judged on its own thread, between time slices.
#include "vm/memory/memory_limit.h"

#include <malloc.h>

#include <algorithm>
#include <mutex>

#include "vm/ets/registry.h"
#include "vm/memory/blocks.h"
#include "vm/observe/frame_text.h"
#include "vm/observe/state_report.h"
#include "vm/process/process.h"
#include "vm/runtime/collector.h"
#include "vm/scheduler/epochs.h"
#include "vm/scheduler/system.h"
#include "vm/support/log.h"
#include "vm/support/machine_resources.h"

namespace clause {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;
constexpr size_t kDefaultPercent = 85;
constexpr size_t kStepsToLimit = 32;
constexpr size_t kStepsOfGrace = 4;  // by which a last collection may pass the limit

constexpr int64_t kBytesPerReduction = 128;  // more than ordinary code allocates
constexpr int64_t kReductionsPerReport = 4 * kTimeSlice;
constexpr int64_t kFirstAllowance = 8 * kMegabyte;
constexpr size_t kLargestAllowance = 256 * kMegabyte;

size_t chosen_limit = 0;

// What may be allocated before the next look.
alignas(64) constinit std::atomic<int64_t> allowance{kFirstAllowance};
// The least that has been resident since the latest census began.
constinit std::atomic<size_t> low_water{0};
// Odd from a kill until its memory is free. A census counts only in the even era in which it began.
constinit std::atomic<uint64_t> era{0};

size_t limit() {
  static const size_t bytes = chosen_limit != 0 ? chosen_limit : available_memory() / 100 * kDefaultPercent;
  return bytes;
}

size_t step() { return limit() / kStepsToLimit; }

std::string megabytes(size_t bytes) { return std::to_string((bytes + kMegabyte / 2) / kMegabyte) + "M"; }

// Memory that is free but kept for reuse is nobody's fault, so it is given back before the answer is no.
bool has_room_for(size_t bytes) {
  if (resident_memory() + bytes <= limit()) return true;
  release_kept_blocks();
  malloc_trim(0);
  return resident_memory() + bytes <= limit();
}

struct Footprint {
  size_t movable = 0;  // heap and stack
  size_t messages = 0;
  size_t binaries = 0;  // its share of them
  size_t tables = 0;

  size_t total() const { return movable + messages + binaries + tables; }
};

size_t share_of(const Handle* handle) {
  size_t bytes = 0;
  for (; handle != nullptr; handle = handle->next) bytes += handle->shared->weight / handle->shared->count();
  return bytes;
}

Footprint footprint_of(Process& process) {
  const Heap& heap = process.heap;
  Footprint footprint{.movable = (heap.young_words() + heap.old_words() + process.stack.used()) * sizeof(Term),
                      .binaries = share_of(heap.handle_chains().first) + share_of(heap.handle_chains().second),
                      .tables = ets::bytes_owned_by(process.id)};
  for (Signal* message = process.mailbox.first(); message != nullptr; message = message->next) {
    footprint.messages += message->bytes() + (message->packed ? share_of(message->packed_term().handles()) : 0);
  }
  return footprint;
}

void kill(Process& process, const std::string& deed) {
  log_warning("killed " + process_title(process) + " to stay within --max-memory " + megabytes(limit()) + ": " + deed);
  process.kill("killed"_atom);
}

std::string holdings(Process& process, const Footprint& footprint) {
  const std::vector<FrameText> frames = describe_frames(process, 1);
  return "it held " + megabytes(footprint.movable) + " of heap and stack, " + megabytes(footprint.binaries) +
         " of binaries, " + megabytes(footprint.messages) + " of messages and " + megabytes(footprint.tables) +
         " of tables" + (frames.empty() ? "" : ", in " + frames.front().function);
}

// `copied` is the most that any process may have to copy.
void judge(Process& process, size_t copied, uint64_t census_era) {
  if (era != census_era || has_room_for(copied)) return;
  Footprint footprint = footprint_of(process);
  if (footprint.total() < step()) {
    if (resident_memory() < limit() + step()) return;
    log_warning("memory has passed --max-memory " + megabytes(limit()) + ", and no one process is to blame");
    halt_system(1);
  }
  // What it holds may be garbage.
  if (resident_memory() + footprint.movable <= limit() + kStepsOfGrace * step()) {
    const size_t before = footprint.total();
    if (!process.collect(Collection::full)) return;
    footprint = footprint_of(process);
    if (footprint.total() + step() <= before && has_room_for(footprint.movable)) return;
  }
  if (!era.compare_exchange_strong(census_era, census_era + 1)) return;
  kill(process, holdings(process, footprint));
  retire([] {
    malloc_trim(0);
    ++era;
  });
}

class Census {
public:
  explicit Census(size_t resident) : resident_(resident) {}

  void count(Process& process) {
    const Footprint footprint = footprint_of(process);
    // Nobody can hold more, and the others may be slow to answer while this one is starving them.
    if (footprint.total() > resident_ / 2) judge(process, footprint.movable, era_);
    const std::lock_guard lock(mutex_);
    most_movable_ = std::max(most_movable_, footprint.movable);
    if (footprint.total() < most_held_) return;
    most_held_ = footprint.total();
    largest_ = process.id;
  }

  void finish() const {
    if (largest_.is_none() || most_held_ > resident_ / 2) return;
    run_on_process(largest_, [copied = most_movable_, census_era = era_](Context* context) {
      if (context != nullptr) judge(Process::of(*context), copied, census_era);
    });
  }

private:
  const size_t resident_;
  const uint64_t era_ = era;
  std::mutex mutex_;
  Term largest_ = Term::none();
  size_t most_held_ = 0;
  size_t most_movable_ = 0;
};

void look() {
  const size_t resident = resident_memory();
  const size_t calm = limit() / 2;
  const size_t until_next = std::max(calm - std::min(calm, resident), step());
  allowance = static_cast<int64_t>(std::min(until_next, kLargestAllowance));
  size_t low = low_water;
  if (resident < low) low_water = resident;
  if (resident <= calm || resident < low + step() || era % 2 != 0) return;
  if (!low_water.compare_exchange_strong(low, resident)) return;
  const auto census = std::make_shared<Census>(resident);
  run_on_every_process([census](Context& context) { census->count(Process::of(context)); },
                       [census] { census->finish(); });
}

}  // namespace

void set_memory_limit(size_t bytes) { chosen_limit = bytes; }

void watch_memory(int64_t reductions) {
  static constinit thread_local int64_t unreported = 0;
  unreported += reductions;
  if (unreported >= kReductionsPerReport) {
    allowance.fetch_sub(std::exchange(unreported, 0) * kBytesPerReduction, std::memory_order_relaxed);
  }
  if (allowance.load(std::memory_order_relaxed) < 0) look();
}

void note_large_allocation(size_t bytes) {
  allowance.fetch_sub(static_cast<int64_t>(bytes), std::memory_order_relaxed);
}

// One who asks for little is not the one to blame, even when nothing is left.
bool large_allocation_fits(size_t bytes) { return bytes < kMegabyte || bytes < 2 * step() || has_room_for(bytes); }

Result kill_for_allocation(Context& context, size_t bytes) {
  Process& process = Process::of(context);
  kill(process, "it asked for a binary of " + megabytes(bytes));
  process.end_time_slice();  // a guard takes the result for a mere failure, and goes on
  return Context::stop();
}

}  // namespace clause
