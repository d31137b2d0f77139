// vm/code/coverage.h: native coverage, which counts the functions or lines of a module that have run.
//
// Threads: any.
#pragma once

#include "bytecode/coverage.h"

namespace clause {

class Module;

// For the modules that are loaded from .beam files from now on.
bytecode::CoverageMode coverage_mode();

// Gives a module the counters that its code was lowered with, before any of it runs.
void add_counters(Module& module, bytecode::Coverage coverage);

}  // namespace clause
