// vm/process/boot.h: starting the schedulers and the first process.
//
// Threads: the main one.
#pragma once

#include "vm/memory/parcel.h"

namespace clause {

struct SystemOptions {
  size_t schedulers = 0;  // zero: as many as the CPUs that affinity and the cgroup's quota allow
  size_t online = 0;      // zero: all of them
  size_t process_limit = size_t{1} << 20;
};

// Makes this thread the first scheduler, and spawns Module:Function with a list of arguments. That process is its own
// group leader. Asynchronous signals are blocked in this thread from here on, and so in every thread that it starts.
[[noreturn]] void run_system(SystemOptions options, Term module, Term function, const Parcel& arguments);

}  // namespace clause
