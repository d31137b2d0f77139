// vm/jit/translate/self_loop.cpp: a function that calls itself last, made into a loop within its own code.
//
// A call passes only terms, so each turn would box its floats, and test and load its match context anew. Such a
// function is therefore translated twice. The first copy makes the first turn, and shows what the others may take for
// granted. The second is the loop. A turn that cannot keep to that is an ordinary call.
#include "vm/jit/translate/bits.h"
#include "vm/jit/translate/builder.h"

namespace clause::jit {
namespace {

// In the units of Outline::weight.
constexpr uint32_t kHeaviestFloatLoop = 200;
constexpr uint32_t kHeaviestMatchLoop = 60;

bool has_float(const Value& value) { return value.node->is_float || value.unboxed != nullptr; }

// Only what is likely to hold for every turn.
Type lasting_type(const Type& type) {
  if (type.is(kSmall) || type.is(kContext) || type.is(kFloat)) return Type::of(type.kinds);
  return type.is(kFun) && type.arity >= 0 ? type : Type();
}

bool fits(const Value& value, const Carried& carried, const Node& parameter) {
  if (carried.is_position) {
    return value.position != nullptr && value.position->type.zero_bits >= parameter.type.zero_bits;
  }
  if (parameter.is_float) return has_float(value);
  const Type& wanted = parameter.type;
  return value.type.is(wanted.kinds) && (wanted.arity < 0 || value.type.arity == wanted.arity) &&
         (wanted.tag.is_none() || value.type.tag.same_word(wanted.tag));
}

}  // namespace

bool Builder::try_looping(Values arguments) {
  State known(&graph.arena);
  for (const Value& argument : arguments) known.values.push_back(current(argument));
  if (self_loop_.block != nullptr) {
    for (size_t index = 0; index < self_loop_.carried.size(); ++index) {
      const Carried& carried = self_loop_.carried[index];
      if (!fits(known.values[carried.index], carried, *self_loop_.block->parameters[index])) return false;
    }
  } else {
    const uint32_t weight = scopes_[0]->outline.weight;
    const auto gains = [&](const Value& value) {
      return (value.node->is_float && weight <= kHeaviestFloatLoop) ||
             (value.position != nullptr && weight <= kHeaviestMatchLoop);
    };
    if (is_cold() || std::ranges::none_of(known.values, gains) || !affords_effort()) return false;
  }
  Arrival arrival{graph.make<Edge>(), std::move(known)};
  arrival.edge->cold = is_cold();
  end_with(op::Goto{})->edge = arrival.edge;
  if (self_loop_.block != nullptr) {
    connect(arrival, self_loop_);
  } else {
    turns_.push_back(std::move(arrival));
  }
  return true;
}

void Builder::run_self_loop() {
  Block* head = graph.make_block(/*cold=*/false);
  head->is_loop_head = true;
  Vector<Carried> carried(&graph.arena);
  Vector<Value> arguments(&graph.arena);
  for (size_t index = 0; index < graph.unit.function->arity; ++index) {
    Type type = turns_[0].state.values[index].type;
    bool is_float = true;
    bool has_position = true;
    uint32_t zero_bits = Type::kMostZeroBits;
    for (const Arrival& turn : turns_) {
      const Value& value = turn.state.values[index];
      type = type.either(value.type);
      is_float = is_float && has_float(value);
      has_position = has_position && value.position != nullptr;
      if (has_position) zero_bits = std::min<uint32_t>(zero_bits, value.position->type.zero_bits);
    }
    Value& argument = arguments.emplace_back(graph.add_parameter(*head, lasting_type(type), is_float));
    carried.push_back({index});
    if (!has_position) continue;
    argument.position = graph.add_parameter(*head, position_type().with_zero_bits(zero_bits));
    carried.push_back({index, /*is_position=*/true});
  }
  self_loop_ = {head, graph.copy<Carried>(carried)};
  for (Arrival& turn : turns_) connect(turn, self_loop_);

  Scope& scope = open_scope(scopes_[0]->routine, 0);
  block_ = graph.place(head);
  state = State(&graph.arena);
  enter_scope(scope, arguments);
  move_to({&scope});
  inlined_weight = 0;
  Arrivals preempted = arrivals();
  require(op::Exhausted{.counts_one = true}, false, preempted);
  detour(preempted, Heat::cold, [&] { end_with(op::TailCall{{Callee::Kind::self}, terms(arguments)}); });
  run(scope);
}

}  // namespace clause::jit
