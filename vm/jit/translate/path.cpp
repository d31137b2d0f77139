// vm/jit/translate/path.cpp: constants, boxing, and the bookkeeping of what a path knows.
#include "vm/jit/translate/path.h"

#include "vm/term/callable.h"

namespace clause::jit {
namespace {

constexpr size_t kMostKnownWords = 12;
constexpr size_t kRecentNodes = 8;

}  // namespace

State State::copy() const {
  State other(values.get_allocator().resource());
  other.values = values;
  other.words = words;
  return other;
}

void State::refine(const Node* node, const Type& type) {
  if (node->is_constant()) return;
  for (Value& value : values) {
    if (value.node == node) value.type = value.type.both(type);
  }
  for (KnownWord& word : words) {
    if (word.node == node) word.type = word.type.both(type);
  }
}

void State::remember(const KnownWord& word) {
  std::erase_if(words, [&](const KnownWord& old) { return old.object == word.object && old.index == word.index; });
  if (words.size() == kMostKnownWords) words.erase(words.begin());
  words.push_back(word);
}

const KnownWord* State::find_word(const Node* object, size_t index) const {
  const auto is_it = [&](const KnownWord& word) { return word.object == object && word.index == index; };
  const auto found = std::ranges::find_if(words, is_it);
  return found == words.end() ? nullptr : &*found;
}

const Value* State::holder_of(const Node* node) const {
  const auto found = std::ranges::find(values, node, &Value::node);
  return found == values.end() ? nullptr : &*found;
}

void State::forget_derived_values() {
  for (Value& value : values) value.unboxed = value.position = nullptr;
}

Node* Path::append(Node* node, const Type& type) {
  node->type = type;
  node->origin = origin();
  if (block_ != nullptr) block_->nodes.push_back(node);
  return node;
}

const Origin* Path::origin() {
  if (origin_ == nullptr || origin_->step != place_.step || origin_->caller != place_.caller) {
    origin_ = graph.make<Origin>(place_);
  }
  return origin_;
}

std::span<Node* const> Path::recent_nodes() const {
  if (block_ == nullptr) return {};
  return std::span(block_->nodes).last(std::min(block_->nodes.size(), kRecentNodes));
}

void Path::note_call() {
  state.forget_derived_values();
  first_after_call_ = graph.node_count;
}

Node* Path::word(uint64_t bits) { return graph.make_node(op::Constant{bits}); }

Node* Path::constant(Term term) {
  Node* node = word(term.bits());
  node->type = Type::of(term);
  return node;
}

Node* Path::float_constant(double number) {
  Node* node = word(std::bit_cast<uint64_t>(number));
  node->is_float = true;
  node->type = Type::of(kFloat);
  return node;
}

Node* Path::term(const Value& value) {
  Node* const node = value.node;
  if (!node->is_float) return node;
  if (node->is_constant()) {
    const Term immediate = Term::immediate_float(std::bit_cast<double>(node->constant().bits()));
    if (!immediate.is_none()) return constant(immediate);
  }
  // A float that was unboxed from a term needs no new box.
  for (const Value& held : state.values) {
    if (held.unboxed == node && !held.node->is_float) return held.node;
  }
  Value boxed = add(op::Box{node}, Type::of(kFloat));
  boxed.unboxed = node;
  for (Value& held : state.values) {
    if (held.node == node) held = boxed;
  }
  return boxed.node;
}

std::span<Node*> Path::terms(Values values) {
  const std::span<Node*> made = graph.make_array<Node*>(values.size());
  std::ranges::transform(values, made.begin(), [&](const Value& value) { return term(value); });
  return made;
}

Value Path::current(const Value& value) const {
  const Value* held = value.node->is_constant() ? nullptr : state.holder_of(value.node);
  if (held == nullptr) return {value.node, value.type};
  Value result = *held;
  result.type = held->type.both(value.type);
  return result;
}

Node* Path::helper(NativeFunction function, const char* name, std::span<Node*> arguments, const Type& type) {
  if (arguments.size() > bytecode::kRegisterCount) is_beyond_limits = true;  // they are passed in the X registers
  Node* node = add(op::Helper{function, name, arguments}, type);
  if (function.may_allocate()) node->traits |= kAllocates;
  return node;
}

Node* Path::pure_helper(NativeFunction function, const char* name, std::span<Node*> arguments, const Type& type) {
  Node* node = helper(function, name, arguments, type);
  node->traits |= kPure;
  return node;
}

Node* Path::builtin_helper(const Export& builtin, std::span<Node*> arguments, const Type& type) {
  Node* node = add(op::Helper{builtin.builtin->function, nullptr, arguments, &builtin}, type);
  node->traits |= kAllocates;
  return node;
}

}  // namespace clause::jit
