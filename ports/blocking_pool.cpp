// ports/blocking_pool.cpp: the pool's workers, and the timer that repeats signals and notices stuck jobs.
//
// Threads: one mutex guards the queue and the lists of workers. A worker's word is changed without it, but a worker is
// signalled only under it and while on the busy list, so its thread is known to be alive.
#include "ports/blocking_pool.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

#include "ports/polite_spin.h"
#include "ports/threads.h"

namespace clause::ports {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;
using namespace std::chrono_literals;

constexpr size_t kFreshJobLimit = 16;
constexpr auto kStuckAfter = 10ms;
constexpr auto kSpinTime = 60us;
constexpr auto kIdleLifetime = 2s;
constexpr Clock::duration kFirstSignalDelay = 50us, kLongestSignalDelay = 500ms;
constexpr size_t kStackBytes = size_t{256} * 1024;

enum State : uint8_t { kRunning, kBlocked, kSignalled, kCancelled };
constexpr int kStateBits = 2;
constexpr uint64_t make_word(BlockingJobId job, State state) { return job << kStateBits | state; }
constexpr BlockingJobId job_of(uint64_t word) { return word >> kStateBits; }
constexpr State state_of(uint64_t word) { return static_cast<State>(word & ((1U << kStateBits) - 1)); }

struct Worker {
  std::atomic<uint64_t> word{0};
  Interrupter interrupter;
  Clock::time_point job_started;
  Clock::time_point next_signal;
  Clock::duration signal_delay{};
  std::condition_variable wake;
  bool woken = false;
};

thread_local Worker* current_worker = nullptr;

class Pool {
public:
  BlockingJobId submit(std::unique_ptr<BlockingJob> job) {
    Lock lock(mutex_);
    const BlockingJobId id = ++last_id_;
    queue_.push_back({id, std::move(job)});
    staff_queue(lock);
    lock.unlock();
    // After the unlock, so that the spinning worker does not run into the mutex.
    submissions_.fetch_add(1, std::memory_order_relaxed);
    return id;
  }

  void cancel(BlockingJobId id) {
    std::unique_ptr<BlockingJob> unstarted;  // Destroyed after the unlock.
    const Lock lock(mutex_);
    const auto queued = std::partition_point(queue_.begin(), queue_.end(), [&](auto& entry) { return entry.id < id; });
    if (queued != queue_.end() && queued->id == id) {
      queued->first_state = kCancelled;
      if (queued->job->always_runs()) return;
      unstarted = std::move(queued->job);
      queue_.erase(queued);
      return;
    }
    for (Worker* worker : busy_) {
      if (job_of(worker->word.load()) == id) return interrupt(*worker, id);
    }
  }

  size_t unfinished() {
    const Lock lock(mutex_);
    return queue_.size() + busy_.size();
  }

private:
  struct Entry {
    BlockingJobId id;
    std::unique_ptr<BlockingJob> job;
    State first_state = kRunning;
  };

  void interrupt(Worker& worker, BlockingJobId id) {
    uint64_t word = worker.word.load();
    while (state_of(word) == kRunning || state_of(word) == kBlocked) {
      const State next = state_of(word) == kRunning ? kCancelled : kSignalled;
      if (!worker.word.compare_exchange_weak(word, make_word(id, next))) continue;
      if (next == kSignalled) {
        worker.signal_delay = kFirstSignalDelay;
        signal(worker, Clock::now());
        set_timer(worker.next_signal);
      }
      return;
    }
  }

  static void signal(Worker& worker, Clock::time_point now) {
    worker.interrupter.interrupt();
    worker.next_signal = now + worker.signal_delay;
    worker.signal_delay = std::min(worker.signal_delay * 2, kLongestSignalDelay);
  }

  size_t fresh_jobs() const {
    const Clock::time_point threshold = Clock::now() - kStuckAfter;
    const auto is_stuck = [&](const Worker* worker) { return worker->job_started < threshold; };
    return static_cast<size_t>(busy_.end() - std::partition_point(busy_.begin(), busy_.end(), is_stuck));
  }

  // Finds a worker for each queued job, as far as the limit allows. May release the lock for a while.
  void staff_queue(Lock& lock) {
    while (queue_.size() > seeking_) {
      const size_t active = fresh_jobs() + seeking_;
      if (active < kFreshJobLimit && add_seeker()) continue;
      // An active worker will soon take the job, or else turn out to be stuck.
      if (active > 0 && set_timer(Clock::now() + kStuckAfter)) return;
      std::unique_ptr<BlockingJob> job = std::move(queue_.back().job);
      queue_.pop_back();
      lock.unlock();
      job->refuse();
      job.reset();
      lock.lock();
    }
  }

  bool add_seeker() {
    if (!sleeping_.empty()) {
      sleeping_.back()->woken = true;
      sleeping_.back()->wake.notify_one();
      sleeping_.pop_back();
    } else if (!start_background_thread([this] { work(); }, kStackBytes)) {
      return false;
    }
    ++seeking_;
    return true;
  }

  void work() {
    name_this_thread("clause-pool");
    Worker self;
    Lock lock(mutex_);
    while (await_job(self, lock)) run_next_job(self, lock);
  }

  // Returns false when the worker has been idle for so long that it should end.
  bool await_job(Worker& self, Lock& lock) {
    if (queue_.empty() && !spinning_) spin(lock);
    while (queue_.empty()) {
      --seeking_;
      self.woken = false;
      sleeping_.push_back(&self);
      if (!self.wake.wait_for(lock, kIdleLifetime, [&] { return self.woken; })) {
        std::erase(sleeping_, &self);
        return false;
      }
    }
    return true;
  }

  // File calls come in runs, and waking a thread costs more than most of them.
  void spin(Lock& lock) {
    spinning_ = true;
    spin_.start(kSpinTime);
    while (queue_.empty() && spin_.goes_on()) {
      const uint64_t seen = submissions_.load(std::memory_order_relaxed);
      lock.unlock();
      while (submissions_.load(std::memory_order_relaxed) == seen && spin_.goes_on()) spin_.yield();
      lock.lock();
    }
    spinning_ = false;
  }

  void run_next_job(Worker& self, Lock& lock) {
    Entry entry = std::move(queue_.front());
    queue_.pop_front();
    --seeking_;
    self.word.store(make_word(entry.id, entry.first_state));
    self.job_started = Clock::now();
    busy_.push_back(&self);
    lock.unlock();

    current_worker = &self;
    entry.job->run();
    current_worker = nullptr;

    lock.lock();
    std::erase(busy_, &self);
    ++seeking_;
    lock.unlock();
    entry.job->finish();
    entry.job.reset();
    lock.lock();
  }

  bool set_timer(Clock::time_point due) {
    if (!timer_running_) timer_running_ = start_background_thread([this] { keep_time(); }, kStackBytes);
    if (due < timer_due_) {
      timer_due_ = due;
      timer_wake_.notify_one();
    }
    return timer_running_;
  }

  void keep_time() {
    name_this_thread("clause-cancel");
    Lock lock(mutex_);
    const auto is_set = [&] { return timer_due_ != Clock::time_point::max(); };
    while (timer_wake_.wait_for(lock, kIdleLifetime, is_set)) {
      while (Clock::now() < timer_due_) timer_wake_.wait_until(lock, Clock::time_point(timer_due_));
      timer_due_ = Clock::time_point::max();
      repeat_signals();
      staff_queue(lock);
    }
    timer_running_ = false;
  }

  void repeat_signals() {
    const Clock::time_point now = Clock::now();
    for (Worker* worker : busy_) {
      if (state_of(worker->word.load()) != kSignalled) continue;
      if (worker->next_signal <= now) signal(*worker, now);
      timer_due_ = std::min(timer_due_, worker->next_signal);
    }
  }

  std::mutex mutex_;
  std::deque<Entry> queue_;        // In order of id.
  std::vector<Worker*> busy_;      // In order of job_started.
  std::vector<Worker*> sleeping_;  // The latest is woken first, so that the others time out.
  size_t seeking_ = 0;             // Workers without a job that will look at the queue before they sleep.
  bool spinning_ = false;
  PoliteSpin spin_;  // for the worker that set spinning_
  BlockingJobId last_id_ = 0;
  std::atomic<uint64_t> submissions_{0};
  bool timer_running_ = false;
  Clock::time_point timer_due_ = Clock::time_point::max();
  std::condition_variable timer_wake_;
};

// Never destroyed: abandoned workers outlive main().
Pool& pool() {
  static Pool& instance = *new Pool;
  return instance;
}

}  // namespace

BlockingJobId submit_blocking_job(std::unique_ptr<BlockingJob> job) { return pool().submit(std::move(job)); }

void cancel_blocking_job(BlockingJobId job) { pool().cancel(job); }

bool is_blocking_job_cancelled() {
  return current_worker != nullptr && state_of(current_worker->word.load()) == kCancelled;
}

size_t unfinished_blocking_jobs() { return pool().unfinished(); }

Uncancellable::Uncancellable() : worker_(std::exchange(current_worker, nullptr)) {}

Uncancellable::~Uncancellable() { current_worker = static_cast<Worker*>(worker_); }

bool enter_blocking_call() {
  if (current_worker == nullptr) return true;
  const BlockingJobId job = job_of(current_worker->word.load());
  uint64_t expected = make_word(job, kRunning);
  return current_worker->word.compare_exchange_strong(expected, make_word(job, kBlocked));
}

void leave_blocking_call() {
  if (current_worker == nullptr) return;
  const BlockingJobId job = job_of(current_worker->word.load());
  uint64_t expected = make_word(job, kBlocked);
  if (!current_worker->word.compare_exchange_strong(expected, make_word(job, kRunning))) {
    current_worker->word.store(make_word(job, kCancelled));
  }
}

}  // namespace clause::ports
