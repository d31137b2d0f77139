// vm/jit/code_space.h: the memory that native code runs from: one range, so that any code reaches any other with one
// jump. It is never writable where it is executable.
//
// Threads: any.
#pragma once

#include <span>
#include <string>

#include "vm/support/executable_memory.h"

namespace clause::jit {

struct CodeBlock {
  uint8_t* writable = nullptr;  // null if there is no room, or the system refuses executable memory
  const uint8_t* executable = nullptr;
  size_t bytes = 0;
};

// A block is written within a WritingCode, and then given to flush_code().
CodeBlock allocate_code(size_t bytes);
void free_code(const CodeBlock& block);

std::span<const uint8_t> code_range();  // empty if the system refuses executable memory

// Lists the code in /tmp/perf-PID.map, where perf looks for it.
void name_for_perf(const void* start, size_t bytes, const std::string& name);

}  // namespace clause::jit
