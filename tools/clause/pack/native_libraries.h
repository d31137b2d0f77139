// tools/clause/pack/native_libraries.h: the NIF libraries among a program's packed files.
#pragma once

#include <span>

#include "tools/clause/pack/package.h"

namespace clause::pack {

// Says on standard error which system libraries each one needs. Gives whether there are any.
bool report_native_libraries(std::span<const Package> packages);

}  // namespace clause::pack
