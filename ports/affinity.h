// ports/affinity.h: binding threads to processors. Only Linux has it here.
//
// Threads: any.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace clause::ports {

// The numbers of those that the program may use, whatever threads have been bound. Empty where none can be.
std::vector<uint32_t> allowed_processors();

// For bind_thread().
int64_t this_thread_id();
// Without a processor, the thread may use all the allowed ones again. Gives false if the system refuses.
bool bind_thread(int64_t thread_id, std::optional<uint32_t> processor);

// A new thread, child or program would otherwise share the one processor of the thread that started it. This makes at
// most a system call, so a child may call it before its exec.
void shed_inherited_binding();

}  // namespace clause::ports
