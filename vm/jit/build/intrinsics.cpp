// vm/jit/build/intrinsics.cpp: builtins that are done inline. Whatever an intrinsic does not handle goes to the
// builtin itself, so errors are the builtin's own.
#include <unordered_map>

#include "vm/jit/build/builder.h"

namespace clause::jit {
namespace {

enum Relation : uint8_t { kLess, kGreater, kNotLess, kNotGreater, kEqual, kNotEqual, kSame, kNotSame };
enum Logic : uint8_t { kNot, kAnd, kOr };
enum Measure : uint8_t { kTupleSize, kMapSize, kBitSize, kByteSize };

bool is_named(const Export& builtin, Term name) { return builtin.name.same_word(name); }

// Of a guard function or one of `math`.
Type result_type(const Export& builtin) {
  if (is_named(builtin, "length"_atom) || is_named(builtin, "size"_atom)) return Type::integer(0, kMostBits);
  if (builtin.module_name.same_word("math"_atom) || is_named(builtin, "float"_atom)) return Type::of(kFloat);
  if (is_named(builtin, "trunc"_atom) || is_named(builtin, "round"_atom)) return Type::of(kInteger);
  return Type::of(kAnything);
}

}  // namespace

struct Builder::Intrinsic {
  const char* module;
  const char* name;
  uint32_t arity;
  void (Builder::*build)(Values arguments, const Exit& failure, int variant);
  int variant = 0;
  bool is_complete = true;  // it leaves only where the builtin would fail
};

const Builder::Intrinsic* Builder::find_intrinsic(const Export& builtin) {
  static constexpr Intrinsic kIntrinsics[] = {
      {"erlang", "is_atom", 1, &Builder::type_test, kAtom},
      {"erlang", "is_binary", 1, &Builder::type_test, kBinary | kContext},
      {"erlang", "is_bitstring", 1, &Builder::type_test, kBitstring},
      {"erlang", "is_boolean", 1, &Builder::type_test, kBoolean},
      {"erlang", "is_float", 1, &Builder::type_test, kFloat},
      {"erlang", "is_function", 1, &Builder::type_test, kFun},
      {"erlang", "is_integer", 1, &Builder::type_test, kInteger},
      {"erlang", "is_list", 1, &Builder::type_test, kNil | kCons},
      {"erlang", "is_map", 1, &Builder::type_test, kMap},
      {"erlang", "is_number", 1, &Builder::type_test, kNumber},
      {"erlang", "is_pid", 1, &Builder::type_test, kPid},
      {"erlang", "is_tuple", 1, &Builder::type_test, kTuple},
      {"erlang", "<", 2, &Builder::comparison, kLess},
      {"erlang", ">", 2, &Builder::comparison, kGreater},
      {"erlang", ">=", 2, &Builder::comparison, kNotLess},
      {"erlang", "=<", 2, &Builder::comparison, kNotGreater},
      {"erlang", "==", 2, &Builder::comparison, kEqual},
      {"erlang", "/=", 2, &Builder::comparison, kNotEqual},
      {"erlang", "=:=", 2, &Builder::comparison, kSame},
      {"erlang", "=/=", 2, &Builder::comparison, kNotSame},
      {"erlang", "not", 1, &Builder::logic, kNot},
      {"erlang", "and", 2, &Builder::logic, kAnd},
      {"erlang", "or", 2, &Builder::logic, kOr},
      {"erlang", "min", 2, &Builder::extreme, 0},
      {"erlang", "max", 2, &Builder::extreme, 1},
      {"erlang", "hd", 1, &Builder::list_part, 0},
      {"erlang", "tl", 1, &Builder::list_part, 1},
      {"erlang", "tuple_size", 1, &Builder::size, kTupleSize},
      {"erlang", "map_size", 1, &Builder::size, kMapSize},
      {"erlang", "bit_size", 1, &Builder::size, kBitSize},
      {"erlang", "byte_size", 1, &Builder::size, kByteSize},
      {"erlang", "element", 2, &Builder::element},
      {"erlang", "setelement", 3, &Builder::set_element},
      {"erlang", "self", 0, &Builder::self},
      {"erlang", "abs", 1, &Builder::absolute, 0, false},
      {"erlang", "float", 1, &Builder::float_function, static_cast<int>(Op::Unbox), false},
      {"math", "sqrt", 1, &Builder::float_function, static_cast<int>(Op::FloatRoot), false},
      {"erlang", "map_get", 2, &Builder::map_lookup, kValueOrFailure},
      {"erlang", "is_map_key", 2, &Builder::map_lookup, kPresence},
      {"maps", "get", 2, &Builder::map_lookup, kValueOrFailure},
      {"maps", "get", 3, &Builder::map_lookup, kValueOrDefault},
      {"maps", "find", 2, &Builder::map_lookup, kOkOrError},
      {"maps", "is_key", 2, &Builder::map_lookup, kPresence},
      {"maps", "put", 3, &Builder::map_put},
  };
  static const auto* const by_export = [] {
    auto* table = new std::unordered_map<const Export*, const Intrinsic*>;
    for (const Intrinsic& row : kIntrinsics) {
      (*table)[find_export(intern(row.module), intern(row.name), row.arity)] = &row;
    }
    return table;
  }();
  const auto found = by_export->find(&builtin);
  return found == by_export->end() ? nullptr : found->second;
}

// Gives false, having added nothing, if the builtin must be called in the ordinary way.
bool Builder::try_intrinsic(const Export& builtin, Values arguments) {
  const bool is_guard = step().opcode == bytecode::Opcode::Guard;
  if (is_guard && try_arithmetic(builtin, arguments)) return true;
  const Intrinsic* intrinsic = find_intrinsic(builtin);
  if (intrinsic == nullptr) {
    if (!builtin.module_name.same_word("math"_atom)) return false;
    call_generically(builtin, arguments);
    return true;
  }
  Arrivals declined;
  const bool fails_to_label = intrinsic->is_complete && is_guard && has_label();
  (this->*intrinsic->build)(arguments, fails_to_label ? Exit(label()) : Exit(declined), intrinsic->variant);
  detour(declined, Heat::cold, [&] {
    if (!intrinsic->is_complete) return call_generically(builtin, arguments);
    raise_by(builtin_helper(builtin, terms(arguments)));
  });
  return true;
}

// For a builtin that neither yields nor collects.
void Builder::call_generically(const Export& builtin, Values arguments) {
  const Type type = result_type(builtin);
  Node* call = builtin_helper(builtin, terms(arguments), type);
  const Value result = value_of(step().opcode == bytecode::Opcode::Guard ? may_fail(call) : may_raise(call));
  deliver(type.is(kFloat) ? value_of(unbox(result, /*accepts_small=*/false, here_))
                          : result);  // to merge with a float made inline
}

void Builder::deliver_truth(const Predicate& predicate) {
  Arrivals otherwise;
  require(predicate, otherwise);
  deliver(constant(Term::boolean(true)));
  detour(otherwise, Heat::hot, [&] { deliver(constant(Term::boolean(false))); });
}

void Builder::type_test(Values arguments, const Exit& /*failure*/, int kinds) {
  deliver_truth(is(arguments[0], static_cast<Kinds>(kinds)));
}

void Builder::comparison(Values arguments, const Exit& /*failure*/, int relation) {
  const bool swaps = relation == kGreater || relation == kNotGreater;
  Predicate predicate{Condition::Less, arguments[swaps ? 1 : 0], arguments[swaps ? 0 : 1]};
  if (relation >= kEqual) predicate.condition = relation >= kSame ? Condition::Same : Condition::Equal;
  predicate.negated = relation == kNotLess || relation == kNotGreater || relation == kNotEqual || relation == kNotSame;
  deliver_truth(predicate);
}

void Builder::logic(Values arguments, const Exit& failure, int operation) {
  for (const Value& argument : arguments) require(is(argument, kBoolean), failure);
  const Predicate first_is_true{Condition::Same, current(arguments[0]), constant(Term::boolean(true))};
  if (operation == kNot) return deliver_truth(!first_is_true);
  Arrivals settled;
  require(operation == kAnd ? first_is_true : !first_is_true, settled);
  deliver(current(arguments[1]));
  detour(settled, Heat::hot, [&] { deliver(constant(Term::boolean(operation == kOr))); });
}

// Of two that compare equal, the first.
void Builder::extreme(Values arguments, const Exit& /*failure*/, int is_maximum) {
  Arrivals second;
  require(!Predicate{Condition::Less, arguments[is_maximum != 0 ? 0 : 1], arguments[is_maximum != 0 ? 1 : 0]}, second);
  deliver(current(arguments[0]));
  detour(second, Heat::hot, [&] { deliver(current(arguments[1])); });
}

void Builder::list_part(Values arguments, const Exit& failure, int index) {
  require(is(arguments[0], kCons), failure);
  deliver(load({arguments[0].node, Type::of(kCons)}, static_cast<size_t>(index)));
}

void Builder::size(Values arguments, const Exit& failure, int measure) {
  const Value& value = arguments[0];
  if (measure == kTupleSize) {
    require(is(value, kTuple), failure);
    return deliver(value_of(arity_of(value)));
  }
  require(is(value, measure == kMapSize ? kMap : kBitstring), failure);
  Node* size = add(measure == kMapSize ? Op::MapSize : Op::BitSize, {term(value)}, 0, Type::integer(0, kMostBits));
  if (measure == kByteSize) size = on_smalls(Op::ShiftRight, on_smalls(Op::Add, size, small(7)), small(3));
  deliver(value_of(size));
}

Node* Builder::arity_of(const Value& tuple) {
  if (tuple.type.arity >= 0) return small(tuple.type.arity);
  return add(Op::ObjectSize, {term(tuple)}, 0, Type::integer(0, kMaxTupleArity));
}

void Builder::require_index(const Value& index, const Value& tuple, const Exit& failure) {
  require(is(tuple, kTuple), failure);
  require(is(index, kSmall), failure);
  Node* size = arity_of(tuple);
  const Value known = {term(index), current(index).type.both(Type::of(kSmall))};
  if (known.type.minimum >= 1) return require(!Predicate{Condition::Less, value_of(size), known}, failure);
  // Zero and below wrap around.
  Node* from_zero = add(Op::Subtract, {known.node, small(1)}, 0, Type::of(kSmall));
  from_zero->known[0] = from_zero->known[1] = kSmall;
  require(compare(Condition::Below, from_zero, size), failure);
}

void Builder::element(Values arguments, const Exit& failure, int /*unused*/) {
  const Value& index = arguments[0];
  require_index(index, arguments[1], failure);
  if (block_ == nullptr) return;
  const Value tuple = {term(arguments[1]), Type::of(kTuple)};
  const bool is_fixed = index.node->is_constant() && index.type.minimum >= 1;
  deliver(is_fixed ? load(tuple, static_cast<size_t>(index.type.minimum))
                   : value_of(add(Op::LoadAt, {tuple.node, index.node}, offset_of_word(0))));
}

void Builder::set_element(Values arguments, const Exit& failure, int /*unused*/) {
  constexpr int32_t kLongestRebuilt = 32;
  const Value& index = arguments[0];
  const Value& tuple = arguments[1];
  require_index(index, tuple, failure);
  if (block_ == nullptr) return;
  Node* value = term(arguments[2]);  // first, since the copy must be the younger
  if (index.node->is_constant() && tuple.type.arity >= 0 && tuple.type.arity <= kLongestRebuilt) {
    const std::pair<size_t, Node*> change(index.type.minimum - 1, value);
    return deliver(rebuild_tuple(tuple, static_cast<size_t>(tuple.type.arity), {&change, 1}));
  }
  Node* copy = add(Op::Clone, {tuple.node}, 0, {.kinds = kTuple, .arity = tuple.type.arity});
  add(Op::StoreAt, {copy, index.node, value}, offset_of_word(0));
  deliver(value_of(copy));
}

void Builder::self(Values /*arguments*/, const Exit& /*failure*/, int /*unused*/) {
  deliver(value_of(add(Op::Self, {}, 0, Type::of(kPid))));
}

}  // namespace clause::jit
