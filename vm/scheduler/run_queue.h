// vm/scheduler/run_queue.h: one scheduler's runnable processes, by priority, and its port tasks.
//
// Threads: any; the queue has its own lock. The counts may be read without it.
#pragma once

#include <array>

#include "vm/scheduler/port_task.h"
#include "vm/scheduler/runnable.h"
#include "vm/support/spin_lock.h"

namespace clause {

class RunQueue {
public:
  size_t processes() const { return process_count_.load(std::memory_order_relaxed); }
  size_t tasks() const { return task_count_.load(std::memory_order_relaxed); }
  size_t size() const { return processes() + tasks(); }
  bool has_urgent_process() const { return urgent_count_.load(std::memory_order_relaxed) != 0; }

  void push(Runnable& process);
  void push(PortTask& task);
  // Both give null if there is none.
  Runnable* pop_process();
  PortTask* pop_task();

  // Moves up to half of the other queue's work here. Gives false if there was none.
  bool steal_from(RunQueue& other);
  // Moves up to `most` processes of normal or low priority here.
  void take_ordinary_from(RunQueue& other, size_t most);
  void take_processes_from(RunQueue& other);
  void take_tasks_from(RunQueue& other);

  // Moves the process to the line of the priority that it has inherited. Gives false if it is not in this queue, in
  // which case it may have ended: the pointer is only compared.
  bool promote(const Runnable* process);

private:
  template <class Item>
  struct Line {
    Item* first = nullptr;
    Item* last = nullptr;
  };

  void append(Runnable& process);  // needs the lock

  // These need the lock, and such a process in the queue.
  Runnable* pop_any();
  Runnable* pop_ordinary();
  Runnable* pop_first_of(Priority priority);

  Line<Runnable>& line_of(Priority priority) { return processes_[static_cast<size_t>(priority)]; }

  SpinLock lock_;
  uint8_t low_passed_over_ = 0;
  std::atomic<uint32_t> process_count_{0};
  std::atomic<uint32_t> urgent_count_{0};
  std::atomic<uint32_t> task_count_{0};
  std::array<Line<Runnable>, kPriorities> processes_;
  Line<PortTask> tasks_;
};

}  // namespace clause
