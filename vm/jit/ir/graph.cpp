// vm/jit/ir/graph.cpp: making the parts of a graph.
#include "vm/jit/ir/graph.h"

#include "vm/code/module.h"

namespace clause::jit {
namespace {

// Enough for most graphs, and used again by the thread's next, so that compiling seldom calls malloc.
constexpr size_t kFirstArenaBytes = size_t{256} * 1024;

void* first_arena_block() {
  thread_local const std::unique_ptr<std::byte[]> block(new std::byte[kFirstArenaBytes]);
  return block.get();
}

}  // namespace

Graph::Graph(const Unit& compiled, Effort wanted)
    : arena(first_arena_block(), kFirstArenaBytes), unit(compiled), effort(wanted) {
  note_use_of(unit.function->module);
  if (unit.body != nullptr) note_use_of(unit.body->module);
}

Block* Graph::make_block(bool cold) {
  Block* block = make<Block>(&arena);
  block->cold = cold;
  block->nodes.reserve(8);
  return block;
}

Block* Graph::place(Block* block) {
  block->id = static_cast<uint32_t>(blocks.size());
  return blocks.emplace_back(block);
}

Node* Graph::add_parameter(Block& block, const Type& type, bool is_float) {
  Node* parameter = make_node(op::Parameter{&block, static_cast<uint32_t>(block.parameters.size())});
  parameter->type = type;
  parameter->is_float = is_float;
  return block.parameters.emplace_back(parameter);
}

void Graph::note_use_of(const Module& module) {
  if (std::ranges::find(modules, module.status) == modules.end()) modules.push_back(module.status);
}

// Leaves out the null ones.
std::span<Node*> Graph::gather(std::initializer_list<std::span<Node* const>> parts) {
  size_t most = 0;
  for (const auto part : parts) most += part.size();
  const std::span<Node*> all = make_array<Node*>(most);
  size_t count = 0;
  for (const auto part : parts) {
    for (Node* input : part) {
      if (input != nullptr) all[count++] = input;
    }
  }
  return all.first(count);
}

}  // namespace clause::jit
