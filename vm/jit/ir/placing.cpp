// vm/jit/ir/placing.cpp: the passes that say when things are done: heap checks, and costly values.
#include "vm/jit/ir/analysis.h"

namespace clause::jit {
namespace {

size_t words_built(const Node& node) {
  if (node.is<op::Build>()) return node.as<op::Build>().words.size();
  return node.is<op::Rebuild>() ? node.as<op::Rebuild>().words.size() : 0;
}

// Moves a node down, into another block if only that block's edge needs it. A pattern such as
// <<Part:Size/binary, $", Rest/binary>> would otherwise copy Part before it looks for the quote.
void sink(Block& block, size_t index) {
  Node* const value = block.nodes[index];
  for (; index + 1 < block.nodes.size(); ++index) {
    const Node& next = *block.nodes[index + 1];
    if (next.has(kClobbers) || next.is<op::Switch>() || contains(next.inputs, value)) return;
    if (next.is<op::Clone>()) return;  // what is stored into the copy must not be younger than it
    const Edge* edge = next.edge;
    if (edge != nullptr && contains(edge->arguments, value)) return;
    if (edge != nullptr && edge->target != nullptr && contains(edge->target->live_in, value)) {
      if (next.raises || edge->target->incoming.size() != 1 || !contains(next.last_edge_uses, value)) return;
      block.nodes.erase(block.nodes.begin() + static_cast<ptrdiff_t>(index));
      edge->target->nodes.insert(edge->target->nodes.begin(), value);
      return;
    }
    if (next.has(kEnds)) return;
    std::swap(block.nodes[index], block.nodes[index + 1]);
  }
}

}  // namespace

// Only nodes that read no other such node, so that the liveness from before the first move holds for all.
void sink_movable_nodes(Graph& graph) {
  const auto may_sink = [](const Node* node) { return node->has(kMovable); };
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

void reserve_heap(Graph& graph) {
  for (Block* block : graph.blocks) {
    NodeOf<op::Reserve>* reservation = nullptr;
    for (size_t index = 0; index < block->nodes.size(); ++index) {
      const Node& node = *block->nodes[index];
      if (node.has(kAllocates)) reservation = nullptr;
      const size_t words = words_built(node);
      if (words == 0) continue;
      if (reservation == nullptr) {
        reservation = graph.make_node(op::Reserve{0});
        reservation->origin = node.origin;
        block->nodes.insert(block->nodes.begin() + static_cast<ptrdiff_t>(index++), reservation);
      }
      reservation->operation.words += static_cast<uint32_t>(words);
    }
  }
}

}  // namespace clause::jit
