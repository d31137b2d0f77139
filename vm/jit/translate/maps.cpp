// vm/jit/translate/maps.cpp: looking keys up in maps, and changing their values.
//
// A step that has always seen flat maps of one size, with its keys in the same places, guesses that shape. Its values
// are then read and written as a tuple's are, and later steps on the same map need not test it again.
#include "vm/data/maps.h"

#include "vm/data/compare.h"
#include "vm/jit/helpers.h"
#include "vm/jit/translate/calls.h"
#include "vm/jit/translate/objects.h"

namespace clause::jit {
namespace {

using Pairs = Repeated<Value, Value>;

// State::words has a flat map's keys at these indexes, which lie beyond any word of it.
size_t key_index(size_t position) { return kMapValues + FlatMap::kMaxSize + position; }

// A copy has the keys of its original.
const Node* owner_of_keys(const Node* map) {
  while (map->is<op::Rebuild>()) map = map->as<op::Rebuild>().original;
  return map;
}

bool is_plain_key(const Value& key) { return key.is_constant_term() && key.node->constant().is_immediate(); }

bool is_flat(const Value& map) { return map.type.kinds == kMap && map.type.arity >= 0; }

std::optional<Tuple> constant_keys(Builder& builder, const Value& map) {
  const std::optional<Value> keys = is_flat(map) ? known_word(builder, map, kMapKeys) : std::nullopt;
  return keys && keys->is_constant_term() ? std::optional(Tuple(keys->node->constant())) : std::nullopt;
}

std::optional<size_t> known_position(Builder& builder, const Value& map, const Value& key) {
  if (!is_flat(map) || !is_plain_key(key)) return std::nullopt;
  const std::optional<Tuple> keys = constant_keys(builder, map);
  for (size_t position = 0; position < static_cast<size_t>(map.type.arity); ++position) {
    const KnownWord* known = keys ? nullptr : builder.state.find_word(owner_of_keys(map.node), key_index(position));
    const Term there = keys ? (*keys)[position] : known != nullptr ? known->node->constant() : Term::none();
    if (there.same_word(key.node->constant())) return position;
  }
  return std::nullopt;
}

// Where the step's nth key is, if that is known or can be guessed.
std::optional<size_t> position_of(Builder& builder, const Value& given, const Value& key, size_t nth) {
  if (const auto known = known_position(builder, builder.current(given), key)) return known;
  const Step& step = builder.step();
  const int64_t likely = step.key_position(nth);
  const int64_t size = int64_t{step.map_size.load(std::memory_order_relaxed)} - 1;
  if (!is_plain_key(key) || likely < 0 || likely >= size || step.has_seen(Step::kVaries) || !builder.can_guess()) {
    return std::nullopt;
  }
  const auto position = static_cast<size_t>(likely);
  const Type shape = Type::shaped(kMap, static_cast<size_t>(size));
  builder.require(has_shape(builder.current(given), shape), Builder::wrong_guess());
  Node* keys = nullptr;
  for (Node* node : builder.recent_nodes()) {
    if (node->is<op::Load>() && node->as<op::Load>().object == given.node &&
        node->as<op::Load>().offset == offset_of_word(kMapKeys)) {
      keys = node;
    }
  }
  if (keys == nullptr) keys = builder.add(op::Load{builder.term(given), offset_of_word(kMapKeys)});
  builder.require(op::HasWord{keys, offset_of_word(position + 1), key.node->constant()}, true, Builder::wrong_guess());
  builder.state.remember({owner_of_keys(given.node), key_index(position), key.node, key.type});
  return position;
}

Value search(Builder& builder, const Value& map, const Value& key, const Exit& absent, int64_t likely_position = -1) {
  Node* const subject = builder.term(map);
  if (!key.type.is(kImmediate)) {
    Node* value = builder.pure_helper(map_get, "map_get", builder.nodes({subject, builder.term(key)}));
    builder.require(op::IsMark{value}, false, absent);
    return value;
  }
  Node* value = builder.add(op::MapGet{subject, key.node, static_cast<int32_t>(likely_position)});
  value->edge = builder.leave(absent);
  return value;
}

Value value_at(Builder& builder, const Value& map, size_t position) {
  return load(builder, {map.node, Type::of(kMap)}, kMapValues + position);
}

// Without the step's profile.
Value get(Builder& builder, const Value& map, const Value& key, const Exit& absent) {
  const std::optional<size_t> position = known_position(builder, builder.current(map), key);
  return position ? value_at(builder, map, *position) : search(builder, map, key, absent);
}

void get_values(Builder& builder, Position absent, const Value& map, const Repeated<Value, Target>& wanted) {
  Vector<Value> values(&builder.graph.arena);
  for (const auto& [key, target] : wanted) {
    const size_t nth = values.size();
    const std::optional<size_t> position = position_of(builder, map, key, nth);
    values.push_back(position ? value_at(builder, map, *position)
                              : search(builder, map, key, absent, builder.step().key_position(nth)));
  }
  for (size_t index = 0; index < values.size(); ++index) std::get<Target>(wanted[index]).write(values[index]);
}

void has_keys(Builder& builder, Position absent, const Value& map, const Vector<Value>& keys) {
  for (const Value& key : keys) get(builder, map, key, absent);
}

// When constant keys are put into a map whose keys are constant, the keys of the result are a constant too.
Node* try_new_shape(Builder& builder, const Value& map, const Pairs& pairs) {
  const std::optional<Tuple> old_keys = constant_keys(builder, map);
  if (!old_keys || (!map.node->is_constant() && !map.node->is<op::Build>())) return nullptr;
  // A map from each key to where its value is: the index of a pair, or below zero a position in the old map.
  Heap scratch;
  Term sources = empty_map(scratch);
  for (size_t position = 0; position < old_keys->arity(); ++position) {
    sources = map_put(scratch, sources, (*old_keys)[position], Term::small(-1 - static_cast<int64_t>(position)));
  }
  for (size_t index = 0; index < pairs.size(); ++index) {
    const Value& key = std::get<0>(pairs[index]);
    if (!key.is_constant_term()) return nullptr;
    sources = map_put(scratch, sources, key.node->constant(), Term::small(static_cast<int64_t>(index)));
  }
  if (sources.kind() != Kind::flat_map) return nullptr;
  auto& shape = sources.as<FlatMap>();
  const std::span<Node*> words = builder.graph.make_array<Node*>(kMapValues + shape.size());
  words[0] = builder.word(shape.header.bits());
  const Module& module = builder.graph.unit.owner();
  words[kMapKeys] =
      builder.constant(shape.size() == old_keys->arity() ? old_keys->term() : module.add_literal(shape.keys));
  for (size_t position = 0; position < shape.size(); ++position) {
    const int64_t source = shape.values()[position].as_small();
    words[kMapValues + position] = builder.term(source >= 0 ? std::get<1>(pairs[static_cast<size_t>(source)])
                                                            : value_at(builder, map, static_cast<size_t>(-1 - source)));
  }
  return build(builder, words, Type::shaped(kMap, shape.size()));
}

Node* try_same_shape(Builder& builder, const Value& map, const Pairs& pairs) {
  Vector<size_t> positions(&builder.graph.arena);
  for (const auto& [key, value] : pairs) {
    const std::optional<size_t> position = position_of(builder, map, key, positions.size());
    if (!position || !builder.is_alive()) return nullptr;
    positions.push_back(*position);
  }
  const Value flat = builder.current(map);
  if (!is_flat(flat)) return nullptr;
  const auto size = static_cast<size_t>(flat.type.arity);
  const std::span<Node*> words = builder.graph.make_array<Node*>(kMapValues + size);
  words[0] = builder.header(Kind::flat_map, size + 1);
  for (size_t index = 0; index < pairs.size(); ++index) {
    words[kMapValues + positions[index]] = builder.term(std::get<1>(pairs[index]));
  }
  return rebuild(builder, flat, words, flat.type);
}

// Where the profile found every key in some flat map, the result is likely to be a copy with some values changed.
bool is_likely_copy(const Step& step, const Pairs& pairs) {
  for (size_t index = 0; index < pairs.size(); ++index) {
    if (!is_plain_key(std::get<0>(pairs[index])) || (step.key_position(index) < 0 && visits_of(step) > 0)) return false;
  }
  return true;
}

Node* copy_and_change(Builder& builder, const Value& map, const Pairs& pairs, const Exit& failure) {
  Vector<std::pair<Node*, Node*>> changes(&builder.graph.arena);
  Node* const original = builder.term(map);
  for (const auto& [key, value] : pairs) {
    const auto likely = static_cast<int32_t>(builder.step().key_position(changes.size()));
    Node* position = builder.add(op::MapPosition{original, key.node, likely}, Type::of(kSmall));
    position->edge = builder.leave(failure);
    changes.emplace_back(position, builder.term(value));
  }
  Node* copy = builder.add(op::Clone{original}, Type::of(kMap));
  for (const auto& [position, value] : changes)
    builder.add(op::StoreAt{copy, position, value, offset_of_word(kMapValues)});
  return copy;
}

// The arguments of helpers::put_map and helpers::update_map.
std::span<Node*> counted_pairs(Builder& builder, const Value& map, const Pairs& pairs) {
  Vector<Node*> all({builder.small(2 * std::ssize(pairs)), builder.term(map)}, &builder.graph.arena);
  for (const auto& [key, value] : pairs) all.insert(all.end(), {builder.term(key), builder.term(value)});
  return builder.graph.copy<Node*>(all);
}

Node* put_one(Builder& builder, const Value& map, const Value& key, const Value& value) {
  const auto arguments = builder.nodes({builder.term(map), builder.term(key), builder.term(value)});
  return builder.pure_helper(map_put, "map_put", arguments, Type::of(kMap));
}

template <class InGeneral>
void change(Builder& builder, const Value& map, Target result, const Pairs& pairs, InGeneral in_general) {
  if (Node* copy = try_same_shape(builder, map, pairs)) return result.write(copy);
  if (!is_likely_copy(builder.step(), pairs)) return result.write(in_general());
  Arrivals otherwise = builder.arrivals();
  result.write(copy_and_change(builder, map, pairs, otherwise));
  builder.detour(otherwise, Heat::cold, [&] { result.write(in_general()); });
}

void put(Builder& builder, const Value& map, Target result, const Pairs& pairs) {
  if (Node* made = try_new_shape(builder, map, pairs)) return result.write(made);
  change(builder, map, result, pairs, [&] {
    if (pairs.size() == 1) return put_one(builder, map, std::get<0>(pairs[0]), std::get<1>(pairs[0]));
    return builder.pure_helper(helpers::put_map, "put_map", counted_pairs(builder, map, pairs), Type::of(kMap));
  });
}

void update(Builder& builder, MaybePosition absent, const Value& map, Target result, const Pairs& pairs) {
  change(builder, map, result, pairs, [&] {
    Node* updated =
        builder.helper(helpers::update_map, "update_map", counted_pairs(builder, map, pairs), Type::of(kMap));
    return builder.may_fail(updated, absent);
  });
}

constexpr Translation kRows[] = {
    translation<Opcode::PutMap, put>(),
    translation<Opcode::UpdateMap, update>(),
    translation<Opcode::GetMapValues, get_values>(),
    translation<Opcode::HasMapKeys, has_keys>(),
};

}  // namespace

std::span<const Translation> map_translations() { return kRows; }

void look_up(Builder& builder, Values arguments, const Exit& failure, Lookup form) {
  const Value& key = arguments[0];
  const Value& map = arguments[1];
  builder.require(is(map, kMap), failure);
  Arrivals absent = builder.arrivals();
  const Value value = get(builder, map, key, form == Lookup::value_or_failure ? failure : Exit(absent));
  switch (form) {
    case Lookup::presence: deliver(builder, builder.boolean(true)); break;
    case Lookup::ok_or_error:
      deliver(builder, build_tuple(builder, builder.nodes({builder.constant("ok"_atom), builder.term(value)})));
      break;
    default: deliver(builder, value); break;
  }
  builder.detour(absent, Heat::hot, [&] {
    if (form == Lookup::value_or_default) return deliver(builder, builder.current(arguments[2]));
    deliver(builder, form == Lookup::presence ? builder.boolean(false) : builder.constant("error"_atom));
  });
}

void put_key(Builder& builder, Values arguments, const Exit& failure) {
  const Value& map = arguments[2];
  builder.require(is(map, kMap), failure);
  deliver(builder, put_one(builder, map, arguments[0], arguments[1]));
}

}  // namespace clause::jit
