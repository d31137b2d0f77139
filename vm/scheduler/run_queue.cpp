// vm/scheduler/run_queue.cpp: lists that run through the processes and tasks themselves.
//
// Threads: any. No thread holds the locks of two queues.
#include "vm/scheduler/run_queue.h"

#include <mutex>
#include <utility>

namespace clause {
namespace {

constexpr uint8_t kNormalTurnsPerLow = 8;
constexpr size_t kMaxStolen = 32;

// Only the lock's holder writes a count, so this need not be one atomic step.
void adjust(std::atomic<uint32_t>& count, int change) {
  count.store(count.load(std::memory_order_relaxed) + static_cast<uint32_t>(change), std::memory_order_relaxed);
}

}  // namespace

void RunQueue::push(Runnable& process) {
  const std::lock_guard lock(lock_);
  append(process);
}

// The priority is read under the lock, so either this sees what the process has inherited, or promote() finds it.
void RunQueue::append(Runnable& process) {
  process.next_queued = nullptr;
  const Priority priority = process.queue_priority();
  Line<Runnable>& line = line_of(priority);
  (line.first == nullptr ? line.first : line.last->next_queued) = &process;
  line.last = &process;
  adjust(process_count_, 1);
  if (priority < Priority::normal) adjust(urgent_count_, 1);
}

void RunQueue::push(PortTask& task) {
  task.next_queued_ = nullptr;
  const std::lock_guard lock(lock_);
  (tasks_.first == nullptr ? tasks_.first : tasks_.last->next_queued_) = &task;
  tasks_.last = &task;
  adjust(task_count_, 1);
}

Runnable* RunQueue::pop_first_of(Priority priority) {
  Line<Runnable>& line = line_of(priority);
  adjust(process_count_, -1);
  return std::exchange(line.first, line.first->next_queued);
}

Runnable* RunQueue::pop_ordinary() {
  const bool low_has_turn = line_of(Priority::low).first != nullptr &&
                            (line_of(Priority::normal).first == nullptr || ++low_passed_over_ > kNormalTurnsPerLow);
  if (low_has_turn) low_passed_over_ = 0;
  return pop_first_of(low_has_turn ? Priority::low : Priority::normal);
}

Runnable* RunQueue::pop_any() {
  if (!has_urgent_process()) return pop_ordinary();
  adjust(urgent_count_, -1);
  return pop_first_of(line_of(Priority::max).first != nullptr ? Priority::max : Priority::high);
}

Runnable* RunQueue::pop_process() {
  if (processes() == 0) return nullptr;
  const std::lock_guard lock(lock_);
  return processes() == 0 ? nullptr : pop_any();
}

PortTask* RunQueue::pop_task() {
  if (tasks() == 0) return nullptr;
  const std::lock_guard lock(lock_);
  if (tasks_.first == nullptr) return nullptr;
  adjust(task_count_, -1);
  return std::exchange(tasks_.first, tasks_.first->next_queued_);
}

bool RunQueue::steal_from(RunQueue& other) {
  std::array<Runnable*, kMaxStolen> stolen{};
  size_t count = 0;
  {
    const std::lock_guard lock(other.lock_);
    const size_t wanted = std::min((other.processes() + 1) / 2, kMaxStolen);
    while (count < wanted) stolen[count++] = other.pop_any();
  }
  for (Runnable* process : std::span(stolen.data(), count)) push(*process);
  // An odd task stays where it is, unless there is nothing else to take.
  const size_t half_the_tasks = (other.tasks() + (count == 0 ? 1 : 0)) / 2;
  for (size_t wanted = std::min(half_the_tasks, kMaxStolen); wanted > 0; --wanted) {
    PortTask* task = other.pop_task();
    if (task == nullptr) break;
    push(*task);
    ++count;
  }
  return count != 0;
}

void RunQueue::take_ordinary_from(RunQueue& other, size_t most) {
  for (size_t wanted = std::min(most, kMaxStolen); wanted > 0; --wanted) {
    std::unique_lock lock(other.lock_);
    if (other.processes() == other.urgent_count_.load(std::memory_order_relaxed)) return;
    Runnable* process = other.pop_ordinary();
    lock.unlock();
    push(*process);
  }
}

// One by one, since a process may inherit a priority while it is in neither queue.
void RunQueue::take_processes_from(RunQueue& other) {
  std::unique_lock lock(other.lock_);
  const auto lines = std::exchange(other.processes_, {});
  other.process_count_.store(0, std::memory_order_relaxed);
  other.urgent_count_.store(0, std::memory_order_relaxed);
  lock.unlock();
  for (const Line<Runnable>& line : lines) {
    for (Runnable* process = line.first; process != nullptr;) push(*std::exchange(process, process->next_queued));
  }
}

void RunQueue::take_tasks_from(RunQueue& other) {
  for (size_t left = other.tasks(); left > 0; --left) {
    if (PortTask* task = other.pop_task()) push(*task);
  }
}

bool RunQueue::promote(const Runnable* process) {
  const std::lock_guard lock(lock_);
  for (const Priority priority : {Priority::high, Priority::normal, Priority::low}) {
    Line<Runnable>& line = line_of(priority);
    Runnable* previous = nullptr;
    Runnable* found = line.first;
    while (found != nullptr && found != process) previous = std::exchange(found, found->next_queued);
    if (found == nullptr) continue;
    if (found->queue_priority() == priority) return true;
    (previous == nullptr ? line.first : previous->next_queued) = found->next_queued;
    if (line.last == found) line.last = previous;
    adjust(process_count_, -1);
    if (priority == Priority::high) adjust(urgent_count_, -1);
    append(*found);
    return true;
  }
  return false;
}

}  // namespace clause
