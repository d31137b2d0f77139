// vm/jit/emit/emit.h: the last step of compiling, which vm/jit/no_backend.cpp stands in for on other processors.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/compiled_code.h"

namespace clause::jit {

// Gives null if there is no memory for it.
std::unique_ptr<CompiledCode> emit(Graph& graph);

// Has whatever still calls the one go to the other.
void redirect(const CompiledCode& replaced, const CompiledCode& replacement);

}  // namespace clause::jit
