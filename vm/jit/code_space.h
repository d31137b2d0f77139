// vm/jit/code_space.h: the memory that native code runs from: one range, so that any code reaches any other with one
// jump. It is never writable where it is executable.
//
// Threads: any. A function's code stays until its module is freed.
#pragma once

#include <forward_list>
#include <string>

#include "vm/runtime/site.h"
#include "vm/support/executable_memory.h"

namespace clause {
class Module;
}

namespace clause::jit {

struct CodeBlock {
  uint8_t* writable = nullptr;  // null if there is no room, or the system refuses executable memory
  const uint8_t* executable = nullptr;
  size_t bytes = 0;
};

// A block is written within a WritingCode, and then given to flush_code().
CodeBlock allocate_code(size_t bytes);
void free_code(const CodeBlock& block);

// A function's native code, and all that its sites point to.
struct CompiledFunction {
  struct PlacedSite {
    const void* return_address;
    Site site;
  };

  CodeBlock block;
  std::vector<PlacedSite> sites;
  std::forward_list<Origin> origins;
  std::forward_list<std::vector<uint64_t>> slot_masks;
  UsedModules modules;
};

// Makes the sites known, with their own copies of the origins, and keeps it all until free_code_of() the owner.
void keep_compiled(const Module& owner, std::unique_ptr<CompiledFunction> compiled);
void free_code_of(const Module& owner);

// Lists the code in /tmp/perf-PID.map, where perf looks for it.
void name_for_perf(const void* start, size_t bytes, const std::string& name);

}  // namespace clause::jit
