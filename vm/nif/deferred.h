// vm/nif/deferred.h: calls into a library that are due at a moment when foreign code must not run, such as the middle
// of a collection, or under a table's lock.
//
// Threads: any may defer. The actions run on schedulers, between time slices.
#pragma once

#include <functional>

namespace clause::nif {

// Actions run one at a time, in the order given.
void defer(std::function<void()> action);

// Runs the action on the thread of each scheduler that has one, and then drops it.
void run_on_each_scheduler(std::function<void()> action);

}  // namespace clause::nif
