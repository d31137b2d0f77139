// vm/jit/ir/graph.h: the JIT's intermediate form, which knows the layout of terms but no processor.
//
// It is SSA with block parameters. A block is entered at its top only, and may be left along the way: a node can have
// an edge, taken when its test or its operation fails. The edge leads to another block, or is a side exit to the
// interpreter. A value is a term or an unboxed float, never a pointer into the middle of an object, so that the
// collector can run at any node that calls out.
//
// `clause-vm --dump-ir` prints graphs. This is `main(A) -> m:first([length(A)])`, where `first([X | _]) -> X + 1`:
//
//   b0(v0):
//     v2 = Helper erlang:length/1 v0
//     If FlagSet -> exit(v2)        if the module m has been replaced; only then is the list built
//     v10 = Add v2, 1               first/1, inlined; the types of the list and of v2 have settled all its tests
//     Return v10
//
// Threads: a graph belongs to the thread that is compiling.
#pragma once

#include <algorithm>
#include <memory_resource>
#include <string>
#include <vector>

#include "vm/code/routine.h"
#include "vm/execution/site.h"
#include "vm/jit/ir/layout.h"
#include "vm/jit/ir/operations.h"
#include "vm/term/callable.h"

namespace clause::jit {

// Takes its memory from a graph's arena, which a copy must be given too.
template <class T>
using Vector = std::pmr::vector<T>;

inline constexpr uint8_t kNoPreference = UINT8_MAX;

// The interpreter's frames that stand for the native one at some point: one, and one more for each inlined call.
struct SideExit {
  enum class Bank : uint8_t { x, y, floating };
  struct Register {
    Bank bank;
    uint32_t index;
    Node* value;
  };
  struct Frame {
    const Routine* routine;
    const Step* step;  // in the last frame the one to run next, and in the others a call
    std::span<Register> registers;
  };

  std::span<Frame> frames;
  bool is_wrong_guess;  // otherwise the step had never run, and so was not compiled
};

struct Edge {
  Block* target = nullptr;
  const SideExit* exit = nullptr;  // in place of a target
  // One for each parameter of the target. For an exit, analyse() lists here the values that it needs.
  std::span<Node*> arguments;
  std::span<Node*> caught;  // to a handler: class, reason and raw trace
  uint8_t untraced = 0;     // to a handler: as Site::untraced
  bool cold = false;
};

// What every operation has. The rest is in NodeOf.
struct Node {
  bool has(Trait trait) const { return (traits & trait) != 0; }
  template <class T>
  bool is() const {
    return op == kOpOf<T>;
  }
  template <class T>
  const T& as() const;
  bool is_constant() const { return op == Op::Constant; }
  Term constant() const { return Term::from_bits(as<op::Constant>().bits); }

  Op op;
  uint8_t traits;
  uint8_t register_inputs;
  bool is_float = false;   // the value is an unboxed float, not a term
  bool leaves_if = false;  // of a test
  bool raises = false;     // on failure; its edge, if any, then leads to a handler

  // Filled in by analyse().
  bool needed = false;
  bool unused = false;                         // needed, but not for its value
  uint8_t preferred_argument = kNoPreference;  // the X register that it is bound for
  uint32_t mark = 0;                           // a walk's own stamp, from Graph::latest_mark
  std::span<Node*> last_uses;                  // values that neither the edge nor what follows needs
  std::span<Node*> last_edge_uses;             // values that only the edge needs

  uint32_t id = 0;        // only for printing
  uint32_t location = 0;  // the emitter's: where the value is, while it is an input of the node being emitted
  std::span<Node*> inputs;
  Edge* edge = nullptr;
  const Origin* origin = nullptr;  // for stack traces
  Type type;                       // wherever it is in scope
};

template <class T>
struct NodeOf : Node {
  T operation;
};

template <class T>
const T& Node::as() const {
  assert(is<T>());
  return static_cast<const NodeOf<T>*>(this)->operation;
}

template <class Visit>
void each_edge(const Node& node, Visit visit) {
  if (node.edge != nullptr) visit(*node.edge);
  if (!node.is<op::Switch>()) return;
  for (const Case& item : node.as<op::Switch>().cases) visit(*item.edge);
}

inline bool contains(std::span<Node* const> values, const Node* value) {
  return std::ranges::find(values, value) != values.end();
}

struct Block {
  explicit Block(std::pmr::memory_resource* arena) : parameters(arena), nodes(arena), incoming(arena) {}

  uint32_t id = 0;
  bool cold = false;  // not expected to run, so laid out apart
  bool is_loop_head = false;
  Vector<Node*> parameters;
  Vector<Node*> nodes;
  Vector<Edge*> incoming;

  // Filled in by analyse().
  std::span<Node*> live_in;   // apart from the parameters
  bool reaches_call = false;  // on a path that is not cold, so a frame is worth keeping
};

// What is compiled: a function, perhaps for one lambda as its fun (fun_loops.h).
struct Unit {
  bool operator==(const Unit&) const = default;
  // The code is freed with this.
  const Module& owner() const { return (body != nullptr ? body : function)->module; }

  const Function* function;
  const Lambda* lambda = nullptr;
  const Function* body = nullptr;  // the lambda's
};

// Inlining doubles the time that compiling takes, and most functions never run long enough to repay that.
enum class Effort : uint8_t { quick, thorough };

// Everything in a graph lives in its arena, and no destructor is run. A thread has one graph at a time.
class Graph {
public:
  Graph(const Unit& compiled, Effort wanted);

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    return new (arena.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
  }

  template <class T>
  std::span<T> make_array(size_t count, const T& value = {}) {
    auto* items = static_cast<T*>(arena.allocate(std::max<size_t>(count, 1) * sizeof(T), alignof(T)));
    return {items, std::uninitialized_fill_n(items, count, value)};
  }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    if (items.empty()) return {};
    auto* stored = static_cast<T*>(arena.allocate(items.size_bytes(), alignof(T)));
    return {stored, std::uninitialized_copy(items.begin(), items.end(), stored)};
  }

  // Any span in the operation must lie in the arena.
  template <class T>
  NodeOf<T>* make_node(const T& operation) {
    auto* node = make<NodeOf<T>>(Node{kOpOf<T>, T::Is::kTraits, T::Is::kRegisterInputs}, operation);
    node->id = node_count++;
    if constexpr (requires { operation.inputs(); }) {
      node->inputs = std::apply([this](auto... parts) { return gather({as_span(parts)...}); }, operation.inputs());
    }
    return node;
  }

  // Blocks are placed in an order in which only a loop's back edge goes backwards.
  Block* make_block(bool cold);
  Block* place(Block* block);
  Node* add_parameter(Block& block, const Type& type = {}, bool is_float = false);
  void note_use_of(const Module& module);

  std::pmr::monotonic_buffer_resource arena;
  const Unit unit;
  const Effort effort;
  bool could_be_better = false;  // if it were thorough
  UsedModules modules;
  Vector<Block*> blocks{&arena};
  uint32_t node_count = 0;
  uint32_t latest_mark = 0;

  // Filled in by analyse().
  size_t most_live = 0;                      // values at any one time
  Vector<const Node*> linear_calls{&arena};  // that are made by a jump (recursion.cpp), the commonest first

private:
  static std::span<Node* const> as_span(Node* const& input) { return {&input, 1}; }
  static std::span<Node* const> as_span(std::span<Node*> inputs) { return inputs; }
  std::span<Node*> gather(std::initializer_list<std::span<Node* const>> parts);
};

std::string name_of(const Callable& callable);  // module:name/arity
std::string name_of(const Unit& unit);
std::string print(const Graph& graph);

}  // namespace clause::jit
