// vm/scheduler/system.h: starting and ending the VM, and figures about all its schedulers.
//
// Threads: any, once run_system() has been called.
#pragma once

#include <vector>

#include "vm/memory/parcel.h"
#include "vm/support/machine_resources.h"

namespace clause {

struct SystemOptions {
  size_t schedulers = 0;  // zero: as many as the CPUs that affinity and the cgroup's quota allow
  size_t process_limit = size_t{1} << 20;
};

// Makes this thread the first scheduler, and spawns Module:Function with a list of arguments. That process is its own
// group leader. Asynchronous signals are blocked in this thread from here on, and so in every thread that it starts.
[[noreturn]] void run_system(SystemOptions options, Term module, Term function, const Parcel& arguments);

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

size_t scheduler_count();    // started or not
size_t current_scheduler();  // from one; zero on any other thread
size_t process_count();
size_t process_limit();
std::vector<Term> all_processes();  // in the order of their pids

struct SchedulerFigures {
  uint64_t reductions;  // up to the last time slice that ended
  uint64_t context_switches;
  size_t queued;      // processes and port tasks
  bool active;        // running one now
  int64_t idle_time;  // nanoseconds
};
SchedulerFigures scheduler_figures(size_t index);  // from zero

}  // namespace clause
