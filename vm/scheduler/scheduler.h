// vm/scheduler/scheduler.h: a thread that runs processes and port tasks. docs/scheduling.md explains the policy.
//
// Threads: run() and enqueue() are for the scheduler's own thread; the rest is for any.
#pragma once

#include <semaphore.h>

#include <span>

#include "ports/polite_spin.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/crosstalk.h"
#include "vm/scheduler/load.h"
#include "vm/scheduler/run_queue.h"

namespace clause {

struct SchedulerFigures;

inline constexpr size_t kCacheLineBytes = 64;

class alignas(kCacheLineBytes) Scheduler {
public:
  // Makes the calling thread the first of them.
  static void create_all(size_t count);
  static std::span<Scheduler> all() { return all_; }
  static Scheduler* current() { return current_; }  // null on any other thread

  // Makes every scheduler sleep for ever at its next safe point.
  static void stop_all();

  // Queue a process that was asleep, or a task: on this thread if it is a scheduler, else where it last ran.
  static void wake(Runnable& process, uint16_t last_scheduler);
  static void wake(PortTask& task);
  static Scheduler* find_idle();
  void adopt(PortTask& task);

  static void note_signal_to(uint16_t scheduler) {
    if (current_ != nullptr && current_->index_ != scheduler) current_->crosstalk_.note_signal_to(scheduler);
  }

  [[noreturn]] void run();
  void enqueue(Runnable& process) { queue_.push(process); }

  // Makes the scheduler look round before it sleeps any further.
  void rouse();

  uint16_t index() const { return index_; }
  size_t queued_processes() const { return queue_.processes(); }
  SchedulerFigures figures() const;

private:
  enum class State : uint8_t { not_started, starting, working, searching, sleeping };

  bool run_processes();
  bool run_port_task();
  void do_chores();
  void fire_own_timers();
  void offer_work();
  void share_load();
  void avoid_crosstalk();
  bool start_thread();
  void find_work();
  bool look_for_work(int64_t now);
  void sleep();
  void count_work(int64_t reductions, uint64_t switches);

  // In seeded.cpp.
  [[noreturn]] void run_seeded();
  void run_chosen_process();
  void pass_idle_time();

  static inline constinit std::span<Scheduler> all_;
  static inline constinit thread_local Scheduler* current_ = nullptr;

  // Written by this thread alone.
  Runnable* next_ = nullptr;  // woken by the running process, and to run in the rest of its slice
  int64_t work_since_chores_ = 0;
  uint16_t index_ = 0;
  Crosstalk crosstalk_;
  Load load_;
  ports::PoliteSpin spin_;
  std::atomic<uint64_t> reductions_{0};
  std::atomic<uint64_t> context_switches_{0};
  std::atomic<int64_t> idle_time_{0};
  std::atomic<int64_t> idle_since_{0};

  alignas(kCacheLineBytes) RunQueue queue_;

  // Polled by the schedulers that are searching.
  alignas(kCacheLineBytes) std::atomic<bool> offering_{false};
  std::atomic<State> state_{State::not_started};
  std::atomic<int64_t> aloof_until_{0};  // it takes no work from others until then; zero if it does
  sem_t wake_up_{};
};

void run_idle_hooks();
[[noreturn]] void sleep_for_ever();

}  // namespace clause
