// vm/jit/ir/recursion.cpp: finds the calls by which a function recurses along a list, as in [f(H) | map(T)].
//
// A processor predicts only the last 16 or 32 returns, and each further one costs several times what the element's own
// work does. Such a call is therefore a jump, and the function tests whether it would return there before it returns.
// That test is predictable only if returns keep going to the same place, so recursion over a tree is left alone.
#include "vm/code/module.h"
#include "vm/code/routine.h"
#include "vm/jit/ir/analysis.h"

namespace clause::jit {
namespace {

constexpr size_t kMostLinearCalls = 4;
constexpr int64_t kLeastDepth = 6;  // on average, where the profile must show that the recursion is deep

bool calls_itself(const Node& node) {
  return node.is<op::Call>() && node.as<op::Call>().callee.kind == Callee::Kind::self;
}

bool calls_itself_last(const Node& node) {
  return node.is<op::TailCall>() && node.as<op::TailCall>().callee.kind == Callee::Kind::self;
}

// Compares the calls that went deeper with those that ended a recursion.
bool has_been_deep(const Function& function) {
  const Routine& routine = routine_of(function);
  int64_t deeper = 0;
  int64_t ended = routine.steps[0].visits.load(std::memory_order_relaxed);
  for (const Step& step : routine.steps) {
    const bool is_call = step.opcode == bytecode::Opcode::Call;
    if ((!is_call && step.opcode != bytecode::Opcode::TailCall) || step.operands[0].function != &function) continue;
    const int64_t visits = step.visits.load(std::memory_order_relaxed);
    ended -= visits;
    if (is_call) deeper += visits;
  }
  return deeper > 0 && deeper >= kLeastDepth * ended;
}

}  // namespace

void find_linear_recursion(Graph& graph) {
  Vector<const Node*> calls(&graph.arena);
  bool goes_on_afterwards = false;  // as a walk over nested lists does
  const std::span<bool> follows_call = graph.make_array<bool>(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    bool has_called = follows_call[block->id];
    for (const Node* node : block->nodes) {
      if (calls_itself(*node) && !block->cold) {
        if (std::exchange(has_called, true)) return;
        calls.push_back(node);
      }
      if (!has_called) continue;
      goes_on_afterwards = goes_on_afterwards || calls_itself_last(*node);
      each_edge(*node, [&](const Edge& edge) {
        if (edge.target != nullptr) follows_call[edge.target->id] = true;
      });
    }
  }
  if (calls.empty()) return;
  const bool is_plain = calls.size() == 1 && !goes_on_afterwards;
  if (!is_plain && !has_been_deep(*graph.unit.function)) return;
  const auto visits = [](const Node* call) {
    return call->origin != nullptr ? call->origin->step->visits.load(std::memory_order_relaxed) : 0;
  };
  // Other threads go on counting, which a sort would not tolerate.
  while (!calls.empty() && graph.linear_calls.size() < kMostLinearCalls) {
    const auto commonest = std::ranges::max_element(calls, {}, visits);
    graph.linear_calls.push_back(*commonest);
    calls.erase(commonest);
  }
}

}  // namespace clause::jit
