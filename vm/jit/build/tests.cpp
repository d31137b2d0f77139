// What types settle about a test, what its outcome says about types, and branching.
#include <algorithm>

#include "vm/data/compare.h"
#include "vm/jit/build/builder.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;

bool is_term_constant(const Value& value) { return value.node->is_constant() && !value.node->is_float; }

// The kinds that a term equal to one of these may have.
Kinds equal_kinds(Kinds kinds, Condition condition) {
  if ((kinds & kBitstring) != 0) kinds |= kBitstring;
  return condition == Condition::Equal && (kinds & kNumber) != 0 ? kinds | kNumber : kinds;
}

std::optional<bool> decide_equality(const Predicate& predicate) {
  const Type& left = predicate.left.type;
  const Type& right = predicate.right.type;
  if (predicate.left.node == predicate.right.node) return true;
  if (is_term_constant(predicate.left) && is_term_constant(predicate.right)) {
    const Term first = predicate.left.node->constant();
    const Term second = predicate.right.node->constant();
    if (predicate.condition == Condition::SameWord) return first.same_word(second);
    return predicate.condition == Condition::Same ? same(first, second) : equal(first, second);
  }
  if (!left.may_be(equal_kinds(right.kinds, predicate.condition))) return false;
  if (left.is(kInteger) && right.is(kInteger) && (left.maximum < right.minimum || right.maximum < left.minimum)) {
    return false;
  }
  if (left.kinds == right.kinds && (left.kinds == kNil || left.kinds == kTrue || left.kinds == kFalse)) return true;
  return std::nullopt;
}

std::optional<bool> decide_order(const Predicate& predicate) {
  const Type& left = predicate.left.type;
  const Type& right = predicate.right.type;
  if (!left.is(kSmall) || !right.is(kSmall)) return std::nullopt;
  if (predicate.condition == Condition::Below && (left.minimum < 0 || right.minimum < 0)) return std::nullopt;
  if (left.maximum < right.minimum) return true;
  if (left.minimum >= right.maximum) return false;
  return std::nullopt;
}

std::optional<bool> decide_shape(const Predicate& predicate, Kinds kind) {
  const Type& type = predicate.left.type;
  if (!type.may_be(kind) || (type.arity >= 0 && type.arity != predicate.immediate)) return false;
  const Node* tag = predicate.right.node;
  if (tag != nullptr && !type.tag.is_none() && !type.tag.same_word(tag->constant())) return false;
  if (type.arity >= 0 && (tag == nullptr || !type.tag.is_none())) return true;
  return std::nullopt;
}

bool asks_for_binary(const Predicate& predicate) {
  return predicate.condition == Condition::OfKinds && predicate.immediate == (kBinary | kContext);
}

}  // namespace

Predicate Builder::compare(Condition condition, Node* left, Node* right) {
  return {condition, value_of(left), value_of(right)};
}

std::optional<Predicate> Builder::predicate_of(Position position, State& state) {
  const Step& step = position.scope->routine.steps[position.step];
  const auto source = [&](size_t index) { return read(*position.scope, state, step.operands[index]); };
  const auto relation = [&](Condition condition) { return Predicate{condition, source(1), source(2)}; };
  const auto number = [&] { return static_cast<int64_t>(step.operands[2].number); };
  switch (step.opcode) {
    case Opcode::IsType: return is(source(1), kinds_of(static_cast<bytecode::TypeTest>(number())));
    case Opcode::IsLess: return relation(Condition::Less);
    case Opcode::IsNotLess: return !relation(Condition::Less);
    case Opcode::IsEqual: return relation(Condition::Equal);
    case Opcode::IsNotEqual: return !relation(Condition::Equal);
    case Opcode::IsSame: return relation(Condition::Same);
    case Opcode::IsNotSame: return !relation(Condition::Same);
    case Opcode::HasArity: return Predicate{Condition::TupleOf, source(1), {}, number()};
    case Opcode::IsTaggedTuple: return Predicate{Condition::TupleOf, source(1), source(3), number()};
    case Opcode::IsFunctionOfArity: {
      const Type arity = source(2).type;
      if (!arity.is(kSmall) || arity.minimum != arity.maximum || arity.minimum < 0 || arity.minimum > UINT8_MAX) break;
      return Predicate{Condition::FunOf, source(1), {}, arity.minimum};
    }
    default: break;
  }
  return std::nullopt;
}

std::optional<bool> Builder::decide(const Predicate& predicate) {
  std::optional<bool> truth;
  const Type& type = predicate.left.type;
  switch (predicate.condition) {
    case Condition::OfKinds:
      truth = type.decide(static_cast<Kinds>(predicate.immediate));
      if (truth == true && asks_for_binary(predicate) && type.may_be(kContext)) truth.reset();
      break;
    case Condition::TupleOf: truth = decide_shape(predicate, kTuple); break;
    case Condition::FunOf: truth = decide_shape(predicate, kFun); break;
    case Condition::SameWord:
    case Condition::Same:
    case Condition::Equal: truth = decide_equality(predicate); break;
    case Condition::Less:
    case Condition::Below: truth = decide_order(predicate); break;
    default: break;
  }
  if (truth) truth = *truth != predicate.negated;
  return truth;
}

void Builder::assume(const Predicate& predicate, bool truth, State& state) {
  const auto& [condition, left, right, immediate, negated] = predicate;
  const bool holds = truth != negated;
  const auto kinds = static_cast<Kinds>(immediate);
  switch (condition) {
    case Condition::OfKinds:
      refine(state, left.node, Type::of(holds ? kinds : kAnything & ~(asks_for_binary(predicate) ? kBinary : kinds)));
      break;
    case Condition::TupleOf:
    case Condition::FunOf:
      if (!holds) break;
      refine(state, left.node,
             Type::shaped(condition == Condition::FunOf ? kFun : kTuple, static_cast<size_t>(immediate),
                          right.node != nullptr ? right.node->constant() : Term::none()));
      break;
    case Condition::Same:
      if (holds && right.type.is(kImmediate)) refine(state, left.node, right.type);
      if (!holds && (right.type.kinds == kNil || right.type.kinds == kTrue || right.type.kinds == kFalse)) {
        refine(state, left.node, Type::of(kAnything & ~right.type.kinds));
      }
      break;
    case Condition::Less: {
      const Value& lower = holds ? left : right;
      const Value& upper = holds ? right : left;
      const int gap = holds ? 1 : 0;
      if (upper.type.is(kInteger) && upper.type.maximum != Type::kNoMaximum) {
        refine(state, lower.node, Type().limited(Type::kNoMinimum, __int128{upper.type.maximum} - gap));
      }
      if (lower.type.is(kInteger) && lower.type.minimum != Type::kNoMinimum) {
        refine(state, upper.node, Type().limited(__int128{lower.type.minimum} + gap, Type::kNoMaximum));
      }
      break;
    }
    case Condition::Below:
      if (holds) refine(state, left.node, Type().limited(0, right.type.maximum - 1));
      break;
    default: break;
  }
}

// A Test node without its edge, which leaves when the predicate is false.
Node* Builder::lower(const Predicate& predicate) {
  Condition condition = predicate.condition;
  const Type& left = predicate.left.type;
  const Type& right = predicate.right.type;
  const bool both_small = left.is(kSmall) && right.is(kSmall);
  const Kinds one_form = condition == Condition::Same ? kImmediate : kAtom | kNil;
  if ((condition == Condition::Same || condition == Condition::Equal) &&
      (both_small || left.is(one_form) || right.is(one_form) || (left.is(kInteger) && right.is(kSmall)))) {
    condition = Condition::SameWord;
  }
  const bool takes_floats = condition == Condition::FloatLess || condition == Condition::Finite;
  std::vector<Node*> inputs;
  for (const Value* value : {&predicate.left, &predicate.right}) {
    if (value->node != nullptr) inputs.push_back(takes_floats ? value->node : term(*value));
  }
  Node* node = add(Op::Test, inputs, predicate.immediate);
  node->condition = condition;
  node->leaves_if = predicate.negated;
  node->known[0] = left.kinds;
  node->known[1] = right.kinds;
  return node;
}

// Continues where the predicate holds.
void Builder::require(const Predicate& predicate, const Exit& failure) {
  if (block_ == nullptr) return;
  if (const std::optional<bool> truth = decide(predicate)) {
    if (!*truth) go_to(failure);
    return;
  }
  Node* test = nullptr;
  if (asks_for_binary(predicate)) {
    assert(!predicate.negated);
    require(is(predicate.left, kBitstring), failure);
    Node* bits = add(Op::BitSize, {term(predicate.left)});
    test = lower(!Predicate{Condition::AnyBits, value_of(bits), {}, static_cast<int64_t>(Term::small(7).bits())});
  } else {
    test = lower(predicate.condition == Condition::Less ? float_comparison(predicate).value_or(predicate) : predicate);
  }
  State failed = state_;
  assume(predicate, false, failed);
  test->edge = leave(failure, std::move(failed));
  assume(predicate, true, state_);
}

void Builder::require_value(Node* result, const Exit& failure) {
  require(!Predicate{Condition::IsMark, value_of(result)}, failure);
}

// Follows whichever outcome is laid out first.
void Builder::test(const Predicate& predicate) {
  const Position failure = label();
  const Outline& outline = here_.scope->outline;
  const uint32_t rank = outline.rank[here_.step];
  const bool follows_failure = outline.is_rare[here_.step + 1] != outline.is_rare[failure.step]
                                   ? outline.is_rare[here_.step + 1]
                                   : outline.rank[failure.step] == rank + 1;
  if (follows_failure && !asks_for_binary(predicate)) {
    require(!predicate, here_.following());
    next_ = failure;
  } else {
    require(predicate, failure);
  }
}

std::optional<Position> Builder::settle_select(Position position, State& state) {
  const Step& step = position.scope->routine.steps[position.step];
  const Value value = read(*position.scope, state, step.operands[1]);
  const bool by_arity = step.opcode == Opcode::SelectArity;
  if (by_arity ? value.type.arity < 0 : !is_term_constant(value)) return std::nullopt;
  for (size_t index = 2; index < step.operand_count; index += 2) {
    const StepOperand& key = step.operands[index];
    if (by_arity ? key.number == static_cast<uint64_t>(value.type.arity)
                 : same(position.scope->routine.constants[key.place.index], value.node->constant())) {
      return label_of(position, step.operands[index + 1].label);
    }
  }
  return label_of(position, step.operands[0].label);
}

void Builder::select() {
  constexpr size_t kMostChained = 3;
  struct Arm {
    Predicate predicate;
    const Step* label;
    uint32_t visits;  // read once, since other threads go on counting during the sort
  };
  const bool by_arity = step().opcode == Opcode::SelectArity;
  Value value = read(1);
  value.node = term(value);
  if (by_arity) require(is(value, kTuple), label());
  std::vector<Arm> arms;
  for (size_t index = 2; index < step().operand_count; index += 2) {
    const Predicate predicate = by_arity ? Predicate{Condition::TupleOf, current(value), {}, count(index)}
                                         : Predicate{Condition::Same, value, read(index)};
    const Step* target = operand(index + 1).label;
    if (decide(predicate) != false) arms.push_back({predicate, target, visits_of(*target)});
  }
  std::stable_sort(arms.begin(), arms.end(),
                   [](const Arm& left, const Arm& right) { return left.visits > right.visits; });

  // Arms that are few or frequent, or whose key is not one word, are tested in turn.
  uint32_t visits_left = visits_of(step());
  const bool few = arms.size() <= kMostChained;
  size_t chained = 0;
  std::vector<Case> cases;
  std::map<const Step*, std::vector<const Arm*>> arms_by_label;
  for (const Arm& arm : arms) arms_by_label[arm.label].push_back(&arm);
  for (const Arm& arm : arms) {
    std::vector<const Arm*>& sharing = arms_by_label[arm.label];
    const uint32_t visits = std::min(arm.visits, visits_left);
    const bool frequent = chained < kMostChained && sharing.size() == 1 && 3 * visits > visits_left;
    if (!few && !frequent && (by_arity || arm.predicate.right.node->constant().is_immediate())) continue;
    require(!Predicate{arm.predicate.condition, current(value), arm.predicate.right, arm.predicate.immediate},
            label_of(here_, arm.label));
    visits_left -= visits;
    ++chained;
    std::erase(sharing, &arm);
  }
  if (block_ == nullptr) return;
  for (const auto& [target, sharing] : arms_by_label) {
    if (sharing.empty()) continue;
    State state = state_;
    if (sharing.size() == 1) assume(sharing[0]->predicate, true, state);
    Edge* edge = leave(label_of(here_, target), std::move(state));
    for (const Arm* arm : sharing) {
      const Term key = by_arity ? Term::header(Kind::tuple, static_cast<size_t>(arm->predicate.immediate))
                                : arm->predicate.right.node->constant();
      cases.push_back({key.bits(), edge});
    }
  }
  next_ = label();
  if (cases.empty()) return;
  Node* node = add(Op::Switch, {value.node}, by_arity ? 1 : 0);
  node->cases = graph_.copy<Case>(cases);
  node->edge = leave(label(), state_);
  block_ = nullptr;
}

}  // namespace clause::jit
