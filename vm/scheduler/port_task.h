// vm/scheduler/port_task.h: work that a port needs a scheduler for. Schedulers take tasks and processes in turn.
//
// Threads: any may call schedule(). A task runs on one scheduler at a time, and its queue holds a count on it.
#pragma once

#include "vm/term/objects.h"

namespace clause {

class Scheduler;

class PortTask : public Shared {
public:
  // Makes sure that a run() begins after this call. Cheap if the task is queued already; never runs it here.
  void schedule();
  // The same, for work that is worth doing only beside the caller's. Gives false if no other scheduler is idle.
  bool schedule_on_idle_scheduler();
  // The same, in the queue of a scheduler that has a thread. Another may still take it from there.
  void schedule_on(Scheduler& scheduler);

protected:
  // Does a time slice's worth of work. Gives true to go to the back of the queue.
  virtual bool run() = 0;

private:
  friend class Scheduler;
  friend class RunQueue;
  enum class State : uint8_t { idle, queued, running, running_and_wanted };

  bool mark_wanted();

  std::atomic<State> state_{State::idle};
  uint16_t last_scheduler_ = 0;
  PortTask* next_queued_ = nullptr;
};

}  // namespace clause
