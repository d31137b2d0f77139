// vm/jit/build/arithmetic.cpp: operations on smalls, whose ranges say which checks they need, and on unboxed floats.
#include <algorithm>
#include <array>
#include <cmath>

#include "vm/jit/build/builder.h"
#include "vm/jit/helpers.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;

// Stands for "no bound": so far past 64 bits that a sum of bounds stays past them too.
constexpr __int128 kBeyond = __int128{1} << 100;
constexpr int64_t kLargestExactFloat = int64_t{1} << 53;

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
Type result_of(Op op, const Type& left_type, const Type& right_type) {
  const Range left(left_type);
  const Range right(right_type);
  const bool bounded = left.is_bounded() && right.is_bounded();
  switch (op) {
    case Op::Add: return Type::integer(left.low + right.low, left.high + right.high);
    case Op::Subtract: return Type::integer(left.low - right.high, left.high - right.low);
    case Op::Multiply:
      if (bounded) return product(left, right.low, right.high);
      return Type::integer(left.low >= 0 && right.low >= 0 ? 0 : -kBeyond, kBeyond);
    case Op::Divide:
      if (right.low <= 0) return Type::integer(-left.magnitude(), left.magnitude());
      return Type::integer(left.low == -kBeyond ? left.low : std::min<__int128>(left.low / right.low, 0),
                           left.high == kBeyond ? left.high : std::max<__int128>(left.high / right.low, 0));
    case Op::Remainder: {
      const __int128 most = std::min(right.magnitude() - 1, left.magnitude());
      return Type::integer(left.low >= 0 ? 0 : -most, most);
    }
    case Op::And:
      if (left.low >= 0 || right.low >= 0) {
        return Type::integer(0, std::min(left.low >= 0 ? left.high : kBeyond, right.low >= 0 ? right.high : kBeyond));
      }
      [[fallthrough]];
    case Op::Or:
    case Op::Xor: {
      __int128 power = 1;
      while (power <= std::max({left.high, right.high, -left.low - 1, -right.low - 1})) power *= 2;
      return Type::integer(left.low >= 0 && right.low >= 0 ? 0 : -power, power - 1);
    }
    case Op::ShiftLeft:
      if (!bounded || right.low < 0 || right.high > kLongestShift) break;
      return product(left, __int128{1} << right.low, __int128{1} << right.high);
    case Op::ShiftRight: {
      if (right.low < 0) break;
      const auto least = static_cast<int>(std::min<__int128>(right.low, kLongestShift));
      return Type::integer(left.low == -kBeyond ? left.low : std::min<__int128>(left.low >> least, 0),
                           left.high == kBeyond ? left.high : std::max<__int128>(left.high >> least, 0));
    }
    default: break;
  }
  return Type::of(kInteger);
}

// Whether the inline code covers every right operand of this type.
bool covers(Op op, const Type& right) {
  if (op == Op::Divide || op == Op::Remainder) return right.minimum > 0;
  if (op == Op::ShiftLeft || op == Op::ShiftRight) return right.minimum >= 0 && right.maximum <= kLongestShift;
  return true;
}

bool is_commutative(Op op) {
  return op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or || op == Op::Xor;
}

std::optional<Op> float_form(Op op) {
  switch (op) {
    case Op::Add: return Op::FloatAdd;
    case Op::Subtract: return Op::FloatSubtract;
    case Op::Multiply: return Op::FloatMultiply;
    case Op::FloatDivide: return Op::FloatDivide;
    default: return std::nullopt;
  }
}

std::optional<Op> operation_named(Term name) {
  const std::pair<Term, Op> table[] = {
      {"+"_atom, Op::Add},      {"-"_atom, Op::Subtract},    {"*"_atom, Op::Multiply},     {"/"_atom, Op::FloatDivide},
      {"div"_atom, Op::Divide}, {"rem"_atom, Op::Remainder}, {"band"_atom, Op::And},       {"bor"_atom, Op::Or},
      {"bxor"_atom, Op::Xor},   {"bsl"_atom, Op::ShiftLeft}, {"bsr"_atom, Op::ShiftRight},
  };
  for (const auto& [candidate, op] : table) {
    if (candidate.same_word(name)) return op;
  }
  return std::nullopt;
}

}  // namespace

bool Builder::try_arithmetic(const Export& builtin, Values arguments) {
  if (!builtin.module_name.same_word("erlang"_atom)) return false;
  if (arguments.size() == 1) {
    // The builtin takes only the first operand, which is why these are phrased with a constant second.
    const Value& value = arguments[0];
    if (builtin.name.same_word("bnot"_atom)) {
      integer_operation(Op::Xor, builtin, value, value_of(small(-1)));
    } else if (!builtin.name.same_word("-"_atom)) {
      return false;
    } else if (expects_float(value, Step::kLeftNotFloat)) {
      deliver(value_of(add_float(Op::FloatNegate, {unbox(value, /*accepts_small=*/false, generic_copy())})));
    } else {
      integer_operation(Op::Multiply, builtin, value, value_of(small(-1)));
    }
    return true;
  }
  const std::optional<Op> op = arguments.size() == 2 ? operation_named(builtin.name) : std::nullopt;
  if (!op) return false;
  if (try_float_operation(*op, builtin, arguments[0], arguments[1])) return true;
  if (*op == Op::FloatDivide) return false;
  integer_operation(*op, builtin, arguments[0], arguments[1]);
  return true;
}

// For operands that are small, and a result that is certain to be.
Node* Builder::on_smalls(Op op, Node* left, Node* right) {
  const bool ignores_zero = op == Op::Add || op == Op::Subtract || op == Op::ShiftLeft;
  if (ignores_zero && right->is_constant() && right->immediate == 0) return left;
  // (X + 1) + 2 is X + 3, which keeps a run of matches from being a chain of additions.
  const bool left_adds_constant = left->op == Op::Add && left->helper == nullptr && left->inputs[1]->is_constant();
  if (op == Op::Add && right->is_constant() && left_adds_constant) {
    return on_smalls(op, left->inputs[0], small(left->inputs[1]->constant().as_small() + right->constant().as_small()));
  }
  Node* node = add(op, {left, right}, 0, result_of(op, left->type, right->type).both(Type::of(kSmall)));
  node->known[0] = node->known[1] = kSmall;
  return node;
}

// For operands of any type. The builtin is kept as a slow path unless their types show that it cannot be needed.
void Builder::integer_operation(Op op, const Export& builtin, const Value& left, const Value& right) {
  const Type small_type = Type::of(kSmall);
  const bool takes_floats = op == Op::Add || op == Op::Subtract || op == Op::Multiply;
  Type type = result_of(op, left.type, right.type);
  if (takes_floats && (left.type.may_be(kFloat) || right.type.may_be(kFloat))) type = type.either(Type::of(kFloat));
  const bool is_total = left.type.is(kSmall) && right.type.is(kSmall) && covers(op, right.type);  // it cannot fail
  if (is_total && type.is_one_small()) return deliver(value_of(small(type.minimum)));
  Node* node = add(op, {term(left), term(right)}, 0, type);
  node->known[0] = left.type.kinds;
  node->known[1] = right.type.kinds;
  node->may_be_negative = left.type.minimum < 0;
  node->may_overflow = (takes_floats || op == Op::ShiftLeft) &&
                       !result_of(op, left.type.both(small_type), right.type.both(small_type)).is(kSmall);
  if (is_total && !node->may_overflow && is_commutative(op) && node->inputs[0]->is_constant()) {
    std::swap(node->inputs[0], node->inputs[1]);
  }
  if (!is_total || node->may_overflow) {
    node->helper = builtin.builtin->function;
    node->builtin = &builtin;
  }
  if (!is_total) may_fail(node);
  for (const Value* value : {&left, &right}) refine(state_, value->node, Type::of(takes_floats ? kNumber : kInteger));
  deliver(value_of(node));
}

// By its type, or else by a guess: the interpreter has seen nothing but floats there.
bool Builder::expects_float(const Value& value, Step::Seen not_float) const {
  if (value.type.is(kFloat)) return true;
  return value.type.may_be(kFloat) && can_guess() && (step().seen.load(std::memory_order_relaxed) & not_float) == 0;
}

// The current step, in the copy of its routine that guesses nothing.
Position Builder::generic_copy() {
  Scope& scope = *here_.scope;
  scope.arrivals.resize(2 * scope.routine.steps.size());
  return {&scope, here_.step, true};
}

// Gives the value as an unboxed float, and leaves by `failure` if it is of another type.
Node* Builder::unbox(const Value& given, bool accepts_small, const Exit& failure) {
  const Value value = current(given);
  Node* const node = value.node;
  if (node->is_float) return node;
  if (value.unboxed != nullptr) return value.unboxed;
  if (node->op == Op::Box) return node->inputs[0];
  if (node->is_constant() && value.type.is(kFloat)) return float_constant(node->constant().as_float());
  if (node->is_constant() && value.type.is(kSmall) && accepts_small) {
    return float_constant(static_cast<double>(node->constant().as_small()));
  }
  Node* number = add_float(Op::Unbox, {node});
  number->immediate = accepts_small ? 1 : 0;
  number->known[0] = value.type.kinds;
  if (!value.type.is(accepts_small ? kFloat | kSmall : kFloat)) number->edge = leave(failure, state_);
  if (accepts_small && !value.type.is(kFloat)) return number;
  for (Value& held : state_.values) {
    if (held.node == node) held = {node, Type::of(kFloat), number};
  }
  return number;
}

void Builder::require_finite(Node* number, const Exit& failure) {
  require({Condition::Finite, value_of(number)}, failure);
}

bool Builder::try_float_operation(Op op, const Export& builtin, const Value& left, const Value& right) {
  const std::optional<Op> float_op = float_form(op);
  if (!float_op) return false;
  const bool left_is_float = expects_float(left, Step::kLeftNotFloat);
  const bool right_is_float = expects_float(right, Step::kRightNotFloat);
  if (!left_is_float && !right_is_float && op != Op::FloatDivide) return false;
  // With one float the result is a float; an integer beside it is converted.
  const bool is_guess = op != Op::FloatDivide && !left.type.is(kFloat) && !right.type.is(kFloat);
  Arrivals unusual;
  const Exit other_type = is_guess ? Exit(generic_copy()) : Exit(unusual);
  Node* first = unbox(left, !is_guess || !left_is_float, other_type);
  Node* second = unbox(right, !is_guess || !right_is_float, other_type);
  Node* result = add_float(*float_op, {first, second});
  require_finite(result, unusual);
  deliver(value_of(result));
  detour(unusual, Heat::cold, [&] {
    Node* call = builtin_helper(builtin, std::array{term(left), term(right)}, Type::of(kFloat));
    deliver(value_of(unbox(value_of(may_fail(call)), /*accepts_small=*/false, here_)));
  });
  return true;
}

// The same test on unboxed floats, if the operands are floats or integers that floats hold exactly.
std::optional<Predicate> Builder::float_comparison(const Predicate& less) {
  const auto is_exact = [](const Value& value) {
    return value.type.is(kSmall) && value.type.minimum >= -kLargestExactFloat &&
           value.type.maximum <= kLargestExactFloat;
  };
  // The profile is of the step's operands, which need not be in this order; so the two sides are only counted.
  const unsigned seen = step().seen.load(std::memory_order_relaxed);
  const int not_floats = std::popcount(seen & (Step::kLeftNotFloat | Step::kRightNotFloat));
  const int exact = (is_exact(less.left) ? 1 : 0) + (is_exact(less.right) ? 1 : 0);
  const Opcode opcode = step().opcode;
  const bool is_profiled = opcode == Opcode::Guard || opcode == Opcode::IsLess || opcode == Opcode::IsNotLess;
  const bool guesses = is_profiled && can_guess() && not_floats == exact;
  for (const Value* value : {&less.left, &less.right}) {
    if (!value->type.is(kFloat) && !is_exact(*value) && !(guesses && value->type.may_be(kFloat))) return std::nullopt;
  }
  if (exact == 2) return std::nullopt;
  Node* first = unbox(less.left, is_exact(less.left), generic_copy());
  Node* second = unbox(less.right, is_exact(less.right), generic_copy());
  return Predicate{Condition::FloatLess, value_of(first), value_of(second), 0, less.negated};
}

void Builder::absolute(Values arguments, const Exit& failure, int /*unused*/) {
  const Value& value = arguments[0];
  if (value.type.is(kFloat) || (step().opcode == Opcode::Guard && expects_float(value, Step::kLeftNotFloat))) {
    return deliver(value_of(add_float(Op::FloatAbsolute, {unbox(value, /*accepts_small=*/false, failure)})));
  }
  require(is(value, kSmall), failure);
  const Value known = {term(value), value.type.both(Type::of(kSmall))};
  Arrivals negative;
  require(!Predicate{Condition::Less, known, value_of(small(0))}, negative);
  deliver({known.node, known.type.limited(0, Term::kMaxSmall)});
  detour(negative, Heat::hot, [&] {
    require(!Predicate{Condition::SameWord, known, value_of(small(Term::kMinSmall))}, failure);
    deliver({on_smalls(Op::Subtract, small(0), known.node), Type::integer(1, Term::kMaxSmall)});
  });
}

void Builder::float_function(Values arguments, const Exit& failure, int op) {
  Node* number = unbox(arguments[0], /*accepts_small=*/true, failure);
  if (static_cast<Op>(op) != Op::Unbox) {
    number = add_float(static_cast<Op>(op), {number});
    require_finite(number, failure);
  }
  deliver(value_of(number));
}

void Builder::translate_float() {
  const auto source = [&](size_t index) {
    const Value& value = float_register(index);
    if (value.node == nullptr) return float_constant(0);
    return unbox({value.node, Type::of(kFloat), value.unboxed}, /*accepts_small=*/false, here_);
  };
  const auto calculate = [&](Op op) {
    Node* result = add_float(op, {source(0), source(1)});
    Arrivals overflowed;
    require_finite(result, overflowed);
    float_register(2) = value_of(result);
    detour(overflowed, Heat::cold, [&] { raise_by(helper(helpers::bad_arithmetic, {})); });
  };
  switch (step().opcode) {
    case Opcode::FloatLoad: {
      const Value number = read(0);
      Arrivals unusual;
      float_register(1) = value_of(unbox(number, /*accepts_small=*/true, unusual));
      detour(unusual, Heat::cold, [&] {
        Node* converted = may_raise(helper(helpers::to_float, {term(number)}, Type::of(kFloat)));
        float_register(1) = value_of(unbox(value_of(converted), /*accepts_small=*/false, here_));
      });
      break;
    }
    case Opcode::FloatStore: write(1, value_of(source(0))); break;
    case Opcode::FloatAdd: calculate(Op::FloatAdd); break;
    case Opcode::FloatSubtract: calculate(Op::FloatSubtract); break;
    case Opcode::FloatMultiply: calculate(Op::FloatMultiply); break;
    case Opcode::FloatDivide: calculate(Op::FloatDivide); break;
    default: float_register(1) = value_of(add_float(Op::FloatNegate, {source(0)})); break;
  }
}

}  // namespace clause::jit
