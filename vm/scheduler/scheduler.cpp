// vm/scheduler/scheduler.cpp: the loop of a scheduler, and how schedulers share work.
//
// Threads: as scheduler.h says.
#include "vm/scheduler/scheduler.h"

#include <algorithm>
#include <mutex>

#include "ports/output_stream.h"
#include "ports/reactor_polling.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/references.h"
#include "vm/memory/small_blocks.h"
#include "vm/memory/usage.h"
#include "vm/scheduler/binding.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/safe_points.h"
#include "vm/scheduler/seeded.h"
#include "vm/scheduler/system.h"
#include "vm/scheduler/watchdog.h"

namespace clause {
namespace {

// In reductions.
constexpr int64_t kSwitchCost = 8;
constexpr int64_t kShortestSlice = 200;
constexpr int64_t kWorkBetweenChores = kTimeSlice - kShortestSlice;

std::atomic<bool> stopping{false};

// What decides how many schedulers are online.
constinit std::mutex online_mutex;
size_t wanted_online = 0;
bool is_confined_to_first = false;

// For a figure that only one thread writes.
template <class Number>
void add(std::atomic<Number>& figure, Number amount) {
  figure.store(figure.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
}

// Adds the time of a scope to a figure, while chores are being timed.
class ChoreTimer {
public:
  explicit ChoreTimer(std::atomic<int64_t>& figure)
      : figure_(Scheduler::times_chores.load(std::memory_order_relaxed) ? &figure : nullptr),
        start_(figure_ != nullptr ? monotonic_time() : 0) {}
  ChoreTimer(const ChoreTimer&) = delete;
  ChoreTimer& operator=(const ChoreTimer&) = delete;
  ~ChoreTimer() {
    if (figure_ != nullptr) add(*figure_, monotonic_time() - start_);
  }

private:
  std::atomic<int64_t>* const figure_;
  const int64_t start_;
};

}  // namespace

// Gives true if the caller must queue it.
bool PortTask::mark_wanted() {
  State state = state_.load(std::memory_order_relaxed);
  State wanted{};
  // Even a state that stays as it is gets written, so that the coming run() sees what the caller has done.
  do {
    wanted = state == State::idle || state == State::queued ? State::queued : State::running_and_wanted;
  } while (!state_.compare_exchange_weak(state, wanted, std::memory_order_acq_rel));
  if (state == State::idle) retain();
  return state == State::idle;
}

void PortTask::schedule() {
  if (mark_wanted()) Scheduler::wake(*this);
}

bool PortTask::schedule_on_idle_scheduler() {
  Scheduler* idle = Scheduler::find_idle();
  if (idle != nullptr) schedule_on(*idle);
  return idle != nullptr;
}

void PortTask::schedule_on(Scheduler& scheduler) {
  if (mark_wanted()) scheduler.adopt(*this);
}

void Scheduler::create_all(size_t count) {
  with_spares_ = {new Scheduler[count + kSpares], count + kSpares};
  all_ = with_spares_.first(count);
  swap_online_count(count);
  ReferenceClock::create_lanes(with_spares_.size());
  for (size_t index = 0; index < with_spares_.size(); ++index) {
    with_spares_[index].index_ = static_cast<uint16_t>(index);
  }
  current_ = &all_.front();
  current_->state_ = State::working;
}

size_t Scheduler::wanted_online_count() {
  const std::lock_guard lock(online_mutex);
  return wanted_online;
}

size_t Scheduler::swap_online_count(size_t count) {
  const std::lock_guard lock(online_mutex);
  online_count_ = is_confined_to_first ? 1 : count;
  return std::exchange(wanted_online, count);
}

void Scheduler::confine_to_first(bool is_confined) {
  const std::lock_guard lock(online_mutex);
  is_confined_to_first = is_confined;
  online_count_ = is_confined ? 1 : wanted_online;
}

void Scheduler::stop_all() { stopping = true; }

bool Scheduler::are_stopping() { return stopping.load(std::memory_order_relaxed); }

void Scheduler::wake(Runnable& process, uint16_t last_scheduler) {
  if (current_ == nullptr) {
    with_spares_[last_scheduler].queue_.push(process);
    with_spares_[last_scheduler].rouse();
  } else if (!current_->has_next() && process.queue_priority() == Priority::normal) {
    current_->next_.store(&process, std::memory_order_release);
  } else {
    current_->queue_.push(process);
  }
}

void Scheduler::wake(PortTask& task) {
  Scheduler* const here = current_ != nullptr ? current_ : waiting_in_reactor_;
  Scheduler& scheduler = here != nullptr ? *here : with_spares_[task.last_scheduler_];
  scheduler.queue_.push(task);
  if (here == nullptr) scheduler.rouse();
}

Scheduler* Scheduler::find_idle() {
  for (Scheduler& other : online()) {
    if (&other == current_) continue;
    const State state = other.state_.load(std::memory_order_relaxed);
    if (state == State::searching || is_asleep(state)) return &other;
    if (state == State::not_started && other.start_thread()) return &other;
  }
  return nullptr;
}

Scheduler* Scheduler::find_free(size_t count) {
  Scheduler* best = nullptr;
  for (Scheduler& other : with_spares_.first(count)) {
    if (other.is_spare() && best != nullptr) break;
    other.start_thread();
    if (other.is_held() || other.state_ == State::unavailable) continue;
    if (best == nullptr || other.queue_.size() < best->queue_.size()) best = &other;
  }
  return best;
}

void Scheduler::hand_work_to(Scheduler& other) {
  if (Runnable* next = take_next()) other.queue_.push(*next);
  other.queue_.take_processes_from(queue_);
  other.queue_.take_tasks_from(queue_);
  other.rouse();
}

// The search is as long as the queue, so it is made only where the process might otherwise never get a turn.
void Scheduler::promote(const Runnable* process) {
  for (Scheduler& other : with_spares_) {
    const bool runs_urgent =
        &other != current_ && other.running_priority_.load(std::memory_order_relaxed) < Priority::normal;
    if ((runs_urgent || other.queue_.has_urgent_process()) && other.queue_.promote(process)) return;
  }
}

int64_t Scheduler::processor_time() const { return processor_clock_.load(std::memory_order_relaxed).nanoseconds(); }

void Scheduler::adopt(PortTask& task) {
  queue_.push(task);
  rouse();
}

bool Scheduler::send_home(Runnable& process, size_t number) {
  if (run_is_seeded || number > online().size() || number == current_scheduler()) return false;
  Scheduler& home = all_[number - 1];
  home.start_thread();
  if (!home.has_thread()) return false;
  home.enqueue(process);
  home.rouse();
  return true;
}

void Scheduler::run() {
  current_ = this;
  SmallBlocks::keep_on_this_thread();
  Usage::count_apart_on_this_thread();
  ReferenceClock::use_lane_on_this_thread(index_);
  processor_clock_ = ports::ProcessorClock::of_this_thread();
  state_ = State::working;
  if (are_stopping()) sleep_for_ever();
  pass_safe_point(index_);
  if (run_is_seeded) run_seeded();
  note_scheduler_thread(index_);
  if (index_ == 0) start_watchdog();
  for (;;) {
    // The task comes first, since it may be meant for this very thread.
    const bool ran_task = run_port_task();
    if (Scheduler* regular = is_spare() ? find_free(index_) : nullptr) hand_work_to(*regular);
    if (!run_processes() && !ran_task) {
      find_work();
      do_chores();
    } else if (work_since_chores_ >= kWorkBetweenChores) {
      act_as_io_thread(ports::poll_reactor_while_busy);
      do_chores();
    }
  }
}

// Whatever is woken meanwhile is queued where it last ran, and not all here.
void Scheduler::act_as_io_thread(void (*poll)()) {
  const bool is_busy = state_.load(std::memory_order_relaxed) == State::working;
  const ChoreTimer timer(is_busy ? busy_polling_time_ : idle_polling_time_);
  current_ = nullptr;
  poll();
  current_ = this;
}

void Scheduler::queue_next() {
  if (Runnable* next = take_next()) queue_.push(*next);
}

Runnable* Scheduler::choose_process() {
  if (queue_.has_urgent_process()) queue_next();
  Runnable* next = take_next();
  return next != nullptr ? next : queue_.pop_process();
}

// One time slice, which passes from each process to the one that it woke.
bool Scheduler::run_processes() {
  Runnable* process = choose_process();
  if (process == nullptr) return false;
  int64_t budget = kTimeSlice;
  uint64_t switches = 0;
  bool runnable = false;
  for (;;) {
    const Priority priority = process->queue_priority();
    running_priority_.store(priority, std::memory_order_relaxed);
    // An inherited priority is for answering requests, and not for running ahead of urgent processes.
    const bool is_out_of_turn = priority != process->priority && queue_.has_urgent_process();
    runnable = is_out_of_turn ? answer_requests(*process, index_) : run_time_slice(*process, budget, index_);
    ++switches;
    budget -= kSwitchCost;
    if (runnable || budget < kShortestSlice || queue_.has_urgent_process()) break;
    process = take_next();
    if (process == nullptr) break;
  }
  queue_next();
  if (runnable) {
    queue_.push(*process);
    if (switches == 1) load_.note_preemption();
  }
  running_priority_.store(Priority::normal, std::memory_order_relaxed);
  count_work(kTimeSlice - budget, switches);
  return true;
}

void Scheduler::count_work(int64_t reductions, uint64_t switches) {
  work_since_chores_ += reductions;
  add(reductions_, static_cast<uint64_t>(reductions));
  add(context_switches_, switches);
}

bool Scheduler::run_port_task() {
  PortTask* task = queue_.pop_task();
  if (task == nullptr) return false;
  task->last_scheduler_ = index_;
  task->state_.exchange(PortTask::State::running, std::memory_order_acq_rel);
  const bool unfinished = task->run();
  auto state = PortTask::State::running;
  if (!unfinished && task->state_.compare_exchange_strong(state, PortTask::State::idle, std::memory_order_acq_rel)) {
    task->release();
  } else {
    task->state_.exchange(PortTask::State::queued, std::memory_order_acq_rel);
    queue_.push(*task);
  }
  work_since_chores_ += unfinished ? kTimeSlice : kShortestSlice;
  // A stream of tasks must not keep putting their receivers ahead of the processes that are waiting.
  if (queue_.processes() != 0) queue_next();
  return true;
}

void Scheduler::do_chores() {
  if (are_stopping()) sleep_for_ever();
  const ChoreTimer timer(chore_time_);
  add(heartbeat_, uint64_t{1});
  pass_safe_point(index_);
  watch_memory(std::exchange(work_since_chores_, 0));
  fire_own_timers();
  ports::flush_stale_output();
  if (is_spare()) return;
  if (crosstalk_.has_sample()) avoid_crosstalk();
  if (load_.sample(queue_.has_urgent_process() ? Load::kHeldUp : queue_.processes())) share_load();
  offer_work();
}

void Scheduler::fire_own_timers() {
  const int64_t deadline = next_deadline(index_);
  if (deadline == kNever) return;
  const int64_t now = monotonic_time();
  if (deadline <= now) fire_timers(now);
}

// The less busy scheduler takes the work, so none is ever given to one that is stuck in a long builtin.
void Scheduler::share_load() {
  if (queue_.has_urgent_process() || paused_until_.load(std::memory_order_relaxed) != 0) return;
  for (Scheduler& other : online()) {
    size_t theirs = other.load_.lasting();
    if (&other == this || theirs == 0) continue;
    // Some may have been taken since. One is running.
    if (theirs != Load::kHeldUp) theirs = std::min(theirs, other.queue_.processes() + 1);
    const size_t ours = queue_.processes();
    if (theirs >= ours + 2) queue_.take_ordinary_from(other.queue_, (theirs - ours) / 2);
  }
}

Crosstalk::Reading Scheduler::crosstalk_reading(int64_t now, int64_t busy_until) const {
  const Scheduler& peer = with_spares_[crosstalk_.peer()];
  return {now, busy_until - idle_time_.load(std::memory_order_relaxed),
          reductions_.load(std::memory_order_relaxed) + peer.reductions_.load(std::memory_order_relaxed),
          peer.context_switches_.load(std::memory_order_relaxed), peer.index_};
}

void Scheduler::avoid_crosstalk() {
  Scheduler& peer = with_spares_[crosstalk_.peer()];
  const int64_t now = monotonic_time();
  const int64_t pause = crosstalk_.end_sample(crosstalk_reading(now, now));
  if (pause == 0 || peer.is_spare() || peer.is_held()) return;
  // Of two that decide this at the same time, at least one sees the other.
  paused_until_ = now + pause;
  const auto paused = std::ranges::count_if(all_, [](const Scheduler& other) { return other.paused_until_ != 0; });
  if (peer.paused_until_ != 0 || static_cast<size_t>(paused) > Crosstalk::most_backing_off(all_.size())) {
    paused_until_ = 0;
    return;
  }
  if (Runnable* next = take_next()) peer.queue_.push(*next);
  peer.queue_.take_processes_from(queue_);
  // If the peer is stuck in a long builtin, the work comes back after the pause.
  peer.offering_.store(true, std::memory_order_relaxed);
  peer.rouse();
}

void Scheduler::offer_work() {
  const bool surplus = queue_.size() + (has_next() ? 1 : 0) > 1;
  if (offering_.load(std::memory_order_relaxed) != surplus) offering_.store(surplus, std::memory_order_relaxed);
  if (!surplus) return;
  Scheduler* idle = nullptr;
  for (Scheduler& other : online()) {
    if (other.paused_until_.load(std::memory_order_relaxed) != 0) continue;
    const State state = other.state_.load(std::memory_order_relaxed);
    if (state == State::searching || state == State::starting) return;
    if (idle == nullptr && (is_asleep(state) || state == State::not_started)) idle = &other;
  }
  // With every scheduler busy, the I/O thread would have to push one of them off its core.
  if (idle == nullptr) return ports::offer_to_poll_reactor();
  if (!idle->start_thread()) idle->rouse();
}

// Gives false if it has been started before, or cannot be.
bool Scheduler::start_thread() {
  State state = state_.load(std::memory_order_relaxed);
  if (state != State::not_started || !state_.compare_exchange_strong(state, State::starting)) return false;
  if (!ports::start_detached_thread([this] { run(); })) {
    state_ = State::unavailable;  // the others carry on without it
    return false;
  }
  state = State::starting;
  state_.compare_exchange_strong(state, State::searching);
  return true;
}

SchedulerFigures Scheduler::figures() const {
  const bool active = state_.load(std::memory_order_relaxed) == State::working;
  const int64_t idle_now = active ? 0 : monotonic_time() - idle_since_.load(std::memory_order_relaxed);
  return {.reductions = reductions_.load(std::memory_order_relaxed),
          .context_switches = context_switches_.load(std::memory_order_relaxed),
          .queued = queue_.size(),
          .active = active,
          .idle_time = idle_time_.load(std::memory_order_relaxed) + idle_now,
          .chore_time = chore_time_.load(std::memory_order_relaxed),
          .busy_polling_time = busy_polling_time_.load(std::memory_order_relaxed),
          .idle_polling_time = idle_polling_time_.load(std::memory_order_relaxed)};
}

}  // namespace clause
