// vm/jit/no_backend.cpp: takes the place of vm/jit/emit on processors that have no assembler, where everything is
// interpreted.
#include "vm/jit/jit.h"

#if defined(__x86_64__) || defined(__aarch64__)

bool clause::jit::is_supported() { return true; }

#else

#include "vm/jit/emit/emit.h"
#include "vm/jit/emit/gates.h"

// Only their addresses are used.
extern "C" const char clause_resume_gate[] = "resume", clause_call_gate[] = "call";

namespace clause::jit {

bool is_supported() { return false; }
const Gates* gates() { return nullptr; }
std::unique_ptr<CompiledCode> emit(Graph& /*graph*/) { return nullptr; }
void redirect(const CompiledCode& /*replaced*/, const CompiledCode& /*replacement*/) {}

}  // namespace clause::jit

#endif
