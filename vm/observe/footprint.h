// vm/observe/footprint.h: the memory that one process answers for.
//
// Threads: the scheduler that holds the process, which must not be executing.
#pragma once

#include <string>
#include <unordered_map>

#include "vm/term/term.h"

namespace clause {

class Process;
struct Footprint;

// In bytes: what a process answers for, but keeps no record of.
struct Elsewhere {
  size_t timers = 0;  // that it started
  size_t ports = 0;   // the unwritten output of those that it owns
};

// By the bits of each pid. For any scheduler.
std::unordered_map<uint64_t, Elsewhere> memory_held_elsewhere();
// Cancels the timers of a process that is being killed, and drops its ports' output, if they are much of its footprint.
void free_memory_held_elsewhere(Term pid, const Footprint& footprint);

// In bytes. Of a binary that others refer to as well, it has a share.
struct Footprint {
  size_t movable = 0;  // what is copied when it grows: heap, stack, dictionary and monitors
  size_t binaries = 0;
  size_t messages = 0;
  size_t tables = 0;
  size_t attachments = 0;  // what NIFs have allocated for it
  Elsewhere elsewhere;

  size_t total() const {
    return movable + binaries + messages + tables + attachments + elsewhere.timers + elsewhere.ports;
  }
  std::string text() const;  // names the parts that matter
};

Footprint footprint_of(Process& process, Elsewhere elsewhere);

}  // namespace clause
