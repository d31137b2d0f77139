// vm/scheduler/epochs.h: freeing what other schedulers may still be reading without a lock.
//
// A scheduler is at a safe point whenever it is not running a process or a port task. Other threads are not waited
// for, and so may not read what is freed this way.
//
// Threads: any.
#pragma once

#include <functional>

namespace clause {

// Runs the action, on a scheduler at a safe point, once every scheduler has passed one. Actions run in the order given.
void retire(std::function<void()> action);

}  // namespace clause
