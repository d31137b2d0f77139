// vm/scheduler/seeded.cpp: the scheduler's loop in a repeatable run. docs/debugging.md explains the policy.
//
// Threads: the only scheduler, apart from the end of an outside call.
#include "vm/scheduler/seeded.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <random>

#include "ports/exit_delay.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/epochs.h"
#include "vm/scheduler/safe_points.h"
#include "vm/scheduler/scheduler.h"

namespace clause {
namespace {

constexpr int64_t kNanosecondsPerReduction = 10;
constexpr int64_t kStartOf2020 = 1'577'836'800 * kNanosecondsPerSecond;
constexpr size_t kMostCandidates = 64;  // of those at the front of the queue
constexpr std::chrono::seconds kPatienceWithOutsideCall{2};

struct RunState {
  explicit RunState(const SeededRun& chosen) : run(chosen), generator(chosen.seed) {}

  const SeededRun run;
  std::mt19937_64 generator;  // the standard fixes its output, though not that of the distributions
  const uint64_t slice_magnitudes = 1 + generator() % std::bit_width(uint64_t{kTimeSlice});
  size_t late_calls = 0;
  std::mutex mutex;  // guards the progress of each outside call
  std::condition_variable call_answered;
};

RunState* shared = nullptr;

uint64_t choose_below(uint64_t bound) { return shared->generator() % bound; }

// Every order of magnitude is as likely as any other, both for a run's longest slice and for each slice: some races
// need a switch at every step, and others a process that gets far ahead.
int64_t choose_slice() {
  const uint64_t magnitude = choose_below(shared->slice_magnitudes);
  return 1 + static_cast<int64_t>(choose_below(uint64_t{2} << magnitude));
}

}  // namespace

void seed_run(const SeededRun& run) {
  shared = new RunState(run);
  run_is_seeded = true;
  // The module rand takes its default seed from the system time.
  use_virtual_clock(kStartOf2020 + static_cast<int64_t>(choose_below(kNanosecondsPerSecond)));
}

OutsideCall::OutsideCall() {
  if (!run_is_seeded) return;
  progress_ = std::make_shared<Progress>(Progress::awaited);
  token_ = Token(nullptr, [progress = progress_](void* /*nothing*/) {
    const std::lock_guard lock(shared->mutex);
    if (std::exchange(*progress, Progress::answered) == Progress::late) retire([] { --shared->late_calls; });
    shared->call_answered.notify_all();
  });
}

OutsideCall::~OutsideCall() {
  if (!run_is_seeded) return;
  token_.reset();
  std::unique_lock lock(shared->mutex);
  const auto is_answered = [this] { return *progress_ == Progress::answered; };
  if (shared->call_answered.wait_for(lock, kPatienceWithOutsideCall, is_answered)) return;
  *progress_ = Progress::late;
  ++shared->late_calls;
}

void Scheduler::run_seeded() {
  for (;;) {
    const bool ran_task = run_port_task();
    queue_next();
    if (queue_.processes() != 0) {
      run_chosen_process();
    } else if (!ran_task) {
      pass_idle_time();
    }
    do_chores();
  }
}

void Scheduler::run_chosen_process() {
  for (uint64_t skipped = choose_below(std::min(queue_.processes(), kMostCandidates)); skipped > 0; --skipped) {
    queue_.push(*queue_.pop_process());
  }
  Runnable& process = *queue_.pop_process();
  const int64_t granted = choose_slice();
  int64_t left = granted;
  if (run_time_slice(process, left, index_)) queue_.push(process);
  const int64_t work = granted - left + 1;
  count_work(work, 1);
  advance_virtual_clock(work * kNanosecondsPerReduction);
}

void Scheduler::pass_idle_time() {
  run_idle_hooks();
  const auto has_work = [this] { return has_next() || queue_.size() != 0 || has_ripe_actions(); };
  if (has_work()) return;
  const int64_t deadline = next_deadline(index_);
  if (shared->late_calls != 0 || shared->run.has_open_ports()) {
    const auto start = std::chrono::steady_clock::now();
    sleep(/*expects_event=*/false);
    state_ = State::working;
    advance_virtual_clock(std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count());
  } else if (deadline != kNever) {
    advance_virtual_clock(std::max<int64_t>(deadline - monotonic_time(), 0));
  } else {
    ports::ExitDelay::wait_out();  // a closed port still answers once its output is written
    if (!has_work()) shared->run.deadlocked();
  }
}

}  // namespace clause
