// vm/data/rare.h: marks the way out of a tight loop, so that the compiler lays out the way round it as one straight
// run. Left to itself, GCC often takes two or three jumps a round.
#pragma once

namespace clause {

[[gnu::always_inline]] inline bool is_rare(bool condition) {
  return __builtin_expect(static_cast<long>(condition), 0) != 0;
}

}  // namespace clause
