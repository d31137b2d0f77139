// vm/jit/build/tests.cpp: what types settle about a test, what its outcome says about types, and branching.

#include "vm/data/compare.h"
#include "vm/jit/build/builder.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;

// Whether there is only one term of these kinds.
bool is_singleton(Kinds kinds) { return kinds == kNil || kinds == kTrue || kinds == kFalse; }

// The kinds that a term equal to one of these may have.
Kinds equal_kinds(Kinds kinds, Condition condition) {
  if ((kinds & kBitstring) != 0) kinds |= kBitstring;
  return condition == Condition::Equal && (kinds & kNumber) != 0 ? kinds | kNumber : kinds;
}

std::optional<bool> decide_equality(const Predicate& predicate) {
  const Type& left = predicate.left.type;
  const Type& right = predicate.right.type;
  if (predicate.left.node == predicate.right.node) return true;
  if (predicate.left.is_constant_term() && predicate.right.is_constant_term()) {
    const Term first = predicate.left.node->constant();
    const Term second = predicate.right.node->constant();
    if (predicate.condition == Condition::SameWord) return first.same_word(second);
    return predicate.condition == Condition::Same ? same(first, second) : equal(first, second);
  }
  if (!left.may_be(equal_kinds(right.kinds, predicate.condition))) return false;
  if (left.is(kInteger) && right.is(kInteger) && (left.maximum < right.minimum || right.maximum < left.minimum)) {
    return false;
  }
  if (left.kinds == right.kinds && is_singleton(left.kinds)) return true;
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

// Whether a test of equality need only compare two words. Under ==, a small may equal a float.
bool words_decide_equality(Condition condition, const Type& left, const Type& right) {
  if (condition != Condition::Same && condition != Condition::Equal) return false;
  const Kinds one_form = condition == Condition::Same ? kImmediate : kAtom | kNil;
  return left.is(one_form) || right.is(one_form) || (left.is(kInteger) && right.is(kSmall));
}

// is_binary/1 is the one type test that kinds cannot settle: a match context passes only if it has whole bytes left.
bool asks_for_binary(const Predicate& predicate) {
  return predicate.condition == Condition::OfKinds && predicate.immediate == (kBinary | kContext);
}

}  // namespace

Predicate Builder::has_kind(const Value& value, Kind kind) {
  return {Condition::HasKind, value, {}, static_cast<int64_t>(kind)};
}

Predicate Builder::is_multiple(Node* number, uint32_t power_of_two) {
  const auto low_bits = static_cast<int64_t>(Term::small(power_of_two - 1).bits());
  return !Predicate{Condition::AnyBits, value_of(number), {}, low_bits};
}

Predicate Builder::compare(Condition condition, Node* left, Node* right) {
  return {condition, value_of(left), value_of(right)};
}

// What must hold for the step to fall through; nothing if it is no test, or one that needs a call.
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
      if (!arity.is_one_small() || arity.minimum < 0 || arity.minimum > UINT8_MAX) break;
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

// Narrows the operands' types, for a path on which the predicate has this truth.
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
      if (!holds && is_singleton(right.type.kinds)) refine(state, left.node, Type::of(kAnything & ~right.type.kinds));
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
  if (words_decide_equality(condition, left, right)) condition = Condition::SameWord;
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
    test = lower(is_multiple(add(Op::BitSize, {term(predicate.left)}), 8));
  } else {
    test = lower(predicate.condition == Condition::Less ? float_comparison(predicate).value_or(predicate) : predicate);
  }
  State failed = state_;
  assume(predicate, false, failed);
  test->edge = leave(failure, std::move(failed));
  assume(predicate, true, state_);
}

// For the result of a helper that gives none(), or an error, when it fails.
void Builder::require_value(Node* result, const Exit& failure) {
  require(!Predicate{Condition::IsMark, value_of(result)}, failure);
}

// Follows whichever outcome is laid out first.
void Builder::test(const Predicate& predicate) {
  const Position failure = label();
  const Outline& outline = here_.scope->outline;
  const bool success_is_rare = outline.is_rare[here_.step + 1];
  const bool failure_is_next = outline.rank[failure.step] == outline.rank[here_.step] + 1;
  const bool follows_failure = success_is_rare != outline.is_rare[failure.step] ? success_is_rare : failure_is_next;
  if (follows_failure && !asks_for_binary(predicate)) {
    require(!predicate, here_.following());
    next_ = failure;
  } else {
    require(predicate, failure);
  }
}

}  // namespace clause::jit
