// vm/collector/nursery_size.h: how large a process's nursery should be. docs/architecture.md gives the rules.
//
// Sizes are in words, and powers of two unless the process has bounds of its own.
// Threads: the one that is running the process.
#pragma once

#include <cstddef>

namespace clause {

class Context;

inline constexpr size_t kSmallestNursery = 256;
inline constexpr size_t kCacheNursery = size_t{1} << 16;  // half of a typical L2 cache
inline constexpr size_t kLargestNursery = size_t{1} << 20;

// What a collection has just seen, in words.
struct NurseryUse {
  size_t allocated = 0;
  size_t survived = 0;  // of those
  size_t roots = 0;     // that the next minor collection is likely to scan too
};

size_t next_nursery_size(const Context& context, const NurseryUse& use, bool is_about_to_wait);

// Whether the nursery has grown beyond what a waiting process may keep.
bool is_too_large_for_waiting(const Context& context);

}  // namespace clause
