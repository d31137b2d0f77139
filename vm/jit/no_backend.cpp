// vm/jit/no_backend.cpp: for processors that have no emitter, on which everything is interpreted.
#if !defined(__x86_64__)

#include <cstdlib>

#include "vm/jit/backend.h"
#include "vm/jit/jit.h"

// Only their addresses are used.
extern "C" const char clause_resume_gate[] = "resume", clause_call_gate[] = "call";

namespace clause::jit {

bool is_supported() { return false; }
NativeCode emit(const Graph& /*graph*/) { return {}; }
Next enter_native_code(Machine& /*machine*/, const void* /*address*/) { std::abort(); }

}  // namespace clause::jit

#endif
