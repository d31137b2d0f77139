// vm/code/fast_paths.h: finds a function's fast path (context/fast_path.h), and puts a call of it in front of the
// function.
//
// Threads: any.
#pragma once

#include "bytecode/function_body.h"
#include "vm/term/callable.h"

namespace clause {

// Null if there is none. No name leads to this export.
const Export* fast_path_of(const Function& function);

// Stands for the function's fast path, among the module's imports.
inline constexpr uint32_t kFastPathImport = UINT32_MAX;

// Makes the body begin with a guard that calls that import, and return its value if it has one.
void try_fast_path_first(bytecode::FunctionBody& body, uint32_t arity);

}  // namespace clause
