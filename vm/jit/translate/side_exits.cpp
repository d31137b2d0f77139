// vm/jit/translate/side_exits.cpp: what the interpreter needs, to go on from a place in native code.
#include "vm/jit/translate/builder.h"

namespace clause::jit {
namespace {

// Leaves out what is dead, and the slots that hold [], which is how the interpreter's start.
SideExit::Frame frame_at(Graph& graph, Position position, const State& known) {
  const Scope& scope = *position.scope;
  const auto is_kept = [&](size_t index) {
    const Node* node = known.values[index].node;
    if (node == nullptr || !scope.is_live(position.step, index)) return false;
    return index < scope.first_slot() || !node->is_constant() || node->is_float || !node->constant().is_nil();
  };
  const std::span registers = graph.make_array<SideExit::Register>(scope.end() - scope.base);
  size_t count = 0;
  const auto add_bank = [&](SideExit::Bank bank, size_t first, size_t end) {
    for (size_t index = first; index < end; ++index) {
      if (is_kept(index)) registers[count++] = {bank, static_cast<uint32_t>(index - first), known.values[index].node};
    }
  };
  add_bank(SideExit::Bank::x, scope.base, scope.first_slot());
  add_bank(SideExit::Bank::y, scope.first_slot(), scope.first_float());
  add_bank(SideExit::Bank::floating, scope.first_float(), scope.end());
  return {&scope.routine, &scope.routine.steps[position.step], registers.first(count)};
}

}  // namespace

Edge* Builder::side_exit(Position position, const State& known, bool is_wrong_guess) {
  size_t depth = 1;
  for (Position to = position.scope->return_to; to.scope != nullptr; to = to.scope->return_to) ++depth;
  const std::span frames = graph.make_array<SideExit::Frame>(depth);
  while (depth-- > 0) {
    frames[depth] = frame_at(graph, position, known);
    const Position after_call = position.scope->return_to;
    position = after_call.with_step(after_call.step - 1);
  }
  Edge* edge = graph.make<Edge>();
  edge->exit = graph.make<SideExit>(frames, is_wrong_guess);
  edge->cold = true;
  return edge;
}

// Runs the handler ahead for each kind of exception, to see whether it then still wants the raw trace.
uint8_t Builder::exceptions_without_trace(Position handler, const State& caught) {
  const size_t base = handler.scope->base;
  const Node* const trace = caught.values[base + 2].node;
  const bool is_old_catch = handler.scope->routine.steps[handler.step].opcode == bytecode::Opcode::CatchValue;
  if (is_old_catch) return exception_bit("throw"_atom) | exception_bit("exit"_atom);
  const Term any = Term::none();
  const std::pair<Term, Term> kinds[] = {
      {"throw"_atom, any}, {"exit"_atom, any}, {"error"_atom, any}, {"error"_atom, "badarg"_atom}};
  uint8_t untraced = 0;
  for (const auto& [exception_class, reason] : kinds) {
    State known = caught.copy();
    known.values[base] = constant(exception_class);
    if (!reason.is_none()) known.values[base + 1] = constant(reason);
    const auto [scope, step] = run_ahead(handler, known);
    bool is_wanted = false;
    for (size_t index = scope->base; index < scope->end(); ++index) {
      is_wanted = is_wanted || (known.values[index].node == trace && scope->is_live(step, index));
    }
    if (!is_wanted) untraced |= exception_bit(exception_class, reason);
  }
  return untraced;
}

}  // namespace clause::jit
