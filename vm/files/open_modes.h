// vm/files/open_modes.h: the modes of file:open/2.
//
// Threads: no shared state.
#pragma once

#include <optional>

#include "ports/open_file.h"
#include "vm/data/lists.h"

namespace clause {

inline constexpr size_t kDefaultBufferBytes = size_t{64} * 1024;
inline constexpr size_t kLargestBufferBytes = size_t{64} * 1024 * 1024;

// Empty if a known mode has a bad value. Unknown modes are ignored.
std::optional<ports::OpenModes> parse_modes(ListElements list);

}  // namespace clause
