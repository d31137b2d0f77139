// vm/jit/translate/path.h: one way through the code that is being compiled: what is known on it, and adding nodes to
// its end.
//
// Threads: the one that is compiling.
#pragma once

#include <optional>

#include "vm/jit/ir/graph.h"

namespace clause::jit {

// What a register holds on one path. Its type may be narrower than its node's, after tests on that path.
struct Value {
  Value() = default;
  Value(Node* source) : node(source), type(source->type) {}
  Value(Node* source, const Type& known) : node(source), type(known) {}
  bool is_constant_term() const { return node->is_constant() && !node->is_float; }

  Node* node = nullptr;  // may be an unboxed float, which is boxed only where a term is needed
  Type type;
  // These two are forgotten at a call.
  Node* unboxed = nullptr;   // the same float, if it has been unboxed
  Node* position = nullptr;  // of a match context
};
using Values = std::span<const Value>;

// A word of an object that never changes, as it was loaded or tested.
struct KnownWord {
  const Node* object;
  size_t index;
  Node* node;
  Type type;
};

// All that one path knows.
struct State {
  explicit State(std::pmr::memory_resource* arena) : values(arena), words(arena) {}
  State(State&&) = default;
  State& operator=(State&&) = default;
  State copy() const;

  // What is learnt about a value holds for every register that has it.
  void refine(const Node* node, const Type& type);
  void remember(const KnownWord& word);
  const KnownWord* find_word(const Node* object, size_t index) const;
  const Value* holder_of(const Node* node) const;
  // Drops what would have to be kept in the frame over a call, and is quicker to load again.
  void forget_derived_values();

  Vector<Value> values;  // for each scope, outermost first: X registers, Y slots, float registers
  Vector<KnownWord> words;
};

class Path {
public:
  explicit Path(Graph& owner) : graph(owner), state(&owner.arena) {}

  // A path is dead once it has ended. Whatever is added to it is dropped, so a translation need not look.
  bool is_alive() const { return block_ != nullptr; }
  bool is_cold() const { return block_ == nullptr || block_->cold; }

  template <class T>
  Node* add(const T& operation, const Type& type = {}) {
    return append(graph.make_node(operation), type);
  }
  template <class T>
  Node* add_float(const T& operation) {
    Node* node = add(operation, Type::of(kFloat));
    node->is_float = true;
    return node;
  }
  // Ends the path.
  template <class T>
  Node* end_with(const T& operation) {
    Node* node = add(operation);
    block_ = nullptr;
    return node;
  }
  // The last few nodes of the current block, in which to look for one that need not be repeated.
  std::span<Node* const> recent_nodes() const;

  Node* word(uint64_t bits);  // a constant that need not be a term
  Node* constant(Term term);
  Node* small(int64_t number) { return constant(Term::small(number)); }
  Node* boolean(bool truth) { return constant(Term::boolean(truth)); }
  Node* address_of(const void* aligned) { return word(Term::from_pointer(aligned).bits()); }
  Node* header(Kind kind, size_t size) { return word(Term::header(kind, size).bits()); }
  Node* float_constant(double number);

  // Boxes the value if it is an unboxed float.
  Node* term(const Value& value);
  Typed typed(const Value& value) { return {term(value), value.type.kinds}; }
  std::span<Node*> terms(Values values);
  std::span<Node*> nodes(std::initializer_list<Node*> list) { return graph.copy<Node*>(list); }
  // With whatever has been learnt about it since it was read.
  Value current(const Value& value) const;

  Node* helper(NativeFunction function, const char* name, std::span<Node*> arguments, const Type& type = {});
  Node* pure_helper(NativeFunction function, const char* name, std::span<Node*> arguments, const Type& type = {});
  // Only for a builtin whose effects are local.
  Node* builtin_helper(const Export& builtin, std::span<Node*> arguments, const Type& type = {});

  // Call these at each call.
  void note_call();
  bool was_made_since_call(const Node& node) const { return node.id >= first_after_call_; }

  Graph& graph;
  State state;
  bool is_beyond_limits = false;

protected:
  const Origin* origin();

  Block* block_ = nullptr;
  Origin place_{};  // of the step that is being translated

private:
  Node* append(Node* node, const Type& type);

  const Origin* origin_ = nullptr;  // the latest copy of place_
  uint32_t first_after_call_ = 0;
};

}  // namespace clause::jit
