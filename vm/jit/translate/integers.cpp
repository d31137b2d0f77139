// vm/jit/translate/integers.cpp: operations on smalls, whose ranges say which checks they need.
#include <algorithm>

#include "vm/jit/translate/numbers.h"

namespace clause::jit {
namespace {

// Stands for "no bound": so far past 64 bits that a sum of bounds stays past them too.
constexpr __int128 kBeyond = __int128{1} << 100;

struct Range {
  explicit Range(const Type& type)
      : low(type.minimum == Type::kNoMinimum ? -kBeyond : type.minimum),
        high(type.maximum == Type::kNoMaximum ? kBeyond : type.maximum) {}
  bool is_bounded() const { return low > -kBeyond && high < kBeyond; }
  __int128 magnitude() const { return std::max(-low, high); }
  __int128 low, high;
};

Type product(const Range& left, __int128 right_low, __int128 right_high) {
  const auto [low, high] =
      std::minmax({left.low * right_low, left.low * right_high, left.high * right_low, left.high * right_high});
  return Type::integer(low, high);
}

// The integers that the operation can give for integers of these types.
Type range_of(Operator operation, const Type& left_type, const Type& right_type) {
  const Range left(left_type);
  const Range right(right_type);
  const bool bounded = left.is_bounded() && right.is_bounded();
  switch (operation) {
    case Operator::add: return Type::integer(left.low + right.low, left.high + right.high);
    case Operator::subtract: return Type::integer(left.low - right.high, left.high - right.low);
    case Operator::multiply:
      if (bounded) return product(left, right.low, right.high);
      return Type::integer(left.low >= 0 && right.low >= 0 ? 0 : -kBeyond, kBeyond);
    case Operator::divide:
      if (right.low <= 0) return Type::integer(-left.magnitude(), left.magnitude());
      return Type::integer(left.low == -kBeyond ? left.low : std::min<__int128>(left.low / right.low, 0),
                           left.high == kBeyond ? left.high : std::max<__int128>(left.high / right.low, 0));
    case Operator::remainder: {
      const __int128 most = std::min(right.magnitude() - 1, left.magnitude());
      return Type::integer(left.low >= 0 ? 0 : -most, most);
    }
    case Operator::bit_and:
      if (left.low >= 0 || right.low >= 0) {
        return Type::integer(0, std::min(left.low >= 0 ? left.high : kBeyond, right.low >= 0 ? right.high : kBeyond));
      }
      [[fallthrough]];
    case Operator::bit_or:
    case Operator::bit_xor: {
      __int128 power = 1;
      while (power <= std::max({left.high, right.high, -left.low - 1, -right.low - 1})) power *= 2;
      return Type::integer(left.low >= 0 && right.low >= 0 ? 0 : -power, power - 1);
    }
    case Operator::left:
      if (!bounded || right.low < 0 || right.high > kLongestShift) break;
      return product(left, __int128{1} << right.low, __int128{1} << right.high);
    case Operator::right: {
      if (right.low < 0) break;
      const auto least = static_cast<int>(std::min<__int128>(right.low, kLongestShift));
      return Type::integer(left.low == -kBeyond ? left.low : std::min<__int128>(left.low >> least, 0),
                           left.high == kBeyond ? left.high : std::max<__int128>(left.high >> least, 0));
    }
  }
  return Type::of(kInteger);
}

// Whether the inline code covers every right operand of this type.
bool covers(Operator operation, const Type& right) {
  if (operation == Operator::divide || operation == Operator::remainder) return right.minimum > 0;
  if (operation == Operator::left || operation == Operator::right)
    return right.minimum >= 0 && right.maximum <= kLongestShift;
  return true;
}

uint32_t zero_bits_of(Operator operation, const Type& left, const Type& right) {
  switch (operation) {
    case Operator::add:
    case Operator::subtract:
    case Operator::bit_or:
    case Operator::bit_xor: return std::min<uint32_t>(left.zero_bits, right.zero_bits);
    case Operator::bit_and: return std::max<uint32_t>(left.zero_bits, right.zero_bits);
    case Operator::multiply: return left.zero_bits + right.zero_bits;
    default: return 0;
  }
}

Type result_of(Operator operation, const Type& left, const Type& right) {
  return range_of(operation, left, right).with_zero_bits(zero_bits_of(operation, left, right));
}

bool is_commutative(Operator operation) {
  return operation == Operator::add || operation == Operator::multiply || operation == Operator::bit_and ||
         operation == Operator::bit_or || operation == Operator::bit_xor;
}

bool takes_floats(Operator operation) {
  return operation == Operator::add || operation == Operator::subtract || operation == Operator::multiply;
}

// A constant goes on the right, where an instruction can hold it.
op::Arithmetic arithmetic(Operator operation, Typed left, Typed right) {
  if (is_commutative(operation) && left.node->is_constant()) std::swap(left, right);
  return {operation, left, right};
}

bool is_plain_addition(const Node& node) {
  if (!node.is<op::Arithmetic>()) return false;
  const auto& sum = node.as<op::Arithmetic>();
  return sum.operation == Operator::add && sum.fallback == nullptr && !sum.may_overflow &&
         sum.right.node->is_constant();
}

Node* find_repeated(const Builder& builder, const op::Arithmetic& wanted) {
  for (Node* node : builder.recent_nodes()) {
    if (!node->is<op::Arithmetic>()) continue;
    const auto& earlier = node->as<op::Arithmetic>();
    const Node& right = *earlier.right.node;
    const bool has_same_right =
        &right == wanted.right.node || (right.is_constant() && wanted.right.node->is_constant() &&
                                        right.constant().same_word(wanted.right.node->constant()));
    if (earlier.operation == wanted.operation && earlier.left.node == wanted.left.node && has_same_right &&
        earlier.fallback == nullptr) {
      return node;
    }
  }
  return nullptr;
}

}  // namespace

Node* on_smalls(Builder& builder, Operator operation, const Value& left, const Value& right) {
  const bool ignores_zero =
      operation == Operator::add || operation == Operator::subtract || operation == Operator::left;
  if (ignores_zero && right.node->is_constant() && right.node->constant().same_word(Term::small(0))) return left.node;
  const Type type = result_of(operation, left.type, right.type).both(Type::of(kSmall));
  if (type.kinds == kSmall && type.is_one_small()) return builder.small(type.minimum);
  // (X + 1) + 2 is X + 3, which keeps a run of matches from being a chain of additions.
  if (operation == Operator::add && right.node->is_constant() && is_plain_addition(*left.node)) {
    const auto& earlier = left.node->as<op::Arithmetic>();
    const int64_t total = earlier.right.node->constant().as_small() + right.node->constant().as_small();
    if (Term::fits_small(total)) return on_smalls(builder, operation, earlier.left.node, builder.small(total));
  }
  op::Arithmetic wanted = arithmetic(operation, {left.node, kSmall}, {right.node, kSmall});
  wanted.may_be_negative = left.type.minimum < 0;
  Node* repeated = find_repeated(builder, wanted);
  return repeated != nullptr ? repeated : builder.add(wanted, type);
}

bool expects_smalls(const Builder& builder) {
  using enum bytecode::Opcode;
  const Opcode opcode = builder.step().opcode;
  const bool is_profiled =
      opcode == Guard || opcode == IsLess || opcode == IsNotLess || opcode == IsEqual || opcode == IsNotEqual;
  return is_profiled && builder.can_guess() && !builder.step().has_seen(Step::kNotSmall);
}

// Whatever is not small is a wrong guess if the profile allows one, and otherwise goes to the builtin.
Value on_integers(Builder& builder, Operator operation, const Export& builtin, Value left, Value right,
                  const MaybePosition& label) {
  const Type small = Type::of(kSmall);
  const bool guesses = expects_smalls(builder);
  if (guesses) {
    for (Value* operand : {&left, &right}) {
      builder.require(is(builder.current(*operand), kSmall), Builder::wrong_guess());
      *operand = {operand->node, builder.current(*operand).type.both(small)};
    }
  }
  Type type = result_of(operation, left.type, right.type);
  if (takes_floats(operation) && (left.type.may_be(kFloat) || right.type.may_be(kFloat))) {
    type = type.either(Type::of(kFloat));
  }
  const bool are_small = left.type.is(kSmall) && right.type.is(kSmall);
  const bool cannot_raise = are_small && covers(operation, right.type);
  if (cannot_raise && type.kinds == kSmall && type.is_one_small()) return builder.small(type.minimum);

  // The builtin gets the operands if it has to raise. One with a single argument, as for -X, reads only the left one.
  const bool keeps_order = !guesses && (!cannot_raise || builtin.arity == 1);
  op::Arithmetic wanted = keeps_order ? op::Arithmetic{operation, builder.typed(left), builder.typed(right)}
                                      : arithmetic(operation, builder.typed(left), builder.typed(right));
  wanted.may_be_negative = left.type.minimum < 0;
  wanted.checks_right = !covers(operation, right.type);
  wanted.may_overflow = (takes_floats(operation) || operation == Operator::left) &&
                        !result_of(operation, left.type.both(small), right.type.both(small)).is(kSmall);
  if (cannot_raise && !wanted.may_overflow) return builder.add(wanted, type);
  if (guesses) {
    Node* node = builder.add(wanted, type.both(small));
    node->edge = builder.leave(Builder::wrong_guess());
    return node;
  }
  wanted.fallback = &builtin;
  Node* node = builder.add(wanted, type);
  node->traits |= kAllocates;
  if (!cannot_raise) builder.may_fail(node, label);
  for (const Value* operand : {&left, &right}) {
    builder.state.refine(operand->node, Type::of(takes_floats(operation) ? kNumber : kInteger));
  }
  return node;
}

void require_multiple(Builder& builder, const Value& number, uint32_t factor, const Exit& failure) {
  if ((uint32_t{1} << number.type.zero_bits) % factor == 0) return;
  if (std::has_single_bit(factor)) {
    return builder.require(op::AnyBits{number.node, Term::small(factor - 1).bits()}, false, failure);
  }
  Node* remainder = on_smalls(builder, Operator::remainder, number, builder.small(factor));
  builder.require(related(Relation::same_word, remainder, builder.small(0)), failure);
}

}  // namespace clause::jit
