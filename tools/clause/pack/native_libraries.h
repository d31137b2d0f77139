// tools/clause/pack/native_libraries.h: the NIF libraries among a program's packed files.
#pragma once

#include <span>

#include "tools/clause/pack/package.h"
#include "tools/clause/support/targets.h"

namespace clause::pack {

// Says on standard error which system libraries each one needs, and which will not load on the target. Gives whether
// there are any.
bool report_native_libraries(std::span<const Package> packages, const Target& target);

// Throws std::runtime_error for an application that has libraries, but none for the target.
void refuse_foreign_libraries(std::span<const Package> packages, const Target& target);

}  // namespace clause::pack
