// vm/jit/ir/analysis.cpp: the passes between building a graph and emitting it. analyse(), at the end, has their order.
#include <algorithm>

#include "vm/jit/ir/graph.h"

namespace clause::jit {
namespace {

template <class Visit>
void each_edge(const Node& node, Visit visit) {
  if (node.edge != nullptr) visit(*node.edge);
  for (const Case& item : node.cases) visit(*item.edge);
}

// Whatever has an effect is needed, and so is all that it reads, through block parameters too.
void drop_unneeded(Graph& graph) {
  std::vector<Node*> work;
  const auto need = [&](Node* node) {
    if (node != nullptr && !std::exchange(node->needed, true)) work.push_back(node);
  };
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (!node->has(kPure) || node->edge != nullptr || node->raises) need(node);
    }
  }
  while (!work.empty()) {
    const Node* node = work.back();
    work.pop_back();
    for (Node* input : node->inputs) need(input);
    if (node->op != Op::Parameter) continue;
    for (const Edge* edge : node->owner->incoming) need(edge->arguments[static_cast<size_t>(node->immediate)]);
  }
  for (Block* block : graph.blocks) std::erase_if(block->nodes, [](const Node* node) { return !node->needed; });
}

int64_t words_built(const Node& node) {
  if (node.op == Op::Build) return std::ssize(node.inputs);
  if (node.op == Op::Rebuild) return std::ssize(node.inputs) - 1;
  return 0;
}

// Arithmetic that has no slow path does not allocate after all.
bool disturbs_heap(const Node& node) {
  const bool is_arithmetic = node.op >= Op::Add && node.op <= Op::ShiftRight;
  return node.has(kAllocates) && (!is_arithmetic || node.helper != nullptr);
}

// One check serves every Build up to the next node that allocates by itself.
void reserve_heap(Graph& graph, Block& block) {
  Node* reservation = nullptr;
  for (size_t index = 0; index < block.nodes.size(); ++index) {
    const Node& node = *block.nodes[index];
    if (disturbs_heap(node)) reservation = nullptr;
    if (words_built(node) == 0) continue;
    if (reservation == nullptr) {
      reservation = graph.make_node(Op::Reserve);
      reservation->origin = node.origin;
      block.nodes.insert(block.nodes.begin() + static_cast<ptrdiff_t>(index++), reservation);
    }
    reservation->immediate += words_built(node);
  }
}

// Walks a block backwards, keeping the values that are still to be used. A value is in `live_` if it has the stamp.
class Liveness {
public:
  explicit Liveness(Graph& graph) : graph_(graph) {}

  // Gives whether more is live on entry than was known.
  bool visit(Block& block) {
    stamp_ = ++graph_.latest_mark;
    live_.clear();
    block.reaches_call = false;
    for (size_t index = block.nodes.size(); index-- > 0;) visit(block, *block.nodes[index]);
    for (Node* parameter : block.parameters) remove(parameter);
    const bool grew = live_.size() > block.live_in.size();
    block.live_in = graph_.copy<Node*>(live_);
    return grew;
  }

private:
  void visit(Block& block, Node& node) {
    node.unused = !remove(&node);
    if (node.has(kClobbers)) {
      block.reaches_call = block.reaches_call || node.op == Op::Call || !live_.empty();
      // These will be in the frame, whatever register they are wanted in afterwards.
      for (Node* value : live_) value->preferred_argument = kNoPreference;
    }
    size_t before = live_.size();
    each_edge(node, [&](const Edge& edge) { follow(block, edge); });
    node.last_edge_uses = added_since(before);
    before = live_.size();
    for (Node* input : node.inputs) add(input);
    node.last_uses = added_since(before);
    note_preferences(block, node);
    graph_.most_live = std::max(graph_.most_live, live_.size() + 1);
  }

  // Adds what the edge's target needs. What an exception brings with it is not live before it is raised.
  void follow(Block& block, const Edge& edge) {
    const auto add_unless_caught = [&](Node* value) {
      if (std::ranges::find(edge.caught, value) == edge.caught.end()) add(value);
    };
    for (Node* value : edge.target->live_in) add_unless_caught(value);
    for (size_t index = 0; index < edge.arguments.size(); ++index) {
      const Node* parameter = edge.target->parameters[index];
      if (!parameter->needed) continue;
      add_unless_caught(edge.arguments[index]);
      prefer(edge.arguments[index], parameter->preferred_argument, /*insists=*/false);
    }
    if (edge.target->reaches_call && !edge.target->cold) block.reaches_call = true;
    graph_.most_live = std::max(graph_.most_live, edge.target->live_in.size() + edge.arguments.size());
  }

  // The walk goes backwards, so an earlier call that insists overrules a later one.
  static void prefer(Node* value, size_t argument, bool insists) {
    if (argument < kArgumentRegisters && (insists || value->preferred_argument == kNoPreference)) {
      value->preferred_argument = static_cast<uint8_t>(argument);
    }
  }

  static void note_preferences(const Block& block, const Node& node) {
    if (node.op != Op::Call && node.op != Op::TailCall && node.op != Op::Return) return;
    for (size_t index = 0; index < node.inputs.size(); ++index) prefer(node.inputs[index], index, !block.cold);
  }

  std::span<Node*> added_since(size_t count) { return graph_.copy<Node*>(std::span(live_).subspan(count)); }

  void add(Node* value) {
    if (value == nullptr || value->is_constant() || value->mark == stamp_) return;
    value->mark = stamp_;
    live_.push_back(value);
  }

  bool remove(Node* value) {
    if (value->mark != stamp_) return false;
    value->mark = 0;
    *std::find(live_.rbegin(), live_.rend(), value) = live_.back();
    live_.pop_back();
    return true;
  }

  Graph& graph_;
  std::vector<Node*> live_;
  uint32_t stamp_ = 0;
};

// One pass is enough unless a loop carries values backwards.
void find_liveness(Graph& graph) {
  Liveness liveness(graph);
  for (bool again = true; again;) {
    bool grew = false;
    for (size_t index = graph.blocks.size(); index-- > 0;) grew = liveness.visit(*graph.blocks[index]) || grew;
    again = grew && graph.has_loop;
  }
}

// Moves a node down to the first place that needs it, into a block if only that block's edge does. A pattern such as
// <<Part:Size/binary, $", Rest/binary>> would otherwise copy Part before it looks for the quote.
void sink(Block& block, size_t index) {
  Node* const value = block.nodes[index];
  for (; index + 1 < block.nodes.size(); ++index) {
    const Node& next = *block.nodes[index + 1];
    if (next.has(kClobbers) || !next.cases.empty() || contains(next.inputs, value)) return;
    if (next.op == Op::Clone) return;  // what is stored into the copy must not be younger than it
    const Edge* edge = next.edge;
    if (edge != nullptr && contains(edge->arguments, value)) return;
    if (edge != nullptr && contains(edge->target->live_in, value)) {
      if (next.raises || edge->target->incoming.size() != 1 || !contains(next.last_edge_uses, value)) return;
      block.nodes.erase(block.nodes.begin() + static_cast<ptrdiff_t>(index));
      edge->target->nodes.insert(edge->target->nodes.begin(), value);
      return;
    }
    if (next.has(kEnds)) return;
    std::swap(block.nodes[index], block.nodes[index + 1]);
  }
}

// Only nodes that read no other such node, so that the liveness from before the first move holds for all.
void sink_all(Graph& graph) {
  const auto may_sink = [](const Node* node) { return node != nullptr && node->is_movable; };
  const auto holds_any = [&](const Block* block) { return std::ranges::any_of(block->nodes, may_sink); };
  if (std::ranges::none_of(graph.blocks, holds_any)) return;
  find_liveness(graph);
  for (Block* block : graph.blocks) {
    for (size_t index = block->nodes.size(); index-- > 0;) {
      const Node* node = block->nodes[index];
      if (may_sink(node) && std::ranges::none_of(node->inputs, may_sink)) sink(*block, index);
    }
  }
  for (Block* block : graph.blocks) block->live_in = {};
}

}  // namespace

void analyse(Graph& graph) {
  drop_unneeded(graph);
  sink_all(graph);
  for (Block* block : graph.blocks) reserve_heap(graph, *block);
  find_liveness(graph);
}

}  // namespace clause::jit
