// vm/data/scratch.h: room for a builtin to write a result whose size it does not know yet.
//
// Threads: each has its own. It belongs to the builtin that is running, so no helper function may use it.
#pragma once

#include <cstdint>
#include <memory>

namespace clause {

// Only the pages that have been written to take memory.
inline constexpr size_t kScratchBytes = size_t{1} << 20;

inline uint8_t* scratch_bytes() {
  thread_local const auto bytes = std::make_unique_for_overwrite<uint8_t[]>(kScratchBytes);
  return bytes.get();
}

}  // namespace clause
