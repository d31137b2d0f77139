// vm/process/purging.h: freeing a purged module's tables, routines, native code and constants.
//
//   1. The module is out of the registry and its funs are bad, so no process can newly enter it. Code that inlined
//      from it finds it superseded, and calls the export instead.
//   2. Each process searches its stack for the module's frames, for frames of native code that inlined from it, and for
//      caught stack traces that name it. If one finds any, the module waits for the search after the next purge.
//   3. Every scheduler passes a safe point, so none is still reading or compiling the module.
//   4. The module is freed, and its constants are retired.
//
// Threads: any.
#pragma once

#include <memory>

#include "vm/code/module.h"

namespace clause {

// For a module that is not in the registry. May be called in the middle of a collection.
void free_when_unused(std::unique_ptr<Module> module);

}  // namespace clause
