// vm/execution/tiers.h: when a function leaves the interpreter for native code.
//
// Threads: any.
#pragma once

#include "vm/term/callable.h"

namespace clause::jit {

// Set before any process runs.
struct Settings {
  bool enabled = false;
  uint32_t threshold = 100;  // calls in the interpreter before a function is compiled; 0 compiles without a profile
  bool dump_ir = false;
  bool dump_assembly = false;
  bool perf_map = false;
};

inline Settings settings;

// An idle scheduler gets a function after half the calls, so the count starts again there.
inline bool is_hot(const Function& function) {
  return settings.enabled && (2 * uint64_t{function.calls.load(std::memory_order_relaxed)} >= settings.threshold ||
                              function.native.load(std::memory_order_relaxed) != nullptr);
}

}  // namespace clause::jit
