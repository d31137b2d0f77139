// vm/jit/build/values.cpp: reading and writing registers, and adding nodes.
#include <algorithm>

#include "vm/jit/build/builder.h"
#include "vm/memory/literals.h"

namespace clause::jit {

Position Builder::label_of(Position position, const Step* label) {
  return position.with_step(static_cast<size_t>(label - position.scope->routine.steps.data()));
}

Value& Builder::place_of(const Scope& scope, State& state, const StepOperand& operand) {
  const size_t first = operand.place.bank == StepOperand::kSlots ? scope.routine.register_count : 0;
  return state.values[scope.base + first + operand.place.index];
}

// Also takes in the compiler's hint about the operand's type.
Value Builder::read(const Scope& scope, State& state, const StepOperand& operand) {
  if (operand.place.bank == StepOperand::kConstants) return constant(scope.routine.constants[operand.place.index]);
  Value& value = place_of(scope, state, operand);
  if (value.node == nullptr) return constant(Term::nil());
  if (operand.place.hint != 0) {
    refine(state, value.node, Type::of(scope.routine.function->module.image.hints[operand.place.hint]));
  }
  return value;
}

Value& Builder::float_register(size_t operand_index) {
  const Routine& routine = here_.scope->routine;
  return x(routine.register_count + routine.slot_count + operand(operand_index).number);
}

std::vector<Value> Builder::x_values(size_t count) {
  std::vector<Value> values(count, constant(Term::nil()));
  for (size_t index = 0; index < std::min<size_t>(count, here_.scope->routine.register_count); ++index) {
    if (x(index).node != nullptr) values[index] = x(index);
  }
  return values;
}

// Forgets the registers that a call does not keep.
void Builder::clobber(const Scope& scope, State& state) {
  const auto first = state.values.begin() + static_cast<ptrdiff_t>(scope.base);
  std::fill_n(first, scope.routine.register_count, Value());
  std::fill_n(first + scope.routine.register_count + scope.routine.slot_count, scope.routine.float_count, Value());
}

// What is learnt about a value holds for every register that has it.
void Builder::refine(State& state, const Node* node, const Type& type) {
  if (node->is_constant()) return;
  for (Value& value : state.values) {
    if (value.node == node) value.type = value.type.both(type);
  }
}

// With whatever has been learnt about it since it was read.
Value Builder::current(const Value& value) const {
  for (const Value& held : state_.values) {
    if (held.node == value.node) return {held.node, held.type.both(value.type), held.unboxed};
  }
  return value;
}

Node* Builder::word(uint64_t bits) {
  Node* node = graph_.make_node(Op::Constant);
  node->immediate = static_cast<int64_t>(bits);
  return node;
}

Value Builder::constant(Term term) {
  Node* node = word(term.bits());
  node->type = Type::of(term);
  return value_of(node);
}

Node* Builder::float_constant(double number) {
  Node* node = word(std::bit_cast<uint64_t>(number));
  node->is_float = true;
  node->type = Type::of(kFloat);
  return node;
}

Node* Builder::term(const Value& value) {
  if (value.node == nullptr) return constant(Term::nil()).node;
  Node* const node = value.node;
  if (!node->is_float) return node;
  const Term immediate =
      node->is_constant() ? Term::immediate_float(std::bit_cast<double>(node->immediate)) : Term::none();
  if (!immediate.is_none()) return constant(immediate).node;
  // A float that was unboxed from a term needs no new box.
  for (const Value& held : state_.values) {
    if (held.unboxed == node && !held.node->is_float) return held.node;
  }
  Node* boxed = add(Op::Box, {node}, 0, Type::of(kFloat));
  for (Value& held : state_.values) {
    if (held.node == node) held = {boxed, boxed->type, node};
  }
  return boxed;
}

std::vector<Node*> Builder::terms(Values values) {
  std::vector<Node*> nodes;
  for (const Value& value : values) nodes.push_back(term(value));
  return nodes;
}

void Builder::append_terms(std::vector<Node*>& nodes, size_t first_operand) {
  for (size_t index = first_operand; index < step().operand_count; ++index) nodes.push_back(term(index));
}

const Origin* Builder::origin() {
  const Origin wanted{here_.scope->routine.function, &step(), here_.scope->caller};
  if (origin_ == nullptr || origin_->step != wanted.step || origin_->caller != wanted.caller) {
    origin_ = graph_.make<Origin>(wanted);
  }
  return origin_;
}

Node* Builder::add(Op op, std::span<Node* const> inputs, int64_t immediate, const Type& type) {
  Node* node = graph_.make_node(op, inputs);
  node->immediate = immediate;
  node->type = type;
  node->origin = origin();
  if (block_ != nullptr) block_->nodes.push_back(node);
  return node;
}

Node* Builder::add(Op op, Nodes inputs, int64_t immediate, const Type& type) {
  return add(op, std::span(inputs.begin(), inputs.size()), immediate, type);
}

Node* Builder::add_float(Op op, Nodes inputs) {
  Node* node = add(op, inputs, 0, Type::of(kFloat));
  node->is_float = true;
  return node;
}

Node* Builder::helper(BuiltinFunction function, std::span<Node* const> inputs, const Type& type) {
  if (inputs.size() > bytecode::kRegisterCount) beyond_limits_ = true;  // they are passed in the X registers
  Node* node = add(Op::Helper, inputs, 0, type);
  node->helper = function;
  return node;
}

Node* Builder::helper(BuiltinFunction function, Nodes inputs, const Type& type) {
  return helper(function, std::span(inputs.begin(), inputs.size()), type);
}

Node* Builder::pure_helper(BuiltinFunction function, Nodes inputs, const Type& type) {
  Node* node = helper(function, inputs, type);
  node->op = Op::PureHelper;
  return node;
}

// Calls the builtin as a helper, so only for one that neither yields nor collects.
Node* Builder::builtin_helper(const Export& builtin, std::span<Node* const> inputs, const Type& type) {
  Node* node = helper(builtin.builtin->function, inputs, type);
  node->builtin = &builtin;
  return node;
}

Node* Builder::may_raise(Node* node) {
  node->raises = true;
  const Position handler =
      step().handler != bytecode::kNoLabel ? here_.with_step(step().handler) : here_.scope->handler;
  if (handler.scope == nullptr || block_ == nullptr) return node;
  // The handler finds only the Y slots, and the class, reason and raw trace in the first X registers.
  State state{state_.values};
  state.values.resize(handler.scope->end());
  clobber(*handler.scope, state);
  for (Value& value : state.values) value.unboxed = nullptr;
  Node* caught[3];
  for (size_t index = 0; index < std::size(caught); ++index) {
    caught[index] = graph_.make_node(Op::Caught);
    caught[index]->immediate = static_cast<int64_t>(index);
    state.values[handler.scope->base + index] = value_of(caught[index]);
  }
  node->edge = leave(handler, std::move(state));
  node->edge->caught = graph_.copy<Node*>(caught);
  return node;
}

Node* Builder::may_fail(Node* node) {
  if (!has_label()) return may_raise(node);
  if (node->op == Op::Helper) {
    require_value(node, label());
  } else {
    node->edge = leave(label(), state_);
  }
  return node;
}

// For a helper that never returns.
void Builder::raise_by(Node* node) {
  may_raise(node);
  add(Op::Unreachable, {});
  block_ = nullptr;
}

}  // namespace clause::jit
