// vm/jit/translate/intrinsics.cpp: builtins that are done in line. Whatever an intrinsic does not handle goes to the
// builtin itself, so errors are the builtin's own.
#include <unordered_map>

#include "vm/context/dictionary.h"
#include "vm/jit/translate/calls.h"
#include "vm/jit/translate/numbers.h"
#include "vm/jit/translate/objects.h"
#include "vm/jit/translate/tests.h"

namespace clause::jit {
namespace {

// Delivers a result, or leaves by `failure`.
using Inline = void (*)(Builder& builder, Values arguments, const Exit& failure);

Type result_type(const Export& builtin) {
  const auto is_named = [&](Term name) { return builtin.name.same_word(name); };
  if (builtin.module_name.same_word("math"_atom)) return Type::of(kFloat);
  if (!builtin.module_name.same_word("erlang"_atom)) return {};
  if (is_named("length"_atom) || is_named("size"_atom)) return Type::integer(0, kMostBits);
  if (is_named("float"_atom) || is_named("/"_atom)) return Type::of(kFloat);
  return is_named("trunc"_atom) || is_named("round"_atom) ? Type::of(kInteger) : Type();
}

void call_as_helper(Builder& builder, const BuiltinCall& call) {
  const Type type = result_type(call.builtin);
  Node* result =
      builder.may_fail(builder.builtin_helper(call.builtin, builder.terms(call.arguments), type), call.label);
  deliver(builder, type.is(kFloat) ? unbox_float(builder, result) : result);  // to merge with a float made in line
}

// Tests and logic.

template <class Require>
void deliver_truth_of(Builder& builder, Require require) {
  Arrivals otherwise = builder.arrivals();
  require(otherwise);
  deliver(builder, builder.boolean(true));
  builder.detour(otherwise, Heat::hot, [&] { deliver(builder, builder.boolean(false)); });
}

void deliver_truth(Builder& builder, const Predicate& predicate) {
  deliver_truth_of(builder, [&](Arrivals& otherwise) { builder.require(with_guesses(builder, predicate), otherwise); });
}

template <Kinds Wanted>
void type_test(Builder& builder, Values arguments, const Exit& /*failure*/) {
  deliver_truth(builder, is(arguments[0], Wanted));
}

void binary_test(Builder& builder, Values arguments, const Exit& /*failure*/) {
  deliver_truth_of(builder, [&](Arrivals& otherwise) { require_binary(builder, arguments[0], otherwise); });
}

// is_integer/3. Between bounds that are small, only a small can lie.
void integer_in_range(Builder& builder, Values arguments, const Exit& failure) {
  for (const Value& bound : arguments.subspan(1)) builder.require(is(bound, kSmall), failure);
  deliver_truth_of(builder, [&](Arrivals& otherwise) {
    const auto as_small = [&](size_t index) {
      return Value(builder.term(arguments[index]), builder.current(arguments[index]).type.both(Type::of(kSmall)));
    };
    builder.require(is(builder.current(arguments[0]), kSmall), otherwise);
    builder.require(!related(Relation::less, as_small(0), as_small(1)), otherwise);
    builder.require(!related(Relation::less, as_small(2), as_small(0)), otherwise);
  });
}

// Whether the relation, with this argument on its left, has that truth.
template <Relation Tested, size_t Left, bool Truth>
void comparison(Builder& builder, Values arguments, const Exit& /*failure*/) {
  const Predicate predicate = related(Tested, arguments[Left], arguments[1 - Left]);
  deliver_truth(builder, Truth ? predicate : !predicate);
}

Predicate is_true(Builder& builder, const Value& value) {
  return related(Relation::same, builder.current(value), builder.boolean(true));
}

void negation(Builder& builder, Values arguments, const Exit& failure) {
  builder.require(is(arguments[0], kBoolean), failure);
  deliver_truth(builder, !is_true(builder, arguments[0]));
}

// `and` if the first operand settles it by being false, and otherwise `or`.
template <bool Settling>
void connective(Builder& builder, Values arguments, const Exit& failure) {
  for (const Value& argument : arguments) builder.require(is(argument, kBoolean), failure);
  Arrivals settled = builder.arrivals();
  builder.require(Settling ? !is_true(builder, arguments[0]) : is_true(builder, arguments[0]), settled);
  deliver(builder, builder.current(arguments[1]));
  builder.detour(settled, Heat::hot, [&] { deliver(builder, builder.boolean(Settling)); });
}

// The second argument only if this one is the lesser. Of two that compare equal, the first is thus given.
template <size_t Lesser>
void extreme(Builder& builder, Values arguments, const Exit& /*failure*/) {
  Arrivals second = builder.arrivals();
  builder.require(with_guesses(builder, !related(Relation::less, arguments[Lesser], arguments[1 - Lesser])), second);
  deliver(builder, builder.current(arguments[0]));
  builder.detour(second, Heat::hot, [&] { deliver(builder, builder.current(arguments[1])); });
}

// Lists, tuples and sizes.

template <size_t Index>
void list_part(Builder& builder, Values arguments, const Exit& failure) {
  builder.require(is(arguments[0], kCons), failure);
  deliver(builder, load(builder, {arguments[0].node, Type::of(kCons)}, Index));
}

template <op::Size::Of Measure, Kinds Wanted>
Node* size_of(Builder& builder, const Value& given, const Exit& failure) {
  builder.require(is(given, Wanted), failure);
  const Value value = builder.current(given);
  if (value.type.arity >= 0) return builder.small(value.type.arity);
  const Type size = Type::integer(0, Wanted == kTuple ? kMaxTupleArity : kMostBits);
  return builder.add(op::Size{builder.term(value), Measure}, value.type.is(kBinary) ? size.with_zero_bits(3) : size);
}

template <op::Size::Of Measure, Kinds Wanted>
void size(Builder& builder, Values arguments, const Exit& failure) {
  deliver(builder, size_of<Measure, Wanted>(builder, arguments[0], failure));
}

void byte_size(Builder& builder, Values arguments, const Exit& failure) {
  Node* bits = size_of<op::Size::Of::bitstring, kBitstring>(builder, arguments[0], failure);
  if (!bits->type.is_whole_bytes()) bits = on_smalls(builder, Operator::add, bits, builder.small(7));
  deliver(builder, on_smalls(builder, Operator::right, bits, builder.small(3)));
}

void require_index(Builder& builder, const Value& given, const Value& tuple, const Exit& failure) {
  Node* size = size_of<op::Size::Of::tuple, kTuple>(builder, tuple, failure);
  builder.require(is(given, kSmall), failure);
  const Value index = {builder.term(given), builder.current(given).type.both(Type::of(kSmall))};
  if (index.type.minimum >= 1) return builder.require(!related(Relation::less, size, index), failure);
  // Zero and below wrap around.
  const op::Arithmetic from_zero{Operator::subtract, {index.node, kSmall}, {builder.small(1), kSmall}};
  builder.require(related(Relation::below, builder.add(from_zero, Type::of(kSmall)), size), failure);
}

void element(Builder& builder, Values arguments, const Exit& failure) {
  const Value& index = arguments[0];
  require_index(builder, index, arguments[1], failure);
  if (!builder.is_alive()) return;
  const Value tuple = builder.current({arguments[1].node, Type::of(kTuple)});
  deliver(builder, index.node->is_constant()
                       ? load(builder, tuple, static_cast<size_t>(index.type.minimum))
                       : Value(builder.add(op::LoadAt{tuple.node, index.node, offset_of_word(0)})));
}

void set_element(Builder& builder, Values arguments, const Exit& failure) {
  constexpr int32_t kLongestRebuilt = 32;
  const Value& index = arguments[0];
  require_index(builder, index, arguments[1], failure);
  if (!builder.is_alive()) return;
  const Value tuple = builder.current(arguments[1]);
  Node* value = builder.term(arguments[2]);  // first, since the copy must be the younger
  if (index.node->is_constant() && tuple.type.arity >= 0 && tuple.type.arity <= kLongestRebuilt) {
    const ElementChange change{static_cast<size_t>(index.type.minimum - 1), value};
    return deliver(builder, rebuild_tuple(builder, tuple, static_cast<size_t>(tuple.type.arity), {&change, 1}));
  }
  Node* copy = builder.add(op::Clone{tuple.node}, {.kinds = kTuple, .arity = tuple.type.arity});
  builder.add(op::StoreAt{copy, index.node, value, offset_of_word(0)});
  deliver(builder, copy);
}

template <Lookup Form>
void map_lookup(Builder& builder, Values arguments, const Exit& failure) {
  look_up(builder, arguments, failure, Form);
}

// The process.

void self(Builder& builder, Values /*arguments*/, const Exit& /*failure*/) {
  deliver(builder, builder.add(op::Self{}, Type::of(kPid)));
}

// get/1, and put/2 of a key that is there already.
void use_dictionary(Builder& builder, Values arguments, const Exit& failure) {
  const Value& key = arguments[0];
  if (!key.is_constant_term() || !key.node->constant().is_immediate()) return builder.go_to(failure);
  Node* const stored = arguments.size() > 1 ? builder.term(arguments[1]) : nullptr;
  Node* entry = builder.add(op::DictionaryEntry{key.node->constant()});
  entry->edge = builder.leave(failure);
  Node* earlier = builder.add(op::Load{entry, offsetof(Dictionary::Entry, value)});
  if (stored != nullptr) builder.add(op::Store{entry, stored, offsetof(Dictionary::Entry, value)});
  deliver(builder, earlier);
}

// Numbers.

void absolute(Builder& builder, Values arguments, const Exit& failure) {
  const Value& value = arguments[0];
  if (expects_float(builder, value, Step::kLeftNotFloat)) {
    Node* number = unbox(builder, value, /*accepts_small=*/false, failure);
    return deliver(builder, builder.add_float(op::FloatArithmetic{FloatOperator::absolute, number}));
  }
  builder.require(is(value, kSmall), failure);
  const Value known = {builder.term(value), value.type.both(Type::of(kSmall))};
  builder.require(!related(Relation::same_word, known, builder.small(Term::kMinSmall)), failure);
  Arrivals negative = builder.arrivals();
  builder.require(!related(Relation::less, known, builder.small(0)), negative);
  deliver(builder, {known.node, known.type.limited(0, Term::kMaxSmall)});
  builder.detour(negative, Heat::hot, [&] {
    const Value below_zero{known.node, Type::integer(-Term::kMaxSmall, -1)};
    deliver(builder, on_smalls(builder, Operator::subtract, builder.small(0), below_zero));
  });
}

void to_float(Builder& builder, Values arguments, const Exit& failure) {
  deliver(builder, unbox(builder, arguments[0], /*accepts_small=*/true, failure));
}

void square_root(Builder& builder, Values arguments, const Exit& failure) {
  Node* number = unbox(builder, arguments[0], /*accepts_small=*/true, failure);
  deliver(builder, on_floats(builder, FloatOperator::root, number, nullptr, failure));
}

// Operators, which have their own ways of failing.

using Translate = void (*)(Builder& builder, const BuiltinCall& call);

template <Operator OnIntegers>
void integer_operator(Builder& builder, const BuiltinCall& call) {
  deliver(builder, on_integers(builder, OnIntegers, call.builtin, call.arguments[0], call.arguments[1], call.label));
}

// Gives false, having added nothing, unless the result is expected to be a float.
bool try_on_floats(Builder& builder, const BuiltinCall& call, FloatOperator operation) {
  Arrivals unusual = builder.arrivals();
  const Exit failure = builder.unlikely(unusual);
  const auto [left, right] =
      unbox_operands(builder, call.arguments[0], call.arguments[1], operation == FloatOperator::divide, failure);
  if (left == nullptr) return false;
  deliver(builder, on_floats(builder, operation, left, right, failure));
  builder.detour(unusual, Heat::cold, [&] {
    Node* result = builder.builtin_helper(call.builtin, builder.terms(call.arguments), Type::of(kFloat));
    deliver(builder, unbox_float(builder, builder.may_fail(result, call.label)));
  });
  return true;
}

template <Operator OnIntegers, FloatOperator OnFloats>
void number_operator(Builder& builder, const BuiltinCall& call) {
  if (!try_on_floats(builder, call, OnFloats)) integer_operator<OnIntegers>(builder, call);
}

void division(Builder& builder, const BuiltinCall& call) { try_on_floats(builder, call, FloatOperator::divide); }

// The builtin takes only the first operand, which is why these two are phrased with a constant second.
void complement(Builder& builder, const BuiltinCall& call) {
  deliver(builder,
          on_integers(builder, Operator::bit_xor, call.builtin, call.arguments[0], builder.small(-1), call.label));
}

void minus(Builder& builder, const BuiltinCall& call) {
  const Value& value = call.arguments[0];
  if (!expects_float(builder, value, Step::kLeftNotFloat)) {
    return deliver(builder,
                   on_integers(builder, Operator::multiply, call.builtin, value, builder.small(-1), call.label));
  }
  Node* number = unbox(builder, value, /*accepts_small=*/false, Builder::wrong_guess());
  deliver(builder, builder.add_float(op::FloatArithmetic{FloatOperator::negate, number}));
}

// For an intrinsic that leaves only where the builtin would fail.
template <Inline Build>
void whole(Builder& builder, const BuiltinCall& call) {
  Arrivals failed = builder.arrivals();
  Build(builder, call.arguments, call.label ? Exit(*call.label) : builder.unlikely(failed));
  builder.detour(failed, Heat::cold,
                 [&] { builder.raise_by(builder.builtin_helper(call.builtin, builder.terms(call.arguments))); });
}

// For one that leaves some arguments to the builtin: seldom, or as a matter of course.
template <Inline Build, Heat Declining = Heat::cold>
void partial(Builder& builder, const BuiltinCall& call) {
  Arrivals declined = builder.arrivals();
  Build(builder, call.arguments, Declining == Heat::cold ? builder.unlikely(declined) : Exit(declined));
  builder.detour(declined, Declining, [&] { call_as_helper(builder, call); });
}

struct Intrinsic {
  const char* module;
  const char* name;
  uint32_t arity;
  Translate build;
};

constexpr Intrinsic kIntrinsics[] = {
    {"erlang", "+", 2, number_operator<Operator::add, FloatOperator::add>},
    {"erlang", "-", 2, number_operator<Operator::subtract, FloatOperator::subtract>},
    {"erlang", "*", 2, number_operator<Operator::multiply, FloatOperator::multiply>},
    {"erlang", "/", 2, division},
    {"erlang", "-", 1, minus},
    {"erlang", "div", 2, integer_operator<Operator::divide>},
    {"erlang", "rem", 2, integer_operator<Operator::remainder>},
    {"erlang", "band", 2, integer_operator<Operator::bit_and>},
    {"erlang", "bor", 2, integer_operator<Operator::bit_or>},
    {"erlang", "bxor", 2, integer_operator<Operator::bit_xor>},
    {"erlang", "bsl", 2, integer_operator<Operator::left>},
    {"erlang", "bsr", 2, integer_operator<Operator::right>},
    {"erlang", "bnot", 1, complement},
    {"erlang", "abs", 1, partial<absolute>},
    {"erlang", "float", 1, partial<to_float>},
    {"math", "sqrt", 1, partial<square_root>},
    {"erlang", "is_atom", 1, whole<type_test<kAtom>>},
    {"erlang", "is_binary", 1, whole<binary_test>},
    {"erlang", "is_bitstring", 1, whole<type_test<kBitstring>>},
    {"erlang", "is_boolean", 1, whole<type_test<kBoolean>>},
    {"erlang", "is_float", 1, whole<type_test<kFloat>>},
    {"erlang", "is_function", 1, whole<type_test<kFun>>},
    {"erlang", "is_integer", 1, whole<type_test<kInteger>>},
    {"erlang", "is_integer", 3, partial<integer_in_range>},
    {"erlang", "is_list", 1, whole<type_test<kNil | kCons>>},
    {"erlang", "is_map", 1, whole<type_test<kMap>>},
    {"erlang", "is_number", 1, whole<type_test<kNumber>>},
    {"erlang", "is_pid", 1, whole<type_test<kPid>>},
    {"erlang", "is_port", 1, whole<type_test<kPort>>},
    {"erlang", "is_reference", 1, whole<type_test<kReference>>},
    {"erlang", "is_tuple", 1, whole<type_test<kTuple>>},
    {"erlang", "<", 2, whole<comparison<Relation::less, 0, true>>},
    {"erlang", ">", 2, whole<comparison<Relation::less, 1, true>>},
    {"erlang", ">=", 2, whole<comparison<Relation::less, 0, false>>},
    {"erlang", "=<", 2, whole<comparison<Relation::less, 1, false>>},
    {"erlang", "==", 2, whole<comparison<Relation::equal, 0, true>>},
    {"erlang", "/=", 2, whole<comparison<Relation::equal, 0, false>>},
    {"erlang", "=:=", 2, whole<comparison<Relation::same, 0, true>>},
    {"erlang", "=/=", 2, whole<comparison<Relation::same, 0, false>>},
    {"erlang", "not", 1, whole<negation>},
    {"erlang", "and", 2, whole<connective<false>>},
    {"erlang", "or", 2, whole<connective<true>>},
    {"erlang", "min", 2, whole<extreme<1>>},
    {"erlang", "max", 2, whole<extreme<0>>},
    {"erlang", "hd", 1, whole<list_part<0>>},
    {"erlang", "tl", 1, whole<list_part<1>>},
    {"erlang", "tuple_size", 1, whole<size<op::Size::Of::tuple, kTuple>>},
    {"erlang", "map_size", 1, whole<size<op::Size::Of::map, kMap>>},
    {"erlang", "bit_size", 1, whole<size<op::Size::Of::bitstring, kBitstring>>},
    {"erlang", "byte_size", 1, whole<byte_size>},
    {"erlang", "element", 2, whole<element>},
    {"erlang", "setelement", 3, whole<set_element>},
    {"erlang", "self", 0, whole<self>},
    {"erlang", "get", 1, partial<use_dictionary, Heat::hot>},
    {"erlang", "put", 2, partial<use_dictionary, Heat::hot>},
    {"erlang", "map_get", 2, whole<map_lookup<Lookup::value_or_failure>>},
    {"erlang", "is_map_key", 2, whole<map_lookup<Lookup::presence>>},
    {"maps", "get", 2, whole<map_lookup<Lookup::value_or_failure>>},
    {"maps", "get", 3, whole<map_lookup<Lookup::value_or_default>>},
    {"maps", "find", 2, whole<map_lookup<Lookup::ok_or_error>>},
    {"maps", "is_key", 2, whole<map_lookup<Lookup::presence>>},
    {"maps", "put", 3, whole<put_key>},
};

Translate intrinsic_for(const Export& builtin) {
  static const auto* const by_export = [] {
    auto* table = new std::unordered_map<const Export*, Translate>;
    for (const Intrinsic& row : kIntrinsics) {
      (*table)[find_export(intern(row.module), intern(row.name), row.arity)] = row.build;
    }
    return table;
  }();
  const auto found = by_export->find(&builtin);
  return found == by_export->end() ? nullptr : found->second;
}

}  // namespace

bool try_in_line(Builder& builder, const BuiltinCall& call) {
  Translate build = call.arguments.size() == call.builtin.arity ? intrinsic_for(call.builtin) : nullptr;
  const bool is_local = builder.step().opcode == Opcode::Guard || call.builtin.builtin->effects == Effects::local ||
                        call.builtin.module_name.same_word("math"_atom);
  if (build == nullptr && is_local) build = call_as_helper;
  if (build != nullptr) build(builder, call);
  return build != nullptr;
}

}  // namespace clause::jit
