// vm/jit/jit.h: the native tier, as the rest of the VM sees it.
//
// Threads: an idle scheduler compiles what is hot, or else the one that found it; it is interpreted meanwhile.
#pragma once

#include "vm/code/callable.h"
#include "vm/exec/machine.h"

namespace clause::jit {

// Set before any process runs.
struct Settings {
  bool enabled = false;
  uint32_t threshold = 100;  // calls in the interpreter before a function is compiled
  bool dump_ir = false;
  bool dump_assembly = false;
  bool perf_map = false;
};

inline Settings settings;

// Whether there is an emitter for this processor.
bool is_supported();

inline bool is_hot(const Function& function) {
  return settings.enabled && (function.calls.load(std::memory_order_relaxed) >= settings.threshold ||
                              function.native.load(std::memory_order_relaxed) != nullptr);
}

// Has a function compiled, and its callers pointed at the result. Gives null if it is to be interpreted for now.
const void* compile(const Function& function);

// Jumps into native code, with the X registers as its arguments or result.
Next enter(Machine& machine, const void* address);

}  // namespace clause::jit
