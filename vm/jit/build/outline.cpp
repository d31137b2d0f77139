// vm/jit/build/outline.cpp: orders a routine's steps, finds its loops and rare steps, and weighs it for inlining.
#include "vm/jit/build/outline.h"

#include <algorithm>

namespace clause::jit {
namespace {

using bytecode::Opcode;

// With fewer calls than this, a step that was never reached may still be common.
constexpr uint32_t kVisitsForProfile = 16;

struct Shape {
  bool continues;
  bool starts_with_label;
};

template <bytecode::Role... Roles>
constexpr bool starts_with_label() {
  const bytecode::Role roles[] = {Roles..., bytecode::Role::Repeat};
  return roles[0] == bytecode::Role::Label || roles[0] == bytecode::Role::MaybeLabel;
}

Shape shape_of(Opcode opcode) {
  using enum bytecode::Role;
  switch (opcode) {
#define CLAUSE_SHAPE(name, code, flow, ...) \
  case Opcode::name: return {bytecode::Flow::flow == bytecode::Flow::continues, starts_with_label<__VA_ARGS__>()};
    CLAUSE_INSTRUCTIONS(CLAUSE_SHAPE)
#undef CLAUSE_SHAPE
  }
  return {};
}

// The one to lay out first comes last.
void add_successors(const Routine& routine, uint32_t index, std::vector<uint32_t>& successors) {
  const Step& step = routine.steps[index];
  const Shape shape = shape_of(step.opcode);
  const auto add_label = [&](const Step* label) {
    if (label != nullptr) successors.push_back(static_cast<uint32_t>(label - routine.steps.data()));
  };
  if (step.handler != bytecode::kNoLabel) successors.push_back(step.handler);
  if (shape.starts_with_label) add_label(step.operands[0].label);
  if (step.opcode == Opcode::SelectValue || step.opcode == Opcode::SelectArity) {
    for (size_t operand = 3; operand < step.operand_count; operand += 2) add_label(step.operands[operand].label);
  }
  if (!shape.continues) return;
  successors.push_back(index + 1);
  const bool mostly_jumps = shape.starts_with_label && step.operands[0].label != nullptr &&
                            3 * visits_of(routine.steps[index + 1]) < visits_of(step);
  if (mostly_jumps) std::iter_swap(successors.end() - 1, successors.end() - 2);
}

bool is_call(Opcode opcode) {
  return opcode == Opcode::Call || opcode == Opcode::CallImport || opcode == Opcode::CallFun || opcode == Opcode::Apply;
}

// Moves and jumps cost nothing, since the builder settles them without a node.
uint32_t weight_of(const Step& step) {
  switch (step.opcode) {
    case Opcode::Move:
    case Opcode::Swap:
    case Opcode::Jump:
    case Opcode::Return: return 0;
    default: return (is_call(step.opcode) ? 2 : 1) + step.operand_count / 6;
  }
}

// Reverse postorder, without recursion.
void find_order(const Routine& routine, Outline& outline) {
  enum class Mark : uint8_t { unseen, open, closed };
  struct Visit {
    uint32_t step;
    size_t first_successor, next_successor;
  };
  std::vector<Mark> marks(routine.steps.size(), Mark::unseen);
  std::vector<Visit> path;
  std::vector<uint32_t> successors;
  const auto open = [&](uint32_t step) {
    marks[step] = Mark::open;
    path.push_back({step, successors.size(), successors.size()});
    add_successors(routine, step, successors);
  };
  open(0);
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_successor == successors.size()) {
      marks[visit.step] = Mark::closed;
      outline.order.push_back(visit.step);
      successors.resize(visit.first_successor);
      path.pop_back();
    } else if (const uint32_t next = successors[visit.next_successor++]; marks[next] == Mark::unseen) {
      open(next);
    } else if (marks[next] == Mark::open) {
      outline.is_loop_head[next] = outline.has_loop = true;
    }
  }
  std::ranges::reverse(outline.order);
}

void find_rare_steps(const Routine& routine, Outline& outline) {
  // What follows a call has no profile while the call has never returned, as on the way down a deep recursion.
  std::vector<bool> is_uncharted(routine.steps.size());
  is_uncharted[0] = visits_of(routine.steps[0]) < kVisitsForProfile;
  std::vector<uint32_t> successors;
  for (const uint32_t index : outline.order) {
    const Step& step = routine.steps[index];
    const bool fails = step.opcode == Opcode::Fail || step.opcode == Opcode::FunctionClause;
    outline.is_rare[index] = visits_of(step) == 0 && (fails || !is_uncharted[index]);
    if (is_call(step.opcode) && !outline.is_rare[index]) {
      const uint32_t returns = visits_of(routine.steps[index + 1]);
      if (returns < kVisitsForProfile && 2 * returns < visits_of(step)) is_uncharted[index + 1] = true;
    }
    if (!is_uncharted[index]) continue;
    successors.clear();
    add_successors(routine, index, successors);
    for (const uint32_t next : successors) is_uncharted[next] = true;
  }
}

}  // namespace

Outline::Outline(const Routine& routine)
    : rank(routine.steps.size()), is_loop_head(routine.steps.size()), is_rare(routine.steps.size()) {
  find_order(routine, *this);
  find_rare_steps(routine, *this);
  uint32_t position = 0;
  for (const uint32_t index : order) {
    const Step& step = routine.steps[index];
    rank[index] = position++;
    total_weight += weight_of(step);
    if (is_rare[index]) continue;
    common_weight += weight_of(step);
    if (step.opcode == Opcode::TailCall && step.operands[0].function == routine.function) calls_itself_last = true;
  }
}

}  // namespace clause::jit
