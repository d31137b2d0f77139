#include "vm/jit/jit.h"

extern "C" const char clause_resume_gate[] = "r", clause_call_gate[] = "c";

namespace clause::jit {

bool is_supported() { return false; }
const void* compile(const Function& /*function*/) { return nullptr; }
Next enter(Machine& /*machine*/, const void* /*address*/) { return Next::kill; }

}  // namespace clause::jit
