// vm/jit/code_space.h: the memory that native code runs from: one range, so that any code reaches any other with a
// 32-bit jump. It is written through a second mapping, and is never writable where it is executable.
//
// Threads: any. Code stays for the life of the VM.
#pragma once

#include <span>
#include <string>

#include "vm/exec/site.h"

namespace clause::jit {

struct CodeBlock {
  uint8_t* writable = nullptr;  // null if there is no room, or the system refuses executable memory
  const uint8_t* executable = nullptr;
};

CodeBlock allocate_code(size_t bytes);

// The origin is copied.
void add_sites(std::span<const std::pair<const void*, Site>> sites_by_return_address);

// Lists the code in /tmp/perf-PID.map, where perf looks for it.
void name_for_perf(const void* start, size_t bytes, const std::string& name);

}  // namespace clause::jit
