// vm/jit/translate/outline.h: which steps of a routine are compiled, and in what order, by the interpreter's profile.
//
// A step that has never run is left out, and reaching it is a side exit to the interpreter.
// Threads: the one that is compiling. Other threads go on counting visits meanwhile.
#pragma once

#include <optional>

#include "vm/jit/ir/graph.h"

namespace clause::jit {

inline uint32_t visits_of(const Step& step) { return step.visits.load(std::memory_order_relaxed); }

inline uint32_t index_of(const Routine& routine, const Step* step) {
  return static_cast<uint32_t>(step - routine.steps.data());
}

class Outline {
public:
  Outline(Graph& graph, const Routine& routine);

  // Each step comes after all that lead to it (loops aside), and a test just before its more frequent outcome.
  std::span<const uint32_t> order() const { return order_; }
  uint32_t rank(uint32_t step) const { return steps_[step].rank; }  // in that order
  bool is_compiled(uint32_t step) const { return steps_[step].mark == Mark::closed; }
  bool is_loop_head(uint32_t step) const { return steps_[step].is_loop_head; }
  bool is_rare(uint32_t step) const { return !steps_[step].is_expected; }

  uint32_t weight = 0;             // about the native instructions that the steps take, over 3
  bool may_become_traced = false;  // while it runs: it waits, or sets tracing up itself

private:
  enum class Mark : uint8_t { unseen, open, closed };
  struct Facts {
    uint32_t rank = 0;
    Mark mark = Mark::unseen;
    bool is_expected = false;  // it has run, or the profile is too young to say
    bool is_unprofiled = false;
    bool is_loop_head = false;
  };

  void expect_all_from(uint32_t first, Vector<uint32_t>& work);
  void find_expected_steps(Vector<uint32_t>& work);
  void find_order(Vector<uint32_t>& successors);

  const Routine& routine_;
  std::span<Facts> steps_;
  Vector<uint32_t> order_;
};

// The most that a fun may weigh, for a loop to be compiled for it (fun_loops.h).
inline constexpr uint32_t kHeaviestLoopedFun = 60;

// As Outline::weight, but quickly. Gives nothing above the limit, or for a routine that loops.
std::optional<uint32_t> weight_if_inlined(const Routine& routine, uint32_t limit);

}  // namespace clause::jit
