// vm/jit/ir/print.cpp: a graph as text, for --dump-ir. Terms are named v1, v2, ..., floats f1, ..., blocks b1, ...
#include "vm/data/print.h"

#include "vm/jit/ir/graph.h"
#include "vm/memory/literals.h"
#include "vm/term/callable.h"

namespace clause::jit {
namespace {

#define CLAUSE_TEXT(name, ...) #name,
constexpr const char* kOperationNames[] = {CLAUSE_IR_OPERATIONS(CLAUSE_TEXT)};
constexpr const char* kConditionNames[] = {CLAUSE_IR_CONDITIONS(CLAUSE_TEXT)};
#undef CLAUSE_TEXT

constexpr size_t kLongestConstant = 40;

std::string describe_word(Term word) {
  const bool is_term = word.is_small() || word.is_atom() || word.is_nil() || word.is_immediate_float() ||
                       (!word.is_immediate() && is_literal(word));
  if (is_term) return format_term(word).substr(0, kLongestConstant);
  return word.is_header() ? "header/" + std::to_string(word.header_size()) : "#" + std::to_string(word.bits());
}

std::string describe(const Node* value) {
  if (value == nullptr) return "_";
  if (!value->is_constant()) return (value->is_float ? "f" : "v") + std::to_string(value->id);
  return value->is_float ? std::to_string(std::bit_cast<double>(value->immediate)) : describe_word(value->constant());
}

// Only those whose counterpart in `filter` is needed.
std::string describe(std::span<Node* const> values, std::span<Node* const> filter = {}) {
  std::string text;
  for (size_t index = 0; index < values.size(); ++index) {
    if (!filter.empty() && !filter[index]->needed) continue;
    text += text.empty() ? "" : ", ";
    text += describe(values[index]);
  }
  return text;
}

std::string describe(const Edge& edge) {
  return "b" + std::to_string(edge.target->id) + "(" + describe(edge.arguments, edge.target->parameters) + ")";
}

std::string describe(const Node& node) {
  std::string text = "  ";
  if (node.has(kYields) && !node.unused) text += describe(&node) + " = ";
  if (node.op == Op::Test) {
    text += node.leaves_if ? "If " : "Unless ";
    text += kConditionNames[static_cast<size_t>(node.condition)];
  } else {
    text += kOperationNames[static_cast<size_t>(node.op)];
  }
  if (node.immediate != 0) text += "[" + std::to_string(node.immediate) + "]";
  if (node.callee != nullptr) text += " " + name_of(*node.callee);
  if (node.builtin != nullptr) text += " " + name_of(*node.builtin);
  text += " " + describe(node.inputs);
  for (const Case& item : node.cases) {
    text += "\n      " + describe_word(Term::from_bits(item.word)) + " -> " + describe(*item.edge);
  }
  if (node.edge != nullptr) {
    text += (node.raises ? " catch " + describe(node.edge->caught) : "") + " -> " + describe(*node.edge);
  }
  return text + "\n";
}

}  // namespace

std::string name_of(const Callable& callable) {
  return std::string(atom_text(callable.module_name)) + ":" + std::string(atom_text(callable.name)) + "/" +
         std::to_string(callable.arity);
}

std::string print(const Graph& graph) {
  std::string text = "function " + name_of(graph.function) + "\n";
  for (const Block* block : graph.blocks) {
    text += "b" + std::to_string(block->id) + "(" + describe(block->parameters, block->parameters) + "):";
    text += block->cold ? " cold\n" : "\n";
    for (const Node* node : block->nodes) text += describe(*node);
  }
  return text + "\n";
}

}  // namespace clause::jit
