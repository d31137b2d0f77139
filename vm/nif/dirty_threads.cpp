// vm/nif/dirty_threads.cpp: two small pools. The blocking pool would not do: it cancels a job by signalling its thread,
// which a library does not expect, and its stacks are small.
//
// Threads: each pool has one lock.
#include "vm/nif/dirty_threads.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>

#include "ports/polite_spin.h"
#include "vm/nif/api.h"
#include "vm/scheduler/system.h"

namespace clause::nif {
namespace {

constexpr size_t kWaitingThreads = 10;
constexpr std::chrono::microseconds kSpinTime{50};  // a process often makes its next call at once

constinit thread_local int own_thread_type = ERL_NIF_THR_UNDEFINED;

class Pool {
public:
  Pool(int thread_type, size_t most_threads) : thread_type_(thread_type), most_threads_(most_threads) {}

  bool submit(std::function<void()> job) {
    const std::lock_guard lock(mutex_);
    if (jobs_.size() >= spinning_ + sleeping_ && threads_ < most_threads_) start_thread();
    if (threads_ == 0) return false;
    jobs_.push_back(std::move(job));
    has_jobs_.store(true, std::memory_order_relaxed);
    if (jobs_.size() > spinning_) woken_.notify_one();
    return true;
  }

private:
  void start_thread() {
    try {
      std::thread([this] { work(); }).detach();
      ++threads_;
    } catch (const std::system_error&) {
      return;  // those that there are will get to the job
    }
  }

  [[noreturn]] void work() {
    own_thread_type = thread_type_;
    ports::PoliteSpin spin;
    for (;;) take(spin)();
  }

  std::function<void()> take(ports::PoliteSpin& spin) {
    std::unique_lock lock(mutex_);
    if (jobs_.empty() && spinning_ == 0) {
      ++spinning_;
      lock.unlock();
      for (spin.start(kSpinTime); spin.goes_on() && !has_jobs_.load(std::memory_order_relaxed);) spin.yield();
      lock.lock();
      --spinning_;
    }
    ++sleeping_;
    woken_.wait(lock, [this] { return !jobs_.empty(); });
    --sleeping_;
    std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    has_jobs_.store(!jobs_.empty(), std::memory_order_relaxed);
    return job;
  }

  const int thread_type_;
  const size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::deque<std::function<void()>> jobs_;
  std::atomic<bool> has_jobs_{false};  // for the thread that spins without the lock
  size_t threads_ = 0;
  size_t spinning_ = 0;
  size_t sleeping_ = 0;
};

}  // namespace

bool run_dirty(int kind, std::function<void()> job) {
  // Never destroyed: their threads outlive main().
  static auto* const computing = new Pool(ERL_NIF_THR_DIRTY_CPU_SCHEDULER, scheduler_count());
  static auto* const waiting = new Pool(ERL_NIF_THR_DIRTY_IO_SCHEDULER, kWaitingThreads);
  return (kind == ERL_NIF_DIRTY_JOB_CPU_BOUND ? computing : waiting)->submit(std::move(job));
}

extern "C" int enif_thread_type() { return current_scheduler() != 0 ? ERL_NIF_THR_NORMAL_SCHEDULER : own_thread_type; }

}  // namespace clause::nif
