// vm/jit/build/select.cpp: choosing among many labels. The likeliest arms are tested in turn; a Switch has the rest.
#include <algorithm>

#include "vm/data/compare.h"
#include "vm/jit/build/builder.h"

namespace clause::jit {
namespace {

// The operands are the default label and the value, then a key and a label for each arm.
constexpr size_t kFirstArm = 2;
constexpr size_t kMostTestedInTurn = 3;

bool selects_arity(const Step& step) { return step.opcode == bytecode::Opcode::SelectArity; }

}  // namespace

struct Builder::Arm {
  // What a Switch compares: a tuple's header, or the term.
  Term key() const {
    if (predicate.condition != Condition::TupleOf) return predicate.right.node->constant();
    return Term::header(Kind::tuple, static_cast<size_t>(predicate.immediate));
  }

  Predicate predicate;
  const Step* label;
  uint32_t visits;  // read once, since other threads go on counting during the sort
};

std::optional<Position> Builder::settle_select(Position position, State& state) {
  const Routine& routine = position.scope->routine;
  const Step& step = routine.steps[position.step];
  const Value value = read(*position.scope, state, step.operands[1]);
  if (selects_arity(step) ? value.type.arity < 0 : !value.is_constant_term()) return std::nullopt;
  for (size_t index = kFirstArm; index < step.operand_count; index += 2) {
    const StepOperand& key = step.operands[index];
    const bool matches = selects_arity(step) ? key.number == static_cast<uint64_t>(value.type.arity)
                                             : same(routine.constants[key.place.index], value.node->constant());
    if (matches) return label_of(position, step.operands[index + 1].label);
  }
  return label_of(position, step.operands[0].label);
}

void Builder::select() {
  Value value = read(1);
  value.node = term(value);
  if (selects_arity(step())) require(is(value, kTuple), label());
  const std::vector<Arm> arms = possible_arms(value);
  const ArmsByLabel untested = test_arms_in_turn(value, arms);
  if (block_ != nullptr) switch_on(value, untested);
}

// Those that the value's type does not rule out, the most visited first.
std::vector<Builder::Arm> Builder::possible_arms(const Value& value) {
  std::vector<Arm> arms;
  for (size_t index = kFirstArm; index < step().operand_count; index += 2) {
    const Predicate predicate = selects_arity(step()) ? Predicate{Condition::TupleOf, current(value), {}, count(index)}
                                                      : Predicate{Condition::Same, value, read(index)};
    const Step* target = operand(index + 1).label;
    if (decide(predicate) != false) arms.push_back({predicate, target, visits_of(*target)});
  }
  std::ranges::stable_sort(arms, std::greater(), &Arm::visits);
  return arms;
}

// Tests the arms that are few or frequent, or whose key is not one word. Gives the others.
Builder::ArmsByLabel Builder::test_arms_in_turn(const Value& value, std::span<const Arm> arms) {
  ArmsByLabel untested;
  for (const Arm& arm : arms) untested[arm.label].push_back(&arm);
  uint32_t visits_left = visits_of(step());
  size_t tested = 0;
  for (const Arm& arm : arms) {
    std::vector<const Arm*>& sharing = untested[arm.label];
    const uint32_t visits = std::min(arm.visits, visits_left);
    // Visits are counted at the label, so they say nothing about an arm that shares its own.
    const bool is_frequent = tested < kMostTestedInTurn && sharing.size() == 1 && 3 * visits > visits_left;
    if (arms.size() > kMostTestedInTurn && !is_frequent && arm.key().is_immediate()) continue;
    Predicate matches = arm.predicate;
    matches.left = current(value);
    require(!matches, label_of(here_, arm.label));
    visits_left -= visits;
    ++tested;
    std::erase(sharing, &arm);
  }
  return untested;
}

// Arms with one label share an edge.
void Builder::switch_on(const Value& value, const ArmsByLabel& arms) {
  std::vector<Case> cases;
  for (const auto& [target, sharing] : arms) {
    if (sharing.empty()) continue;
    State state = state_;
    if (sharing.size() == 1) assume(sharing[0]->predicate, true, state);
    Edge* edge = leave(label_of(here_, target), std::move(state));
    for (const Arm* arm : sharing) cases.push_back({arm->key().bits(), edge});
  }
  next_ = label();
  if (cases.empty()) return;
  Node* node = add(Op::Switch, {value.node}, selects_arity(step()) ? 1 : 0);
  node->cases = graph_.copy<Case>(cases);
  node->edge = leave(label(), state_);
  block_ = nullptr;
}

}  // namespace clause::jit
