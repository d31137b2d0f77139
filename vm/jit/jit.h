// vm/jit/jit.h: the native tier, as the rest of the VM sees it.
//
// Threads: an idle scheduler compiles what is hot, or else the one that found it; it is interpreted meanwhile.
#pragma once

#include "vm/context/machine.h"
#include "vm/execution/tiers.h"

namespace clause::jit {

struct Unit;

// Whether there is an assembler for this processor.
bool is_supported();

// Has a function compiled, and its callers pointed at the result. Gives null if it is to be interpreted for now.
const void* compile(const Function& function);

// For a copy of a loop (fun_loops.h).
void compile_soon(const Unit& unit);

// Drops the functions of a module that are waiting to be compiled. One may be under way until the next epoch.
void cancel_compiling(const Module& module);

// Jumps into native code, with the X registers as its arguments or result.
Next enter(Context& context, const void* address);

// Native code acquires other native code by loading its entry, which ThreadSanitizer cannot see. In such a build it
// reads this instead, whenever it comes back to C++.
inline std::atomic<uint32_t> publications{0};

}  // namespace clause::jit
