// vm/jit/ir/liveness.cpp: where each value dies, and which argument register it is bound for.
#include "vm/jit/ir/analysis.h"

namespace clause::jit {
namespace {

// Walks a block backwards, keeping the values that are still to be used. A value is in `live_` if it has the stamp.
class Liveness {
public:
  explicit Liveness(Graph& graph) : graph_(graph), live_(&graph.arena) { live_.reserve(32); }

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
      block.reaches_call = block.reaches_call || node.is<op::Call>() || !live_.empty();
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
    // With room for the result, and for constants that are put in registers.
    graph_.most_live = std::max(graph_.most_live, live_.size() + 1 + node.register_inputs);
  }

  // Adds what the edge's target needs. What an exception brings with it is not live before it is raised.
  void follow(Block& block, const Edge& edge) {
    const auto add_unless_caught = [&](Node* value) {
      if (!contains(edge.caught, value)) add(value);
    };
    if (edge.target == nullptr) {
      for (Node* value : edge.arguments) add_unless_caught(value);
      return;
    }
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
    std::span<Node*> passed;
    if (node.is<op::Call>()) passed = node.as<op::Call>().arguments;
    if (node.is<op::TailCall>()) passed = node.as<op::TailCall>().arguments;
    if (node.is<op::Return>()) passed = node.inputs;
    for (size_t index = 0; index < passed.size(); ++index) prefer(passed[index], index, !block.cold);
  }

  std::span<Node*> added_since(size_t count) { return graph_.copy<Node*>(std::span(live_).subspan(count)); }

  void add(Node* value) {
    if (value->is_constant() || value->mark == stamp_) return;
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
  Vector<Node*> live_;
  uint32_t stamp_ = 0;
};

}  // namespace

// One pass is enough unless a loop carries values backwards.
void find_liveness(Graph& graph) {
  const bool has_loop = std::ranges::any_of(graph.blocks, &Block::is_loop_head);
  Liveness liveness(graph);
  for (bool again = true; again;) {
    bool grew = false;
    for (size_t index = graph.blocks.size(); index-- > 0;) grew = liveness.visit(*graph.blocks[index]) || grew;
    again = grew && has_loop;
  }
}

}  // namespace clause::jit
