// vm/jit/build/maps.cpp: looking keys up in maps, and changing their values.
#include "vm/data/maps.h"
#include "vm/data/compare.h"
#include "vm/jit/build/builder.h"
#include "vm/jit/helpers.h"

namespace clause::jit {

using bytecode::Opcode;

// In a flat map, the likely position is tried before the others.
Node* Builder::map_value(const Value& map, const Value& key, const Exit& absent, int64_t likely_position) {
  Node* value = add(Op::MapGet, {term(map), term(key)}, likely_position);
  value->known[1] = key.type.kinds;
  value->edge = leave(absent, state_);
  return value;
}

void Builder::map_lookup(Values arguments, const Exit& failure, int form) {
  require(is(arguments[1], kMap), failure);
  Arrivals absent;
  Node* value = map_value(arguments[1], arguments[0], form == kValueOrFailure ? failure : Exit(absent));
  if (form == kOkOrError) value = make_tuple({constant("ok"_atom).node, value}).node;
  deliver(form == kPresence ? constant(Term::boolean(true)) : value_of(value));
  detour(absent, Heat::hot, [&] {
    deliver(form == kValueOrDefault ? arguments[2] : constant(form == kPresence ? Term::boolean(false) : "error"_atom));
  });
}

void Builder::map_put(Values arguments, const Exit& failure, int /*unused*/) {
  require(is(arguments[2], kMap), failure);
  const std::vector<Node*> nodes = terms(arguments);
  deliver(value_of(pure_helper(helpers::put_one, {nodes[2], nodes[0], nodes[1]}, Type::of(kMap))));
}

void Builder::get_map_values() {
  const bool has_targets = step().opcode == Opcode::GetMapValues;
  const Value map = read(1);
  std::vector<Node*> values;
  for (size_t index = 2; index < step().operand_count; index += has_targets ? 2 : 1) {
    values.push_back(map_value(map, read(index), label(), step().key_position(values.size())));
  }
  for (size_t index = 0; has_targets && index < values.size(); ++index) write(3 + 2 * index, value_of(values[index]));
}

void Builder::put_map() {
  const bool must_exist = step().opcode == Opcode::UpdateMap;
  const size_t source = must_exist ? 1 : 0;
  const size_t target = source + 1;
  Node* const map = term(source);
  std::vector<Node*> pairs;
  append_terms(pairs, target + 1);
  const auto in_general = [&] {
    if (!must_exist && pairs.size() == 2) {
      return write(target, value_of(pure_helper(helpers::put_one, {map, pairs[0], pairs[1]}, Type::of(kMap))));
    }
    std::vector<Node*> inputs = {small(std::ssize(pairs)), map};
    inputs.insert(inputs.end(), pairs.begin(), pairs.end());
    Node* result = helper(must_exist ? helpers::update_map : helpers::put_map, inputs, Type::of(kMap));
    write(target, value_of(must_exist ? may_fail(result) : result));
  };

  if (!must_exist && make_flat_map(map, pairs)) return;
  // Where the profile found every key in a flat map, the result is a copy with some values changed.
  for (size_t index = 0; index < pairs.size(); index += 2) {
    const bool is_plain_key = pairs[index]->is_constant() && pairs[index]->constant().is_immediate();
    if (!is_plain_key || (step().key_position(index / 2) < 0 && visits_of(step()) > 0)) return in_general();
  }
  Arrivals otherwise;
  std::vector<Node*> positions;
  for (size_t index = 0; index < pairs.size(); index += 2) {
    Node* position = add(Op::MapPosition, {map, pairs[index]}, step().key_position(index / 2), Type::of(kSmall));
    position->edge = leave(otherwise, state_);
    positions.push_back(position);
  }
  Node* copy = add(Op::Clone, {map}, 0, Type::of(kMap));
  for (size_t index = 0; index < positions.size(); ++index) {
    add(Op::StoreAt, {copy, positions[index], pairs[2 * index + 1]}, offset_of_word(kMapValues));
  }
  write(target, value_of(copy));
  detour(otherwise, Heat::cold, in_general);
}

// When constant keys are put into a constant map, the keys of the result are a constant too.
bool Builder::make_flat_map(const Node* map, std::span<Node* const> pairs) {
  if (!map->is_constant() || !map->constant().is(Kind::flat_map)) return false;
  Heap scratch;
  Term shape = map->constant();
  for (size_t index = 0; index < pairs.size(); index += 2) {
    if (!pairs[index]->is_constant()) return false;
    shape = clause::map_put(scratch, shape, pairs[index]->constant(), Term::nil());
  }
  if (shape.kind() != Kind::flat_map) return false;
  const Term keys = graph_.function.module.add_literal(shape.as<FlatMap>().keys);
  std::vector<Node*> words = {word(shape.words()->bits()), constant(keys).node};
  for (const Term key : Tuple(keys).elements()) {
    Node* value = nullptr;
    for (size_t index = 0; index < pairs.size(); index += 2) {
      if (same(key, pairs[index]->constant())) value = pairs[index + 1];
    }
    words.push_back(value != nullptr ? value : constant(map_get(map->constant(), key)).node);
  }
  write(1, build(Term::kObjectTag, words, Type::of(kMap)));
  return true;
}

}  // namespace clause::jit
