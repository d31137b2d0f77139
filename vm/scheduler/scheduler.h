// vm/scheduler/scheduler.h: a thread that runs processes and port tasks. docs/scheduling.md explains the policy.
//
// Threads: run() and enqueue() are for the scheduler's own thread; the rest is for any.
#pragma once

#include <span>

#include "ports/polite_spin.h"
#include "ports/threads.h"
#include "ports/waker.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/crosstalk.h"
#include "vm/scheduler/load.h"
#include "vm/scheduler/run_queue.h"

namespace clause {

struct SchedulerFigures;

inline constexpr size_t kCacheLineBytes = 64;

class alignas(kCacheLineBytes) Scheduler {
public:
  // A spare runs only while every scheduler before it is held by a long operation (watchdog.h).
  static constexpr size_t kSpares = 8;

  // Makes the calling thread the first of them.
  static void create_all(size_t count);
  static std::span<Scheduler> all() { return all_; }
  // The rest of all() act as spares. One that has work gives it away at the end of its time slice.
  static std::span<Scheduler> online() { return all_.first(online_count_.load(std::memory_order_relaxed)); }
  // How many the program has asked to be online. That is set aside while all work is confined to the first.
  static size_t wanted_online_count();
  static size_t swap_online_count(size_t count);
  static void confine_to_first(bool is_confined);
  static std::span<Scheduler> with_spares() { return with_spares_; }
  static Scheduler* current() { return current_; }  // null on any other thread

  // Makes every scheduler sleep for ever at its next safe point.
  static void stop_all();
  static bool are_stopping();

  // Of the process that this thread is running; normal if there is none.
  static Priority running_priority() {
    return current_ != nullptr ? current_->running_priority_.load(std::memory_order_relaxed) : Priority::normal;
  }
  // For a process that has inherited a priority, and may be queued behind urgent ones. It may also have ended.
  static void promote(const Runnable* process);

  // Queue a process that was asleep, or a task: on this thread if it is a scheduler, else where it last ran.
  static void wake(Runnable& process, uint16_t last_scheduler);
  static void wake(PortTask& task);
  static Scheduler* find_idle();
  void adopt(PortTask& task);
  // For a process that is bound to a scheduler, counted from one. Queues it there and gives true, unless that is this
  // one or cannot take it.
  static bool send_home(Runnable& process, size_t number);

  static void note_signal_to(uint16_t scheduler) {
    if (current_ != nullptr && current_->index_ != scheduler) current_->crosstalk_.note_signal_to(scheduler);
  }

  [[noreturn]] void run();
  void enqueue(Runnable& process) { queue_.push(process); }

  // Makes the scheduler look round before it sleeps any further.
  void rouse();

  bool has_thread() const { return state_ != State::not_started && state_ != State::unavailable; }
  uint16_t index() const { return index_; }
  size_t queued_processes() const { return queue_.processes(); }
  // How many processes take turns on this thread, which must be its own. One that lives by stealing has a short queue,
  // but as many pass through it as through its victim.
  size_t competing_processes() const { return std::max(queue_.processes(), victims_backlog_); }
  SchedulerFigures figures() const;
  // Whether the figures include the time of chores and of polling, which costs readings of the clock.
  static inline constinit std::atomic<bool> times_chores{false};

private:
  friend class Watchdog;
  enum class State : uint8_t { not_started, starting, working, searching, sleeping, sleeping_in_reactor, unavailable };
  static bool is_asleep(State state) { return state == State::sleeping || state == State::sleeping_in_reactor; }

  struct Rouser final : ports::Waker {
    explicit Rouser(Scheduler& owner) : scheduler(owner) {}
    void wake() override { scheduler.rouse(); }
    Scheduler& scheduler;
  };

  bool is_spare() const { return index_ >= online().size(); }
  bool is_held() const { return held_.load(std::memory_order_relaxed); }
  // Of the first `count`, one that is not held: the least busy, or else the first such spare. It has a thread.
  static Scheduler* find_free(size_t count);
  void hand_work_to(Scheduler& other);
  int64_t processor_time() const;

  bool has_next() const { return next_.load(std::memory_order_relaxed) != nullptr; }
  Runnable* take_next() { return has_next() ? next_.exchange(nullptr, std::memory_order_acquire) : nullptr; }
  void queue_next();
  Runnable* choose_process();
  bool run_processes();
  bool run_port_task();
  void act_as_io_thread(void (*poll)());
  void do_chores();
  void fire_own_timers();
  void offer_work();
  void share_load();
  Crosstalk::Reading crosstalk_reading(int64_t now, int64_t busy_until) const;
  void avoid_crosstalk();
  bool start_thread();
  void count_work(int64_t reductions, uint64_t switches);

  // In idling.cpp.
  void find_work();
  bool look_for_work(int64_t now);
  int64_t time_to_sleep() const;
  void sleep(bool expects_event);
  bool sleep_in_reactor();

  // In seeded.cpp.
  [[noreturn]] void run_seeded();
  void run_chosen_process();
  void pass_idle_time();

  static inline constinit std::span<Scheduler> all_;
  static inline constinit std::span<Scheduler> with_spares_;
  static inline constinit std::atomic<size_t> online_count_{0};
  static inline constinit thread_local Scheduler* current_ = nullptr;
  // While a scheduler runs the callbacks that have ended its sleep. It takes the port tasks that they wake.
  static inline constinit thread_local Scheduler* waiting_in_reactor_ = nullptr;

  // Woken by the running process, and to run in the rest of its slice. Only this thread sets it, but the watchdog may
  // take it.
  std::atomic<Runnable*> next_{nullptr};

  // Written by this thread alone.
  std::atomic<Priority> running_priority_{Priority::normal};
  std::atomic<uint64_t> heartbeat_{0};
  std::atomic<ports::ProcessorClock> processor_clock_;
  int64_t work_since_chores_ = 0;
  uint16_t index_ = 0;
  size_t victims_backlog_ = 0;
  Crosstalk crosstalk_;
  Load load_;
  ports::PoliteSpin spin_;
  bool was_idle_briefly_ = false;  // the last time; if so, another event is likely to come soon
  std::atomic<uint64_t> reductions_{0};
  std::atomic<uint64_t> context_switches_{0};
  std::atomic<int64_t> idle_time_{0};
  std::atomic<int64_t> idle_since_{0};
  std::atomic<int64_t> chore_time_{0};
  std::atomic<int64_t> busy_polling_time_{0};
  std::atomic<int64_t> idle_polling_time_{0};

  alignas(kCacheLineBytes) RunQueue queue_;

  // Polled by the schedulers that are searching.
  alignas(kCacheLineBytes) std::atomic<bool> offering_{false};
  std::atomic<State> state_{State::not_started};
  std::atomic<bool> held_{false};         // written by the watchdog
  std::atomic<int64_t> paused_until_{0};  // it takes no work from others until then; zero if it does
  ports::Semaphore wake_up_;
  Rouser rouser_{*this};
};

void run_idle_hooks();
void run_spare_memory_hooks();
[[noreturn]] void sleep_for_ever();

}  // namespace clause
