// vm/jit/translate/merging.cpp: where paths meet, what differs between them becomes a parameter of a new block.
#include "vm/jit/translate/builder.h"

namespace clause::jit {
namespace {

bool is_same_value(const Node* left, const Node* right) {
  if (left == right) return true;
  return left->is_constant() && right->is_constant() && left->is_float == right->is_float &&
         left->constant().same_word(right->constant());
}

// One register, over all the paths that meet.
struct Joined {
  Value value;  // with no node if no path has set it
  bool differs = false;
  bool is_always_unboxed = true;
  bool position_differs = false;
  Type position_type;
};

Joined join(const Arrivals& arrivals, size_t index) {
  Joined joined;
  Value& value = joined.value;
  bool lacks_position = false;
  for (const Arrival& arrival : arrivals) {
    const Value& other = arrival.state.values[index];
    lacks_position = lacks_position || other.position == nullptr;
    // A register that only some paths set may still be read: compilers let a call that never returns run on into
    // whatever comes next, such as its handler.
    if (other.node == nullptr) {
      joined.differs = true;
      continue;
    }
    if (value.node == nullptr) {
      value = other;
      if (other.position != nullptr) joined.position_type = other.position->type;
    } else {
      value.type = value.type.either(other.type);
    }
    if (!is_same_value(other.node, value.node)) joined.differs = true;
    if (!other.node->is_float) joined.is_always_unboxed = false;
    if (other.unboxed != value.unboxed) value.unboxed = nullptr;
    if (lacks_position) continue;
    if (!is_same_value(other.position, value.position)) joined.position_differs = true;
    joined.position_type = joined.position_type.either(other.position->type);
  }
  if (lacks_position) value.position = nullptr;
  return joined;
}

// Whether two registers hold the same value on every path.
bool are_twins(const Arrivals& arrivals, size_t first, size_t second) {
  return std::ranges::all_of(arrivals, [&](const Arrival& arrival) {
    return arrival.state.values[first].node == arrival.state.values[second].node;
  });
}

void keep_common_words(const Arrivals& arrivals, State& merged) {
  for (KnownWord& word : merged.words) {
    for (const Arrival& arrival : arrivals) {
      const KnownWord* other = arrival.state.find_word(word.object, word.index);
      if (other == nullptr || !is_same_value(other->node, word.node)) {
        word.object = nullptr;
        break;
      }
      word.type = word.type.either(other->type);
    }
  }
  std::erase_if(merged.words, [](const KnownWord& word) { return word.object == nullptr; });
}

// A loop has paths that are yet to be seen, so there every register differs, and nothing is known about it.
State join_states(Graph& graph, const Arrivals& arrivals, bool is_loop, Block& block, Vector<Carried>& carried) {
  State merged = arrivals[0].state.copy();
  keep_common_words(arrivals, merged);
  for (size_t index = 0; index < merged.values.size(); ++index) {
    const Joined joined = join(arrivals, index);
    Value& value = merged.values[index] = joined.value;
    if (value.node == nullptr) continue;
    if (is_loop) {
      value = graph.add_parameter(block);
      carried.push_back({index});
      continue;
    }
    if (!joined.differs && !(value.position != nullptr && joined.position_differs)) continue;
    const auto is_twin = [&](const Carried& earlier) { return are_twins(arrivals, earlier.index, index); };
    if (const auto twin = std::ranges::find_if(carried, is_twin); twin != carried.end()) {
      value = merged.values[twin->index];
      continue;
    }
    if (joined.differs) {
      value.node = graph.add_parameter(block, value.type, joined.is_always_unboxed);
      value.unboxed = nullptr;
      carried.push_back({index});
    }
    if (value.position != nullptr && joined.position_differs) {
      value.position = graph.add_parameter(block, joined.position_type);
      carried.push_back({index, /*is_position=*/true});
    }
  }
  return merged;
}

}  // namespace

// Starts a block at which the arrivals meet, and makes it the current path.
Junction Builder::merge(Arrivals& arrivals, Heat heat, bool is_loop) {
  const auto is_cold_edge = [](const Arrival& arrival) { return arrival.edge->cold; };
  Block* block = graph.make_block(heat == Heat::cold || std::ranges::all_of(arrivals, is_cold_edge));
  block->is_loop_head = is_loop;
  Vector<Carried> carried(&graph.arena);
  const bool is_only_path = arrivals.size() == 1 && !is_loop;
  state = is_only_path ? std::move(arrivals[0].state) : join_states(graph, arrivals, is_loop, *block, carried);
  const Junction junction{block, graph.copy<Carried>(carried)};
  for (Arrival& arrival : arrivals) connect(arrival, junction);
  block_ = graph.place(block);  // after those that connecting has added
  return junction;
}

// Gives the edge its target and arguments, by way of a block that boxes floats if there are any to box.
void Builder::connect(Arrival& arrival, const Junction& junction) {
  Block& target = *junction.block;
  Edge* edge = arrival.edge;
  Block* boxing = nullptr;
  const std::span<Node*> arguments = graph.make_array<Node*>(junction.carried.size());
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Value& value = arrival.state.values[junction.carried[index].index];
    const bool takes_float = target.parameters[index]->is_float;
    Node* argument = junction.carried[index].is_position ? value.position : value.node;
    if (argument == nullptr) argument = takes_float ? float_constant(0) : constant(Term::nil());
    if (takes_float && !argument->is_float) argument = value.unboxed;
    if (argument->is_float && !takes_float) {
      if (boxing == nullptr) boxing = graph.place(graph.make_block(edge->cold || target.cold));
      argument = boxing->nodes.emplace_back(graph.make_node(op::Box{argument}));
      argument->origin = origin();
    }
    arguments[index] = argument;
  }
  if (boxing != nullptr) {
    edge->target = boxing;
    boxing->incoming.push_back(edge);
    edge = graph.make<Edge>();
    boxing->nodes.emplace_back(graph.make_node(op::Goto{}))->edge = edge;
    edge->cold = boxing->cold;
  }
  edge->target = &target;
  edge->arguments = arguments;
  target.incoming.push_back(edge);
}

}  // namespace clause::jit
