// vm/jit/build/outline.h: the shape of a routine's control flow, weighed by the interpreter's profile.
//
// Threads: the one that is compiling. Other threads go on counting visits meanwhile.
#pragma once

#include <vector>

#include "vm/code/routine.h"

namespace clause::jit {

inline uint32_t visits_of(const Step& step) { return step.visits.load(std::memory_order_relaxed); }

struct Outline {
  explicit Outline(const Routine& routine);

  // The steps that can be reached, each after all that lead to it (loops aside), and a test just before its more
  // frequent outcome.
  std::vector<uint32_t> order;
  std::vector<uint32_t> rank;  // of each step, in that order
  std::vector<bool> is_loop_head;
  std::vector<bool> is_rare;
  bool has_loop = false;           // within the routine, as a receive has
  bool calls_itself_last = false;  // on a path that is not rare
  uint32_t common_weight = 0;  // of the steps that are not rare: about the native instructions that they take, over 3
  uint32_t total_weight = 0;
};

}  // namespace clause::jit
