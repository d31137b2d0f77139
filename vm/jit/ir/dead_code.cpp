// vm/jit/ir/dead_code.cpp: finds the nodes that are needed, and the values that each side exit needs.
#include "vm/jit/ir/analysis.h"

namespace clause::jit {
namespace {

// How deeply an exit makes terms itself. It makes a shared part once for each use, so there must be a limit.
constexpr int kDeepestRemaking = 3;

// A match context changes, so there must be only one of it.
bool can_be_remade(const Node& node) {
  return (node.is<op::Build>() || node.is<op::Rebuild>() || node.is<op::Box>()) && !node.type.is(kContext);
}

class Marker {
public:
  explicit Marker(Graph& graph) : graph_(graph), work_(&graph.arena), exits_(&graph.arena), leaves_(&graph.arena) {}

  void run() {
    for (const Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        if (!node->has(kPure) || node->edge != nullptr || node->raises) need(node);
        each_edge(*node, [&](Edge& edge) {
          if (edge.exit != nullptr && (exits_.empty() || exits_.back() != &edge)) exits_.push_back(&edge);
        });
      }
    }
    spread();
    for (const Edge* edge : exits_) each_value(*edge->exit, [&](Node* value) { need_for_exit(value, 0); });
    spread();
    for (Edge* edge : exits_) {
      leaves_.clear();
      each_value(*edge->exit, [&](Node* value) { add_leaves(value); });
      edge->arguments = graph_.copy<Node*>(leaves_);
    }
  }

private:
  template <class Visit>
  static void each_value(const SideExit& exit, Visit visit) {
    for (const SideExit::Frame& frame : exit.frames) {
      for (const SideExit::Register& held : frame.registers) visit(held.value);
    }
  }

  void need(Node* node) {
    if (!std::exchange(node->needed, true)) work_.push_back(node);
  }

  // All that a needed node reads is needed, through block parameters too.
  void spread() {
    while (!work_.empty()) {
      const Node* node = work_.back();
      work_.pop_back();
      for (Node* input : node->inputs) need(input);
      if (!node->is<op::Parameter>()) continue;
      const auto& [block, index] = node->as<op::Parameter>();
      for (const Edge* edge : block->incoming) need(edge->arguments[index]);
    }
  }

  void need_for_exit(Node* value, int depth) {
    if (value->needed) return;
    if (depth == kDeepestRemaking || !can_be_remade(*value)) return need(value);
    for (Node* input : value->inputs) need_for_exit(input, depth + 1);
  }

  void add_leaves(Node* value) {
    if (value->is_constant()) return;
    if (value->needed) return leaves_.push_back(value);
    for (Node* input : value->inputs) add_leaves(input);
  }

  Graph& graph_;
  Vector<Node*> work_;
  Vector<Edge*> exits_;
  Vector<Node*> leaves_;
};

}  // namespace

void drop_unneeded(Graph& graph) {
  Marker(graph).run();
  for (Block* block : graph.blocks) std::erase_if(block->nodes, [](const Node* node) { return !node->needed; });
}

}  // namespace clause::jit
