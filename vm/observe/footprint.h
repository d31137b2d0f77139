// vm/observe/footprint.h: the memory that one process answers for.
//
// Threads: the scheduler that holds the process, which must not be executing.
#pragma once

#include <string>

namespace clause {

class Process;

// In bytes. Of a binary that others refer to as well, it has a share.
struct Footprint {
  size_t movable = 0;  // what is copied when it grows: heap, stack, dictionary and monitors
  size_t binaries = 0;
  size_t messages = 0;
  size_t tables = 0;
  size_t timers = 0;

  size_t total() const { return movable + binaries + messages + tables + timers; }
  std::string text() const;  // names the parts that matter
};

// A process does not know its timers, so their size is the caller's to find.
Footprint footprint_of(Process& process, size_t timer_bytes);

}  // namespace clause
