// vm/scheduler/system.h: ending the VM, and figures about all its schedulers.
//
// Threads: any, once the schedulers exist.
#pragma once

#include <cstddef>
#include <cstdint>

namespace clause {

// Stops the schedulers at the end of their time slices (without waiting for that), runs the halt hooks and exits.
// If several threads call these, all but the first sleep for ever.
[[noreturn]] void halt_system(int status);
// The same without the exit, for a caller that will die by a signal.
void prepare_to_halt();

// Hooks may be added at any time, by static initialisers too. Halt hooks run by stage, and can count on no process
// or port task.
enum class HaltStage : uint8_t { close_ports, flush_output, last };
void add_halt_hook(HaltStage stage, void (*hook)());
// For a halt hook that could not do its work: an exit status of 0 becomes 1.
void fail_halt();

// Called by a scheduler each time that it runs out of work, so it must be cheap when it has nothing to do.
void add_idle_hook(void (*hook)());
// Called every few seconds, on the watchdog's thread, to give back memory that is only kept for reuse.
void add_spare_memory_hook(void (*hook)());

// To a program, a spare scheduler goes by the number of a regular one, and its work counts as that one's.
size_t scheduler_count();    // started or not
size_t current_scheduler();  // from one; zero on any other thread. It may change with the number online

struct SchedulerFigures {
  uint64_t reductions;  // up to the last time slice that ended
  uint64_t context_switches;
  size_t queued;      // processes and port tasks
  bool active;        // running one now
  int64_t idle_time;  // nanoseconds
  // These grow only while Scheduler::times_chores is set. The last is a part of the idle time.
  int64_t chore_time;
  int64_t busy_polling_time;
  int64_t idle_polling_time;
};
SchedulerFigures scheduler_figures(size_t index);  // from zero

}  // namespace clause
