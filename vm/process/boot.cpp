// vm/process/boot.cpp: blocks signals, spawns the first process and becomes a scheduler.
#include "vm/process/boot.h"

#include <algorithm>

#include "ports/os_signals.h"
#include "vm/process/inbox.h"
#include "vm/process/process.h"
#include "vm/process/spawn.h"
#include "vm/process/timers.h"
#include "vm/scheduler/safe_points.h"
#include "vm/scheduler/scheduler.h"
#include "vm/support/machine_resources.h"

namespace clause {
namespace {

constexpr size_t kMaxSchedulers = 1024;

}  // namespace

void run_system(SystemOptions options, Term module, Term function, const Parcel& arguments) {
  ports::system::block_asynchronous_signals();
  open_memory_figures();
  const size_t count = std::min(options.schedulers == 0 ? available_cpus() : options.schedulers, kMaxSchedulers);
  create_epochs(count + Scheduler::kSpares);
  create_timer_queues(count + Scheduler::kSpares);
  Scheduler::create_all(count);
  if (options.online != 0) Scheduler::swap_online_count(std::min(options.online, count));
  create_process_table(std::max<size_t>(options.process_limit, 1));
  start_process(*create_process(nullptr, module, function, arguments.term()));
  Scheduler::current()->run();
}

}  // namespace clause
