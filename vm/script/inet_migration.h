// vm/script/inet_migration.h: the `inet` of format version 1 had functions that OTP 25's lacks.
//
// Threads: the main one, before any process runs.
#pragma once

#include "bytecode/module_image.h"

namespace clause {

// Makes builtins of those that this `inet`, which stands in for that one, does not export.
void complete_inet(const bytecode::ModuleImage& inet);

}  // namespace clause
