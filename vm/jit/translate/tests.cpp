// vm/jit/translate/tests.cpp: the instructions that jump unless something holds.
#include "vm/jit/translate/tests.h"

#include "vm/jit/translate/numbers.h"

namespace clause::jit {
namespace {

using bytecode::TypeTest;

struct Branch {
  Predicate predicate;
  Position failure;
};

MaybePosition settle_branch(Builder& builder, const Branch& branch) {
  const std::optional<bool> truth = decide(branch.predicate);
  if (!truth) return std::nullopt;
  return *truth ? builder.here().following() : branch.failure;
}

// Follows whichever outcome is laid out first.
void translate_branch(Builder& builder, const Branch& branch) {
  const Predicate predicate = with_guesses(builder, branch.predicate);
  const Outline& outline = builder.scope().outline;
  const Position success = builder.here().following();
  const uint32_t failure = branch.failure.step;
  const bool failure_is_next =
      outline.is_compiled(failure) && outline.rank(failure) == outline.rank(builder.here().step) + 1;
  const bool differ = outline.is_rare(success.step) != outline.is_rare(failure);
  if (differ ? outline.is_rare(success.step) : failure_is_next) {
    builder.require(!predicate, success);
    builder.continue_at(branch.failure);
  } else {
    builder.require(predicate, branch.failure);
  }
}

template <Opcode Code, auto Describe>
constexpr Translation test() {
  return {Code, [](Builder& builder) { translate_branch(builder, operands::call<Code, Describe>(builder)); },
          [](Builder& builder) { return settle_branch(builder, operands::call<Code, Describe>(builder)); }};
}

template <Relation Wanted, bool Holds>
Branch compare(Builder& /*builder*/, Position failure, const Value& left, const Value& right) {
  const Predicate predicate = related(Wanted, left, right);
  return {Holds ? predicate : !predicate, failure};
}

Branch has_arity(Builder& /*builder*/, Position failure, const Value& tuple, uint64_t arity) {
  return {has_shape(tuple, Type::shaped(kTuple, arity)), failure};
}

Branch is_tagged_tuple(Builder& /*builder*/, Position failure, const Value& tuple, uint64_t arity, Term tag) {
  return {has_shape(tuple, Type::shaped(kTuple, arity, tag)), failure};
}

// The next step, if it is compiled, has that opcode, and takes the tested value as its second operand. Otherwise null.
const Step* next_on_same_value(const Builder& builder, Opcode opcode) {
  const Step* const test = &builder.step();
  const Step* const next = test + 1;
  if (next->opcode != opcode || !builder.scope().outline.is_compiled(builder.here().step + 1)) return nullptr;
  const auto tested = test->operands[1].place;
  const auto used = next->operands[1].place;
  return used.bank == tested.bank && used.index == tested.index ? next : nullptr;
}

// A test of a tuple's arity tells a tuple from anything else too, unless a hint has told it not to.
bool is_left_to_arity_test(const Builder& builder) {
  const Step* next = next_on_same_value(builder, Opcode::HasArity);
  return next != nullptr && next->operands[0].label == builder.step().operands[0].label &&
         next->operands[1].place.hint == 0;
}

// Likewise, guessing a map's size before the step that would do so saves the test that it is a map.
bool try_guessing_map_size(Builder& builder, Position failure, const Value& value) {
  const Step* next = next_on_same_value(builder, Opcode::GetMapValues);
  if (next == nullptr || next->has_seen(Step::kVaries | Step::kWrongGuess) || !builder.can_guess()) return false;
  const size_t size_plus_one = next->map_size.load(std::memory_order_relaxed);
  if (size_plus_one == 0 || builder.scope().outline.is_compiled(failure.step)) return false;
  builder.require(has_shape(value, Type::shaped(kMap, size_plus_one - 1)), Builder::wrong_guess());
  return true;
}

MaybePosition settle_type(Builder& builder, Position failure, const Value& value, uint64_t test) {
  const auto type_test = static_cast<TypeTest>(test);
  if (type_test == TypeTest::binary && value.type.may_be(kContext)) return std::nullopt;
  return settle_branch(builder, {is(value, kinds_of(type_test)), failure});
}

void is_type(Builder& builder, Position failure, const Value& value, uint64_t test) {
  const auto type_test = static_cast<TypeTest>(test);
  if (type_test == TypeTest::binary) return require_binary(builder, value, failure);
  if (type_test == TypeTest::tuple && is_left_to_arity_test(builder)) return;
  if (type_test == TypeTest::map && try_guessing_map_size(builder, failure, value)) return;
  translate_branch(builder, {is(value, kinds_of(type_test)), failure});
}

std::optional<Predicate> fun_of_arity(const Value& fun, const Type& arity) {
  if (arity.kinds != kSmall || !arity.is_one_small() || arity.minimum < 0 || arity.minimum > UINT8_MAX) return {};
  return has_shape(fun, Type::shaped(kFun, static_cast<size_t>(arity.minimum)));
}

MaybePosition settle_function(Builder& builder, Position failure, const Value& fun, const Value& arity) {
  const std::optional<Predicate> predicate = fun_of_arity(fun, arity.type);
  return predicate ? settle_branch(builder, {*predicate, failure}) : std::nullopt;
}

void is_function(Builder& builder, Position failure, const Value& fun, const Value& arity) {
  if (const auto predicate = fun_of_arity(fun, arity.type)) return translate_branch(builder, {*predicate, failure});
  const Export& builtin = export_of("erlang"_atom, "is_function"_atom, 2);
  Node* answer = builder.builtin_helper(builtin, builder.nodes({builder.term(fun), builder.term(arity)}));
  builder.require(related(Relation::same_word, answer, builder.boolean(true)), failure);
}

constexpr Translation kRows[] = {
    translation<Opcode::IsType, is_type, settle_type>(),
    translation<Opcode::IsFunctionOfArity, is_function, settle_function>(),
    test<Opcode::IsLess, compare<Relation::less, true>>(),
    test<Opcode::IsNotLess, compare<Relation::less, false>>(),
    test<Opcode::IsEqual, compare<Relation::equal, true>>(),
    test<Opcode::IsNotEqual, compare<Relation::equal, false>>(),
    test<Opcode::IsSame, compare<Relation::same, true>>(),
    test<Opcode::IsNotSame, compare<Relation::same, false>>(),
    test<Opcode::HasArity, has_arity>(),
    test<Opcode::IsTaggedTuple, is_tagged_tuple>(),
};

}  // namespace

std::span<const Translation> test_translations() { return kRows; }

void share_order(Builder& builder, Predicate::Related& comparison) {
  auto& [relation, left, right, are_floats] = comparison;
  const auto is_cheap = [](const Value& value) { return value.node->is_constant() || value.type.is(kNumber); };
  if (are_floats || is_cheap(left) || is_cheap(right)) return;
  // State::words has the order at an index that lies beyond any word of the left term.
  const auto index_for = [](const Value& other) { return size_t{kMostBits} + other.node->id; };
  const auto earlier_order = [&](const Value& first, const Value& second) -> const KnownWord* {
    const KnownWord* known = builder.state.find_word(first.node, index_for(second));
    return known != nullptr && builder.was_made_since_call(*known->node) ? known : nullptr;
  };
  const Value zero = builder.small(0);
  if (const KnownWord* known = earlier_order(left, right)) {
    comparison = {relation, {known->node, known->type}, zero};
  } else if (const KnownWord* reversed = earlier_order(right, left)) {
    comparison = {relation, zero, {reversed->node, reversed->type}};
  } else if (relation == Relation::less) {
    Node* order = builder.add(op::Order{builder.typed(left), builder.typed(right)}, Type::of(kSmall));
    builder.state.remember({left.node, index_for(right), order, order->type});
    comparison = {relation, order, zero};
  }
}

void require_binary(Builder& builder, const Value& value, const Exit& failure) {
  if (value.type.is(kBinary)) return;
  if (!value.type.may_be(kBinary | kContext)) return builder.go_to(failure);
  builder.require(is(value, kBitstring), failure);
  Node* size = builder.add(op::Size{builder.term(value), op::Size::Of::bitstring}, Type::integer(0, kMostBits));
  require_multiple(builder, size, 8, failure);
  builder.state.refine(value.node, Type::of(kBinary | kContext));
}

}  // namespace clause::jit
