// vm/process/timers.cpp: each queue is a binary heap, with an index by reference.
//
// Threads: any scheduler. A timer fires under its queue's lock, so whoever fails to cancel one finds its message sent.
#include "vm/process/timers.h"

#include <mutex>
#include <vector>

#include "vm/context/context.h"
#include "vm/memory/references.h"
#include "vm/memory/shares.h"
#include "vm/process/inbox.h"
#include "vm/process/messages.h"
#include "vm/process/names.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/runnable.h"
#include "vm/scheduler/scheduler.h"
#include "vm/term/word_table.h"

namespace clause {

class alignas(kCacheLineBytes) TimerQueue {
public:
  int64_t earliest() const { return earliest_.load(std::memory_order_acquire); }

  void add(Timer& timer, int64_t deadline) {
    const std::lock_guard lock(mutex_);
    if (timer.message != nullptr) {
      // An exit does not look for the process's timers. They are dropped here, whenever `bytes_` has doubled.
      if (bytes_ >= sweep_at_) sweep(is_orphan);
      const size_t bytes = bytes_held_by(timer);
      by_number_.insert(timer.number) = {timer.number, &timer, bytes};
      bytes_ += bytes;
    }
    timer.queue = this;
    heap_.push_back({deadline, &timer});
    settle(heap_.size() - 1);
    publish();
  }

  void remove_alarm(Timer& alarm) {
    const std::lock_guard lock(mutex_);
    if (alarm.position != Timer::kNotQueued) unqueue(alarm);
    publish();
  }

  std::optional<int64_t> look_up(Term number, bool cancel) {
    const std::lock_guard lock(mutex_);
    const Indexed* found = by_number_.find(number);
    if (found == nullptr) return std::nullopt;
    Timer& timer = *found->timer;
    const auto deadline = is_orphan(timer) ? std::nullopt : std::optional(heap_[timer.position].deadline);
    if (cancel) discard(timer);
    publish();
    return deadline;
  }

  void add_bytes_by_starter(std::unordered_map<uint64_t, size_t>& bytes) {
    constexpr size_t kBytesPerTimer = 2 * (sizeof(Timer) + sizeof(Queued) + sizeof(Indexed));  // with spare room
    const std::lock_guard lock(mutex_);
    for (const auto [deadline, timer] : heap_) {
      if (timer->message == nullptr) continue;
      size_t& total = bytes[timer->starter.bits()];
      total += kBytesPerTimer + timer->message->bytes();
      if (timer->message->packed) total += share_of(timer->message->packed_term().handles());
    }
  }

  void cancel_those_of(Term starter) {
    const std::lock_guard lock(mutex_);
    sweep([starter](const Timer& timer) { return timer.starter.same_word(starter); });
    publish();
  }

  void fire_until(int64_t time) {
    const std::lock_guard lock(mutex_);
    while (!heap_.empty() && heap_.front().deadline <= time) fire(heap_.front());
    // Not before, or another scheduler could go on to a later timer while one of these is still being sent.
    publish();
  }

private:
  static constexpr size_t kFirstSweep = size_t{256} << 10;  // bytes

  struct Queued {
    int64_t deadline;
    Timer* timer;
    bool precedes(const Queued& other) const {
      if (deadline != other.deadline) return deadline < other.deadline;
      return timer->number.as_small() < other.timer->number.as_small();
    }
  };
  struct Indexed {
    Term key = Term::none();
    Timer* timer = nullptr;
    size_t bytes = 0;
  };

  static size_t bytes_held_by(const Timer& timer) {
    size_t bytes = sizeof(Timer) + timer.message->bytes();
    const Handle* handle = timer.message->packed ? timer.message->packed_term().handles() : nullptr;
    for (; handle != nullptr; handle = handle->next) bytes += handle->shared->weight;
    return bytes;
  }

  static bool is_orphan(const Timer& timer) { return timer.destination.is_local_pid() && !is_alive(timer.destination); }

  void publish() { earliest_.store(heap_.empty() ? kNever : heap_.front().deadline, std::memory_order_release); }

  void place(size_t position, Queued entry) {
    heap_[position] = entry;
    entry.timer->position = position;
  }

  // Moves one entry up or down to where it belongs.
  void settle(size_t position) {
    const Queued entry = heap_[position];
    while (position > 0 && entry.precedes(heap_[(position - 1) / 2])) {
      place(position, heap_[(position - 1) / 2]);
      position = (position - 1) / 2;
    }
    for (size_t child = position * 2 + 1; child < heap_.size(); child = position * 2 + 1) {
      if (child + 1 < heap_.size() && heap_[child + 1].precedes(heap_[child])) ++child;
      if (!heap_[child].precedes(entry)) break;
      place(position, heap_[child]);
      position = child;
    }
    place(position, entry);
  }

  void unqueue(Timer& timer) {
    const size_t position = std::exchange(timer.position, Timer::kNotQueued);
    heap_[position] = heap_.back();
    heap_.pop_back();
    if (position < heap_.size()) settle(position);
  }

  void discard(Timer& timer) {
    unqueue(timer);
    Indexed& entry = *by_number_.find(timer.number);
    bytes_ -= entry.bytes;
    by_number_.erase(entry);
    if (timer.message != nullptr) timer.message->destroy();
    delete &timer;
  }

  void fire(Queued due) {
    Timer& timer = *due.timer;
    if (timer.message == nullptr) {
      unqueue(timer);
      ring_alarm(timer.destination, due.deadline);
      return;
    }
    const Term receiver = timer.destination.is_atom() ? find_name(timer.destination) : timer.destination;
    if (receiver.is_local_pid()) post(receiver, std::exchange(timer.message, nullptr));
    discard(timer);
  }

  template <class IsUnwanted>
  void sweep(IsUnwanted is_unwanted) {
    std::vector<Timer*> unwanted;
    by_number_.for_each([&](const Indexed& entry) {
      if (is_unwanted(*entry.timer)) unwanted.push_back(entry.timer);
    });
    for (Timer* timer : unwanted) discard(*timer);
    sweep_at_ = std::max(kFirstSweep, bytes_ * 2);
  }

  std::mutex mutex_;
  std::vector<Queued> heap_;
  WordTable<Indexed> by_number_;
  size_t bytes_ = 0;  // of the timers with a message, and all that they keep alive
  size_t sweep_at_ = kFirstSweep;
  std::atomic<int64_t> earliest_{kNever};
};

namespace {

std::span<TimerQueue> queues;

TimerQueue& own_queue() { return queues[Scheduler::current()->index()]; }

// A timer stays in the queue of the scheduler that made its reference.
std::optional<int64_t> look_up(Term number, bool cancel) {
  const size_t maker = ReferenceClock::scheduler_of(number);
  return maker < queues.size() ? queues[maker].look_up(number, cancel) : std::nullopt;
}

}  // namespace

void create_timer_queues(size_t schedulers) { queues = {new TimerQueue[schedulers], schedulers}; }

void start_timer(Context& starter, Term number, int64_t deadline, Term destination, Term message) {
  constexpr size_t kBytesPerReduction = 64;
  Signal* copy = Signal::message(message, Literals::copy);
  starter.charge(copy->bytes() / kBytesPerReduction);
  own_queue().add(*new Timer{destination, number, copy, starter.id}, deadline);
}

std::unordered_map<uint64_t, size_t> timer_bytes_by_starter() {
  std::unordered_map<uint64_t, size_t> bytes;
  for (TimerQueue& queue : queues) queue.add_bytes_by_starter(bytes);
  return bytes;
}

void cancel_timers_started_by(Term pid) {
  for (TimerQueue& queue : queues) queue.cancel_those_of(pid);
}

std::optional<int64_t> read_timer(Term number) { return look_up(number, false); }

std::optional<int64_t> cancel_timer(Term number) { return look_up(number, true); }

void set_alarm(Timer& alarm, int64_t deadline) {
  cancel_alarm(alarm);
  own_queue().add(alarm, deadline);
}

void cancel_alarm(Timer& alarm) {
  if (alarm.queue != nullptr) alarm.queue->remove_alarm(alarm);
}

int64_t next_deadline(size_t scheduler) { return queues[scheduler].earliest(); }

void fire_timers(int64_t now) {
  for (;;) {
    TimerQueue* first = nullptr;
    int64_t first_deadline = kNever;
    int64_t second_deadline = kNever;
    for (TimerQueue& queue : queues) {
      const int64_t deadline = queue.earliest();
      second_deadline = std::min(second_deadline, std::max(deadline, first_deadline));
      if (deadline >= first_deadline) continue;
      first = &queue;
      first_deadline = deadline;
    }
    if (first_deadline > now) return;
    first->fire_until(std::min(now, second_deadline));
  }
}

}  // namespace clause
