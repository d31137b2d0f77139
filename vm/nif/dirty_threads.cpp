// vm/nif/dirty_threads.cpp: two small pools. The blocking pool would not do: it cancels a job by signalling its thread,
// which a library does not expect, and its stacks are small.
//
// Threads: each pool has one lock.
#include "vm/nif/dirty_threads.h"

#include <condition_variable>
#include <deque>
#include <mutex>

#include "ports/polite_spin.h"
#include "ports/threads.h"
#include "vm/nif/api.h"
#include "vm/observe/dirty_work.h"
#include "vm/scheduler/system.h"

namespace clause::nif {
namespace {

constexpr std::chrono::microseconds kSpinTime{50};  // a process often makes its next call at once

constinit thread_local int own_thread_type = ERL_NIF_THR_UNDEFINED;

class Pool {
public:
  Pool(int thread_type, DirtyWork::Kind kind) : thread_type_(thread_type), work_(DirtyWork::of(kind)) {}

  bool submit(std::function<void()> job) {
    std::unique_lock lock(mutex_);
    if (jobs_.size() >= spinning_ + sleeping_ && threads_ < work_.online) start_thread();
    if (threads_ == 0) return false;
    jobs_.push_back(std::move(job));
    work_.queued.store(jobs_.size(), std::memory_order_relaxed);
    const bool needs_sleeper = jobs_.size() > spinning_;
    lock.unlock();
    if (needs_sleeper) woken_.notify_one();
    return true;
  }

private:
  void start_thread() {
    // If there is none to be had, those that there are will get to the job.
    if (ports::start_detached_thread([this, index = threads_] { work(work_.threads[index]); })) ++threads_;
  }

  [[noreturn]] void work(BusyClock& clock) {
    own_thread_type = thread_type_;
    ports::PoliteSpin spin;
    for (bool has_worked = false;; has_worked = true) {
      const std::function<void()> job = take(spin, has_worked);
      clock.start();
      job();
      clock.stop();
    }
  }

  std::function<void()> take(ports::PoliteSpin& spin, bool has_worked) {
    std::unique_lock lock(mutex_);
    if (has_worked) --working_;
    if (jobs_.empty() && spinning_ == 0) {
      ++spinning_;
      lock.unlock();
      // The thread that queues a job still holds the lock, and waiting for that would put this one to sleep.
      const auto takes_lock = [&] { return work_.queued.load(std::memory_order_relaxed) != 0 && lock.try_lock(); };
      for (spin.start(kSpinTime); spin.goes_on() && !takes_lock();) spin.yield();
      if (!lock) lock.lock();
      --spinning_;
    }
    ++sleeping_;
    woken_.wait(lock, [this] { return !jobs_.empty() && working_ < work_.online; });
    --sleeping_;
    ++working_;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    work_.queued.store(jobs_.size(), std::memory_order_relaxed);
    return job;
  }

  const int thread_type_;
  DirtyWork& work_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<std::function<void()>> jobs_;
  size_t threads_ = 0;
  size_t working_ = 0;
  size_t spinning_ = 0;
  size_t sleeping_ = 0;
};

}  // namespace

bool run_dirty(int kind, std::function<void()> job) {
  if (DirtyWork::is_blocked) {
    own_thread_type =
        kind == ERL_NIF_DIRTY_JOB_CPU_BOUND ? ERL_NIF_THR_DIRTY_CPU_SCHEDULER : ERL_NIF_THR_DIRTY_IO_SCHEDULER;
    job();
    own_thread_type = ERL_NIF_THR_UNDEFINED;
    return true;
  }
  // Never destroyed: their threads outlive main().
  static auto* const computing = new Pool(ERL_NIF_THR_DIRTY_CPU_SCHEDULER, DirtyWork::Kind::computing);
  static auto* const waiting = new Pool(ERL_NIF_THR_DIRTY_IO_SCHEDULER, DirtyWork::Kind::waiting);
  return (kind == ERL_NIF_DIRTY_JOB_CPU_BOUND ? computing : waiting)->submit(std::move(job));
}

extern "C" int enif_thread_type() {
  return own_thread_type == ERL_NIF_THR_UNDEFINED && current_scheduler() != 0 ? ERL_NIF_THR_NORMAL_SCHEDULER
                                                                              : own_thread_type;
}

}  // namespace clause::nif
