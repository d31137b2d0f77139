// vm/jit/translate/predicates.cpp: what types settle about a test, and what its outcome says about types.
#include "vm/jit/translate/predicates.h"

#include "vm/data/compare.h"

namespace clause::jit {
namespace {

using OfKinds = Predicate::OfKinds;
using OfShape = Predicate::OfShape;
using Related = Predicate::Related;

// Whether there is only one term of these kinds.
bool is_singleton(Kinds kinds) { return kinds == kNil || kinds == kTrue || kinds == kFalse; }

// The kinds that a term equal to one of these may have.
Kinds equal_kinds(Kinds kinds, Relation relation) {
  if ((kinds & kBitstring) != 0) kinds |= kBitstring;
  return relation == Relation::equal && (kinds & kNumber) != 0 ? kinds | kNumber : kinds;
}

std::optional<bool> decide_equality(const Related& question) {
  const Type& left = question.left.type;
  const Type& right = question.right.type;
  if (question.left.node == question.right.node) return true;
  if (question.left.is_constant_term() && question.right.is_constant_term()) {
    const Term first = question.left.node->constant();
    const Term second = question.right.node->constant();
    if (question.relation == Relation::same_word) return first.same_word(second);
    return question.relation == Relation::same ? same(first, second) : equal(first, second);
  }
  if (!left.may_be(equal_kinds(right.kinds, question.relation))) return false;
  if (left.is(kInteger) && right.is(kInteger) && (left.maximum < right.minimum || right.maximum < left.minimum)) {
    return false;
  }
  if (left.kinds == right.kinds && (is_singleton(left.kinds) || (left.is_one_small() && right.is_one_small()))) {
    return true;
  }
  return std::nullopt;
}

std::optional<bool> decide_order(const Related& question) {
  const Type& left = question.left.type;
  const Type& right = question.right.type;
  if (!left.is(kSmall) || !right.is(kSmall)) return std::nullopt;
  if (question.relation == Relation::below && (left.minimum < 0 || right.minimum < 0)) return std::nullopt;
  if (left.maximum < right.minimum) return true;
  if (left.minimum >= right.maximum) return false;
  return std::nullopt;
}

bool is_order(Relation relation) { return relation == Relation::less || relation == Relation::below; }

std::optional<bool> truth_of(const Related& question) {
  return is_order(question.relation) ? decide_order(question) : decide_equality(question);
}

std::optional<bool> truth_of(const OfKinds& question) { return question.value.type.decide(question.kinds); }

std::optional<bool> truth_of(const OfShape& question) {
  const Type& type = question.value.type;
  const Type& shape = question.shape;
  if (!type.may_be(shape.kinds) || (type.arity >= 0 && type.arity != shape.arity)) return false;
  if (!shape.tag.is_none() && !type.tag.is_none() && !type.tag.same_word(shape.tag)) return false;
  if (type.arity >= 0 && (shape.tag.is_none() || !type.tag.is_none())) return true;
  return std::nullopt;
}

void learn(const OfKinds& question, bool holds, State& state) {
  state.refine(question.value.node, Type::of(holds ? question.kinds : kAnything & ~question.kinds));
}

void learn(const OfShape& question, bool holds, State& state) {
  if (holds) state.refine(question.value.node, question.shape);
}

void learn_order(const Value& lower, const Value& upper, int gap, State& state) {
  if (upper.type.is(kInteger) && upper.type.maximum != Type::kNoMaximum) {
    state.refine(lower.node, Type().limited(Type::kNoMinimum, __int128{upper.type.maximum} - gap));
  }
  if (lower.type.is(kInteger) && lower.type.minimum != Type::kNoMinimum) {
    state.refine(upper.node, Type().limited(__int128{lower.type.minimum} + gap, Type::kNoMaximum));
  }
}

void learn(const Related& question, bool holds, State& state) {
  const auto& [relation, left, right, are_floats] = question;
  if (relation == Relation::same && holds && right.type.is(kImmediate)) state.refine(left.node, right.type);
  if (relation == Relation::same && !holds && is_singleton(right.type.kinds)) {
    state.refine(left.node, Type::of(kAnything & ~right.type.kinds));
  }
  if (relation == Relation::less) learn_order(holds ? left : right, holds ? right : left, holds ? 1 : 0, state);
  if (relation == Relation::below && holds) state.refine(left.node, Type().limited(0, right.type.maximum - 1));
}

// Whether a test of equality need only compare two words. Under ==, a small may equal a float.
bool words_decide_equality(const Related& question) {
  if (is_order(question.relation)) return false;
  const Type& left = question.left.type;
  const Type& right = question.right.type;
  const Kinds one_form = question.relation == Relation::same ? kImmediate : kAtom | kNil;
  return left.is(one_form) || right.is(one_form) || (left.is(kInteger) && right.is(kSmall));
}

Node* add_node(Path& path, const OfKinds& question) {
  return path.add(op::HasKinds{path.typed(question.value), question.kinds});
}

Node* add_node(Path& path, const OfShape& question) {
  const Typed value = path.typed(question.value);
  const Type& shape = question.shape;
  const auto arity = static_cast<size_t>(shape.arity);
  if (shape.is(kFun)) {
    return path.add(op::HasHeader{value, Term::header(Kind::fun, 0, static_cast<uint8_t>(arity)), Width::bits16});
  }
  if (shape.is(kMap)) return path.add(op::HasHeader{value, Term::header(Kind::flat_map, arity + 1), Width::bits64});
  if (question.value.type.arity >= 0) return path.add(op::HasWord{value.node, offset_of_word(1), shape.tag});
  return path.add(op::HasHeader{value, Term::header(Kind::tuple, arity), Width::bits64, shape.tag});
}

Node* add_node(Path& path, const Related& question) {
  if (question.are_floats) return path.add(op::FloatLess{question.left.node, question.right.node});
  op::Compare test{words_decide_equality(question) ? Relation::same_word : question.relation, path.typed(question.left),
                   path.typed(question.right)};
  if (test.left.node->is_constant()) {
    std::swap(test.left, test.right);
    test.is_reversed = true;
  }
  return path.add(test);
}

}  // namespace

std::optional<bool> decide(const Predicate& predicate) {
  const std::optional<bool> truth = std::visit([](const auto& asked) { return truth_of(asked); }, predicate.question);
  return truth ? std::optional(*truth != predicate.is_negated) : std::nullopt;
}

void assume(const Predicate& predicate, bool truth, State& state) {
  std::visit([&](const auto& asked) { learn(asked, truth != predicate.is_negated, state); }, predicate.question);
}

Node* add_test(Path& path, const Predicate& predicate) {
  Node* test = std::visit([&](const auto& asked) { return add_node(path, asked); }, predicate.question);
  test->leaves_if = predicate.is_negated;
  return test;
}

}  // namespace clause::jit
