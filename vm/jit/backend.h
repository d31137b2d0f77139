// vm/jit/backend.h: what the JIT needs from the code for one kind of processor.
#pragma once

#include "vm/exec/machine.h"
#include "vm/jit/ir/graph.h"

namespace clause::jit {

struct NativeCode {
  const void* entry = nullptr;      // null if there was no memory for it
  const void* fun_entry = nullptr;  // takes free variables from the fun, then goes on as `entry`
};

NativeCode emit(const Graph& graph);

// Native code acquires other native code by loading its entry, which ThreadSanitizer cannot see. In such a build the
// gates read this instead, whenever they come back to C++.
inline std::atomic<uint32_t> publications{0};

// Only after emit() has succeeded once.
Next enter_native_code(Machine& machine, const void* address);

// The slow paths that a backend's gates call. The return address is on top of the process's stack, and the registers
// are in machine.saved. The first two give Context::stop() if the process did not survive.
Result collect_in_slow_path(Machine& machine, Result result);
Result reserve_in_slow_path(Machine& machine, size_t words);
void grow_stack(Machine& machine);

}  // namespace clause::jit
