// vm/jit/ir/float_checks.cpp: one test for overflow serves a whole chain of float operations.
//
// An infinity or a NaN makes every result that is computed from it one too, unless it is a divisor. So only the end of
// a chain is tested. Until then each side exit goes back to the chain's start, and the interpreter repeats the steps
// one by one. That is safe because nothing with an effect lies between them.
#include "vm/jit/ir/analysis.h"

namespace clause::jit {
namespace {

bool has_side_exit(const Node& node) { return node.edge != nullptr && node.edge->exit != nullptr; }

bool can_be_repeated(const Node& node) {
  if (node.is<op::IsFinite>() || (node.is<op::Unbox>() && node.edge != nullptr)) return has_side_exit(node);
  return node.has(kPure) && !node.has(kAllocates) && node.edge == nullptr && !node.raises;
}

// Gives, for each test that a later one makes needless, the index of that one; and zero for all other nodes.
std::span<size_t> find_later_tests(Graph& graph, const Block& block) {
  const std::span later_tests = graph.make_array<size_t>(block.nodes.size());
  using Tested = std::pair<const Node*, size_t>;
  Vector<Tested> tested(&graph.arena);
  const auto test_of = [&](const Node* value) {
    const auto found = std::ranges::find(tested, value, &Tested::first);
    return found != tested.end() ? found->second : 0;
  };
  for (size_t index = block.nodes.size(); index-- > 0;) {
    const Node& node = *block.nodes[index];
    if (!can_be_repeated(node)) {
      tested.clear();
    } else if (node.is<op::IsFinite>()) {
      const Node* number = node.as<op::IsFinite>().number;
      later_tests[index] = test_of(number);
      if (later_tests[index] == 0) tested.emplace_back(number, index);
    } else if (const size_t test = node.is<op::FloatArithmetic>() ? test_of(&node) : 0; test != 0) {
      const auto& [operation, left, right] = node.as<op::FloatArithmetic>();
      tested.emplace_back(left, test);
      if (operation != op::FloatArithmetic::Operator::divide) tested.emplace_back(right, test);
    }
  }
  return later_tests;
}

void merge_in(Graph& graph, Block& block) {
  const std::span later_tests = find_later_tests(graph, block);
  const Edge* start_of_chain = nullptr;
  size_t end_of_chain = 0;
  for (size_t index = 0; index < block.nodes.size(); ++index) {
    Node*& node = block.nodes[index];
    if (index > end_of_chain) start_of_chain = nullptr;
    if (later_tests[index] != 0) {
      if (start_of_chain == nullptr) start_of_chain = node->edge;
      end_of_chain = std::max(end_of_chain, later_tests[index]);
      node = nullptr;
    } else if (start_of_chain != nullptr && node->edge != nullptr) {
      node->edge = graph.make<Edge>(*start_of_chain);
    }
  }
  std::erase(block.nodes, nullptr);
}

}  // namespace

void merge_float_checks(Graph& graph) {
  for (Block* block : graph.blocks) {
    if (std::ranges::count_if(block->nodes, &Node::is<op::IsFinite>) > 1) merge_in(graph, *block);
  }
}

}  // namespace clause::jit
