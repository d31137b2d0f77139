// vm/jit/ir/print.cpp: a graph as text, for --dump-ir. Terms are named v1, v2, ..., floats f1, ..., blocks b1, ..., in
// the order in which they appear.
#include "vm/data/print.h"

#include <map>

#include "vm/jit/ir/graph.h"
#include "vm/memory/literals.h"
#include "vm/term/callable.h"

namespace clause::jit {
namespace {

constexpr size_t kLongestConstant = 40;

std::string describe_word(Term word) {
  const bool is_term = word.is_atom() || word.is_nil() || word.is_immediate_float() ||
                       (word.is_small() && std::abs(word.as_small()) <= INT32_MAX) ||
                       (!word.is_immediate() && is_literal(word));
  if (is_term) return format_term(word).substr(0, kLongestConstant);
  return word.is_header() ? "header/" + std::to_string(word.header_size()) : "#" + std::to_string(word.bits());
}

// Such a constant has the tag of a small, but not its type.
bool is_address(const Node& constant) {
  constexpr uint64_t kLowestAddress = 4096;
  return constant.constant().is_small() && !constant.type.is(kSmall) && constant.constant().bits() >= kLowestAddress;
}

std::string describe_kinds(Kinds kinds) {
  constexpr std::pair<Kinds, const char*> kNames[] = {
      {kNumber, "number"}, {kInteger, "integer"},     {kSmall, "small"}, {kBig, "big"},   {kFloat, "float"},
      {kAtom, "atom"},     {kBoolean, "boolean"},     {kNil, "nil"},     {kCons, "cons"}, {kTuple, "tuple"},
      {kMap, "map"},       {kBitstring, "bitstring"}, {kFun, "fun"},     {kPid, "pid"},   {kPort, "port"},
      {kRecord, "record"}, {kReference, "reference"}};
  std::string text;
  for (const auto& [named, name] : kNames) {
    if (!within(named, kinds)) continue;
    text += (text.empty() ? "" : "|") + std::string(name);
    kinds &= ~named;
  }
  return text;
}

std::string describe(const Callee& callee) {
  constexpr const char* kNames[] = {"self", "", "fun", "through"};
  return callee.callable != nullptr ? name_of(*callee.callable) : kNames[static_cast<size_t>(callee.kind)];
}

std::string at(int32_t offset) { return "[" + std::to_string((offset + kWordBytes - 1) / kWordBytes) + "]"; }

// What is printed for an operation before its inputs: by default, its name.
template <class T>
std::string title(const std::string& name, const T& /*operation*/) {
  return name;
}

std::string title(const std::string& name, const op::Load& load) { return name + at(load.offset); }
std::string title(const std::string& name, const op::Store& store) { return name + at(store.offset); }
std::string title(const std::string& name, const op::Reserve& room) { return name + " " + std::to_string(room.words); }
std::string title(const std::string& name, const op::Call& call) { return name + " " + describe(call.callee); }
std::string title(const std::string& name, const op::TailCall& call) { return name + " " + describe(call.callee); }
std::string title(const std::string& name, const op::CallBuiltin& call) { return name + " " + name_of(*call.builtin); }
std::string title(const std::string& name, const op::TailBuiltin& call) { return name + " " + name_of(*call.builtin); }

std::string title(const std::string& name, const op::Helper& call) {
  return name + " " + (call.builtin != nullptr ? name_of(*call.builtin) : call.name);
}

std::string title(const std::string& /*name*/, const op::Arithmetic& arithmetic) {
  constexpr const char* kNames[] = {"Add", "Subtract", "Multiply", "Divide",    "Remainder",
                                    "And", "Or",       "Xor",      "ShiftLeft", "ShiftRight"};
  return kNames[static_cast<size_t>(arithmetic.operation)] + std::string(arithmetic.fallback != nullptr ? " any" : "");
}

std::string title(const std::string& /*name*/, const op::FloatArithmetic& arithmetic) {
  constexpr const char* kNames[] = {"Add", "Subtract", "Multiply", "Divide", "Negate", "Absolute", "Root"};
  return "Float" + std::string(kNames[static_cast<size_t>(arithmetic.operation)]);
}

std::string title(const std::string& name, const op::ReadBits& read) {
  return name + " " + std::to_string(read.bits) + (read.starts_on_byte ? " aligned" : "");
}

std::string title(const std::string& name, const op::DictionaryEntry& entry) {
  return name + " " + describe_word(entry.key);
}

std::string title(const std::string& /*name*/, const op::HasKinds& test) { return "Is " + describe_kinds(test.wanted); }

std::string title(const std::string& name, const op::HasHeader& test) {
  const std::string size = test.width == Width::bits64 ? "/" + std::to_string(test.header.header_size()) : "";
  return name + size + (test.first_word.is_none() ? "" : " " + describe_word(test.first_word));
}

std::string title(const std::string& name, const op::HasWord& test) {
  return name + at(test.offset) + " " + (test.word.is_small() ? "address" : describe_word(test.word));
}

std::string title(const std::string& /*name*/, const op::Compare& test) {
  constexpr const char* kNames[] = {"SameWord", "Below", "Same", "Equal", "Less"};
  constexpr const char* kReversedNames[] = {"SameWord", "Above", "Same", "Equal", "Greater"};
  return (test.is_reversed ? kReversedNames : kNames)[static_cast<size_t>(test.relation)];
}

std::string title_of(const Node& node) {
  switch (node.op) {
#define CLAUSE_TITLE(name) \
  case Op::name: return title(#name, node.as<op::name>());
    CLAUSE_OPERATIONS(CLAUSE_TITLE)
#undef CLAUSE_TITLE
  }
  return {};
}

bool is_test(const Node& node) { return node.op >= Op::HasKinds && node.op <= Op::Exhausted; }

class Printer {
public:
  explicit Printer(const Graph& graph) : graph_(graph) {}

  std::string print(const Block& block) {
    std::string text = "b" + std::to_string(block.id) + "(" + list(block.parameters, block.parameters) + "):";
    text += block.cold ? " cold\n" : "\n";
    for (const Node* node : block.nodes) text += print(*node);
    return text;
  }

private:
  std::string name(const Node* value) {
    if (value == nullptr) return "_";
    if (value->is_constant() && value->is_float) return std::to_string(std::bit_cast<double>(value->constant().bits()));
    if (value->is_constant() && is_address(*value)) return "address";
    if (value->is_constant()) return describe_word(value->constant());
    const size_t number = numbers_.try_emplace(value, numbers_.size()).first->second;
    return (value->is_float ? "f" : "v") + std::to_string(number);
  }

  // Only those whose counterpart in `filter` is needed.
  std::string list(std::span<Node* const> values, std::span<Node* const> filter = {}) {
    std::string text;
    for (size_t index = 0; index < values.size(); ++index) {
      if (!filter.empty() && !filter[index]->needed) continue;
      text += text.empty() ? "" : ", ";
      text += name(values[index]);
    }
    return text;
  }

  std::string print(const Edge& edge) {
    if (edge.exit != nullptr) return "exit(" + list(edge.arguments) + ")";
    return "b" + std::to_string(edge.target->id) + "(" + list(edge.arguments, edge.target->parameters) + ")";
  }

  std::string print(const Node& node) {
    std::string text = "  ";
    if (node.has(kYields) && !node.unused) text += name(&node) + " = ";
    if (is_test(node)) text += node.leaves_if ? "If " : "Unless ";
    if (std::ranges::count(graph_.linear_calls, &node) != 0) text += "Linear";
    text += title_of(node);
    if (node.is<op::Rebuild>()) {
      text += " " + name(node.as<op::Rebuild>().original);
      text += ": " + list(node.as<op::Rebuild>().words);
    } else if (!node.inputs.empty()) {
      text += " " + list(node.inputs);
    }
    if (node.is<op::Switch>()) {
      for (const Case& item : node.as<op::Switch>().cases) {
        text += "\n      " + describe_word(Term::from_bits(item.word)) + " -> " + print(*item.edge);
      }
      text += "\n      _";
    }
    if (node.edge != nullptr && node.raises) text += " catch " + list(node.edge->caught);
    if (node.edge != nullptr && node.edge->untraced != 0) text += " untraced";
    if (node.edge != nullptr) text += " -> " + print(*node.edge);
    return text + "\n";
  }

  const Graph& graph_;
  std::map<const Node*, size_t> numbers_;
};

}  // namespace

std::string name_of(const Callable& callable) {
  return std::string(atom_text(callable.module_name)) + ":" + std::string(atom_text(callable.name)) + "/" +
         std::to_string(callable.arity);
}

std::string name_of(const Unit& unit) {
  return name_of(*unit.function) + (unit.body != nullptr ? " for " + name_of(*unit.body) : "");
}

std::string print(const Graph& graph) {
  std::string text = "function " + name_of(graph.unit) + "\n";
  Printer printer(graph);
  for (const Block* block : graph.blocks) text += printer.print(*block);
  return text + "\n";
}

}  // namespace clause::jit
