// vm/jit/translate/floats.cpp: unboxed floats, the float instructions, and guesses about what is compared.
#include "vm/jit/helpers.h"
#include "vm/jit/translate/numbers.h"
#include "vm/jit/translate/tests.h"

namespace clause::jit {
namespace {

constexpr int64_t kLargestExactFloat = int64_t{1} << 53;

bool is_exact_as_float(const Value& value) {
  return value.type.is(kSmall) && value.type.minimum >= -kLargestExactFloat && value.type.maximum <= kLargestExactFloat;
}

// The same test on unboxed floats, if the operands are floats or integers that floats hold exactly.
void try_float_order(Builder& builder, Predicate::Related& order) {
  const int exact = int{is_exact_as_float(order.left)} + int{is_exact_as_float(order.right)};
  if (exact == 2) return;
  // The profile is of the step's operands, which need not be in this order; so the two sides are only counted.
  const Step& step = builder.step();
  const int not_floats = int{step.has_seen(Step::kLeftNotFloat)} + int{step.has_seen(Step::kRightNotFloat)};
  const bool is_profiled =
      step.opcode == Opcode::Guard || step.opcode == Opcode::IsLess || step.opcode == Opcode::IsNotLess;
  const bool guesses = is_profiled && builder.can_guess() && not_floats == exact;
  for (const Value* value : {&order.left, &order.right}) {
    if (!value->type.is(kFloat) && !is_exact_as_float(*value) && !(guesses && value->type.may_be(kFloat))) return;
  }
  for (Value* value : {&order.left, &order.right}) {
    *value = unbox(builder, *value, is_exact_as_float(*value), Builder::wrong_guess());
  }
  order.are_floats = true;
}

Node* source(Builder& builder, FloatRegister from) {
  const Value& value = builder.float_register(from.index);
  return value.node != nullptr ? unbox_float(builder, value) : builder.float_constant(0);
}

void load_float(Builder& builder, const Value& number, FloatRegister to) {
  Arrivals unusual = builder.arrivals();
  builder.float_register(to.index) = unbox(builder, number, /*accepts_small=*/true, builder.unlikely(unusual));
  builder.detour(unusual, Heat::cold, [&] {
    Node* converted = builder.helper(helpers::to_float, "to_float", builder.terms({&number, 1}), Type::of(kFloat));
    builder.float_register(to.index) = unbox_float(builder, builder.may_raise(converted));
  });
}

void store_float(Builder& builder, FloatRegister from, Target number) { number.write(source(builder, from)); }

template <FloatOperator Operation>
void calculate(Builder& builder, FloatRegister left, FloatRegister right, FloatRegister result) {
  Arrivals overflowed = builder.arrivals();
  builder.float_register(result.index) =
      on_floats(builder, Operation, source(builder, left), source(builder, right), builder.unlikely(overflowed));
  builder.detour(overflowed, Heat::cold,
                 [&] { builder.raise_by(builder.helper(helpers::bad_arithmetic, "bad_arithmetic", {})); });
}

void negate(Builder& builder, FloatRegister number, FloatRegister result) {
  builder.float_register(result.index) =
      builder.add_float(op::FloatArithmetic{FloatOperator::negate, source(builder, number)});
}

constexpr Translation kRows[] = {
    translation<Opcode::FloatLoad, load_float>(),
    translation<Opcode::FloatStore, store_float>(),
    translation<Opcode::FloatAdd, calculate<FloatOperator::add>>(),
    translation<Opcode::FloatSubtract, calculate<FloatOperator::subtract>>(),
    translation<Opcode::FloatMultiply, calculate<FloatOperator::multiply>>(),
    translation<Opcode::FloatDivide, calculate<FloatOperator::divide>>(),
    translation<Opcode::FloatNegate, negate>(),
};

}  // namespace

std::span<const Translation> float_translations() { return kRows; }

bool expects_float(const Builder& builder, const Value& value, Step::Seen not_float) {
  if (value.type.is(kFloat)) return true;
  const Step& step = builder.step();
  return value.type.may_be(kFloat) && step.opcode == Opcode::Guard && builder.can_guess() && !step.has_seen(not_float);
}

Node* unbox(Builder& builder, const Value& given, bool accepts_small, const Exit& failure) {
  const Value value = builder.current(given);
  Node* const node = value.node;
  if (node->is_float) return node;
  if (value.unboxed != nullptr) return value.unboxed;
  if (node->is<op::Box>()) return node->as<op::Box>().number;
  if (node->is_constant() && node->constant().is_float()) return builder.float_constant(node->constant().as_float());
  if (node->is_constant() && node->constant().is_small() && accepts_small) {
    return builder.float_constant(static_cast<double>(node->constant().as_small()));
  }
  Node* number = builder.add_float(op::Unbox{builder.typed(value), accepts_small});
  if (!value.type.is(accepts_small ? kFloat | kSmall : kFloat)) number->edge = builder.leave(failure);
  if (accepts_small && !value.type.is(kFloat)) return number;
  builder.state.refine(node, Type::of(kFloat));
  for (Value& held : builder.state.values) {
    if (held.node == node) held.unboxed = number;
  }
  return number;
}

Node* unbox_float(Builder& builder, const Value& value) {
  return unbox(builder, {value.node, Type::of(kFloat)}, /*accepts_small=*/false, Builder::wrong_guess());
}

// With one float the result is a float; an integer beside it is converted.
FloatOperands unbox_operands(Builder& builder, const Value& left, const Value& right, bool divides,
                             const Exit& failure) {
  const bool left_is_float = expects_float(builder, left, Step::kLeftNotFloat);
  const bool right_is_float = expects_float(builder, right, Step::kRightNotFloat);
  if (!left_is_float && !right_is_float && !divides) return {};
  const bool is_certain = divides || left.type.is(kFloat) || right.type.is(kFloat);
  Node* first = unbox(builder, left, is_certain || !left_is_float, failure);
  return {first, unbox(builder, right, is_certain || !right_is_float, failure)};
}

Node* on_floats(Builder& builder, FloatOperator operation, Node* left, Node* right, const Exit& failure) {
  Node* result = builder.add_float(op::FloatArithmetic{operation, left, right});
  builder.require(op::IsFinite{result}, true, failure);
  return result;
}

Predicate with_guesses(Builder& builder, Predicate predicate) {
  auto* comparison = std::get_if<Predicate::Related>(&predicate.question);
  if (comparison == nullptr || decide(predicate)) return predicate;
  const bool is_order = comparison->relation == Relation::less;
  if ((is_order || comparison->relation == Relation::equal) && expects_smalls(builder)) {
    for (Value* operand : {&comparison->left, &comparison->right}) {
      builder.require(is(builder.current(*operand), kSmall), Builder::wrong_guess());
      *operand = builder.current({operand->node, operand->type.both(Type::of(kSmall))});
    }
  } else if (is_order) {
    try_float_order(builder, *comparison);
  }
  if (is_order || comparison->relation == Relation::equal) share_order(builder, *comparison);
  return predicate;
}

}  // namespace clause::jit
