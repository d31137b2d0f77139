// vm/jit/translate/outline.cpp: finds the steps that are worth compiling, orders them and weighs them.
#include "vm/jit/translate/outline.h"

#include "bytecode/instruction_info.h"
#include "vm/execution/tiers.h"
#include "vm/jit/translate/live_registers.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;

// With fewer calls than this, a step that was never reached may still be common.
uint32_t visits_for_profile() { return std::clamp(settings.threshold, 1U, 16U); }

bool has_profile(const Routine& routine) { return visits_of(routine.steps[0]) >= visits_for_profile(); }

bool continues(const Step& step) { return bytecode::info_of(step.opcode).flow == bytecode::Flow::continues; }

bool fails(const Step& step) { return step.opcode == Opcode::Fail || step.opcode == Opcode::FunctionClause; }

bool waits(const Step& step) { return step.opcode == Opcode::Wait || step.opcode == Opcode::WaitTimeout; }

bool is_call(Opcode opcode) {
  return opcode == Opcode::Call || opcode == Opcode::CallImport || opcode == Opcode::CallFun || opcode == Opcode::Apply;
}

bool may_start_tracing(const Step& step) {
  if (step.opcode != Opcode::CallImport) return waits(step);
  const Export& callee = *step.operands[0].import;
  if (callee.module_name.same_word("erlang"_atom)) {
    return atom_text(callee.name).starts_with("trace") || callee.name.same_word("process_flag"_atom);
  }
  return callee.module_name.same_word("trace"_atom) || callee.module_name.same_word("dbg"_atom);
}

// The one to lay out first comes last.
void add_successors(const Routine& routine, uint32_t index, Vector<uint32_t>& successors) {
  const Step& step = routine.steps[index];
  if (step.handler != bytecode::kNoLabel) successors.push_back(step.handler);
  const size_t before_labels = successors.size();
  each_label(step, [&](const Step* label) { successors.push_back(index_of(routine, label)); });
  if (!continues(step)) return;
  const bool mostly_jumps = successors.size() > before_labels && 3 * visits_of((&step)[1]) < visits_of(step);
  successors.push_back(index + 1);
  if (mostly_jumps) std::iter_swap(successors.end() - 1, successors.end() - 2);
}

// Moves and jumps cost nothing, since they are settled without a node.
uint32_t weight_of(const Step& step) {
  switch (step.opcode) {
    case Opcode::Move:
    case Opcode::Swap:
    case Opcode::Jump:
    case Opcode::Return: return 0;
    default: return (is_call(step.opcode) ? 2 : 1) + step.operand_count / 6;
  }
}

// The end of a long loop has often not been reached when the loop is compiled, and costs no more than an exit.
bool is_short_ending(const Step* step) {
  constexpr int kMostSteps = 5;
  for (int count = 0; count < kMostSteps; ++count, ++step) {
    switch (step->opcode) {
      case Opcode::Return:
      case Opcode::TailCall:
      case Opcode::TailCallImport: return true;
      case Opcode::Move:
      case Opcode::Swap:
      case Opcode::IsType:
      case Opcode::MakeCons:
      case Opcode::MakeTuple: break;
      default: return false;
    }
  }
  return false;
}

}  // namespace

Outline::Outline(Graph& graph, const Routine& routine)
    : routine_(routine), steps_(graph.make_array<Facts>(routine.steps.size())), order_(&graph.arena) {
  Vector<uint32_t> work(&graph.arena);
  work.reserve(64);
  find_expected_steps(work);
  find_order(work);
  uint32_t rank = 0;
  for (const uint32_t index : order_) {
    steps_[index].rank = rank++;
    weight += weight_of(routine.steps[index]);
    may_become_traced = may_become_traced || may_start_tracing(routine.steps[index]);
  }
}

void Outline::find_expected_steps(Vector<uint32_t>& work) {
  if (!has_profile(routine_)) return expect_all_from(0, work);
  for (uint32_t index = 0; index < steps_.size(); ++index) {
    const Step& step = routine_.steps[index];
    const uint32_t visits = visits_of(step);
    if (visits == 0) continue;
    steps_[index].is_expected = true;
    if (!is_call(step.opcode)) continue;
    // What follows a call has no profile while the call has never returned, as on the way down a deep recursion.
    const uint32_t returns = visits_of(routine_.steps[index + 1]);
    if (returns < visits_for_profile() && 2 * returns < visits) expect_all_from(index + 1, work);
  }
}

void Outline::expect_all_from(uint32_t first, Vector<uint32_t>& work) {
  for (work.push_back(first); !work.empty();) {
    const uint32_t index = work.back();
    work.pop_back();
    Facts& facts = steps_[index];
    if (std::exchange(facts.is_unprofiled, true)) continue;
    facts.is_expected = facts.is_expected || !fails(routine_.steps[index]);
    add_successors(routine_, index, work);
  }
}

// Reverse postorder, without recursion. A step stays on the stack, marked open, until all after it are closed.
void Outline::find_order(Vector<uint32_t>& successors) {
  struct Visit {
    uint32_t step;
    size_t first_successor, next_successor;
  };
  Vector<Visit> path(order_.get_allocator());
  path.reserve(std::min<size_t>(steps_.size(), 256));
  order_.reserve(path.capacity());
  const auto open = [&](uint32_t step) {
    steps_[step].mark = Mark::open;
    path.push_back({step, successors.size(), successors.size()});
    add_successors(routine_, step, successors);
  };
  open(0);
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.next_successor == successors.size()) {
      steps_[visit.step].mark = Mark::closed;
      order_.push_back(visit.step);
      successors.resize(visit.first_successor);
      path.pop_back();
      continue;
    }
    const uint32_t next = successors[visit.next_successor++];
    Facts& facts = steps_[next];
    if (facts.mark == Mark::open) facts.is_loop_head = true;
    if (facts.mark != Mark::unseen) continue;
    if (facts.is_expected || facts.is_unprofiled || is_short_ending(&routine_.steps[next])) open(next);
  }
  std::ranges::reverse(order_);
}

std::optional<uint32_t> weight_if_inlined(const Routine& routine, uint32_t limit) {
  const bool counts_all = !has_profile(routine);
  uint32_t weight = 0;
  for (const Step& step : routine.steps) {
    if (visits_of(step) == 0 && (!counts_all || fails(step))) continue;
    const bool calls_itself_last = step.opcode == Opcode::TailCall && step.operands[0].function == routine.function;
    weight += weight_of(step);
    if (weight > limit || calls_itself_last || waits(step) || step.opcode == Opcode::PeekMessage) return std::nullopt;
  }
  return weight;
}

}  // namespace clause::jit
