// vm/jit/build/flow.cpp: following paths through a routine, and merging them where they meet.
#include <algorithm>

#include "vm/jit/build/builder.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;

bool is_same_constant(const Node& left, const Node& right) {
  return left.is_constant() && right.is_constant() && left.is_float == right.is_float &&
         left.immediate == right.immediate;
}

// One register, over all the paths that meet.
struct Joined {
  Value value;  // with no node if no path has set it
  bool differs = false;
  bool is_always_unboxed = true;
};

Joined join(const Arrivals& arrivals, size_t index) {
  Joined joined;
  Value& value = joined.value;
  for (const Arrival& arrival : arrivals) {
    const Value& other = arrival.state.values[index];
    // A register that only some paths set may still be read: compilers let a call that never returns run on into
    // whatever comes next, such as its handler.
    if (other.node == nullptr) {
      joined.differs = true;
      continue;
    }
    if (value.node == nullptr) value = other;
    if (other.node != value.node && !is_same_constant(*other.node, *value.node)) joined.differs = true;
    if (!other.node->is_float) joined.is_always_unboxed = false;
    if (other.unboxed != value.unboxed) value.unboxed = nullptr;
    value.type = value.type.either(other.type);
  }
  return joined;
}

// Whether two registers hold the same value on every path.
bool are_twins(const Arrivals& arrivals, size_t first, size_t second) {
  return std::ranges::all_of(arrivals, [&](const Arrival& arrival) {
    return arrival.state.values[first].node == arrival.state.values[second].node;
  });
}

}  // namespace

bool build_graph(Graph& graph) { return Builder(graph).build(); }

bool Builder::build() {
  const Routine& routine = routine_of(graph_.function);
  graph_.modules.push_back(graph_.function.module.status);
  Scope& scope = scopes_.emplace_back(Scope{routine, outline_of(routine)});
  here_ = next_ = {&scope};
  block_ = graph_.add_block(/*cold=*/false);
  state_.values.resize(scope.end());
  for (uint32_t index = 0; index < graph_.function.arity; ++index) {
    if (index >= kArgumentRegisters) {
      x(index) = value_of(add(Op::Argument, {}, index));
      continue;
    }
    Node* parameter = block_->parameters.emplace_back(graph_.make_node(Op::Parameter));
    parameter->owner = block_;
    parameter->immediate = index;
    x(index) = value_of(parameter);
  }
  run(scope);
  return !beyond_limits_;
}

// Translates each step that some path reaches: first in the ordinary copy, then in the generic one if a guess made it.
void Builder::run(Scope& scope) {
  const Routine& routine = scope.routine;
  scope.arrivals.resize(routine.steps.size());
  std::fill_n(state_.values.begin() + static_cast<ptrdiff_t>(scope.base + routine.register_count), routine.slot_count,
              constant(Term::nil()));
  graph_.has_loop = graph_.has_loop || scope.outline.has_loop;
  for (const bool generic : {false, true}) {
    if (generic && scope.arrivals.size() == routine.steps.size()) break;
    for (const uint32_t index : scope.outline.order) {
      if (!start({&scope, index, generic})) continue;
      translate();
      finish_step();
    }
  }
}

// Gives whether any path leads to the step.
bool Builder::start(Position position) {
  Scope& scope = *position.scope;
  const size_t index = scope.index_of(position);
  const bool falls_in = block_ != nullptr && next_ == position;
  const bool is_loop_head = scope.outline.is_loop_head[position.step];
  const bool is_rare = scope.outline.is_rare[position.step] || position.generic;
  if (scope.arrivals[index].empty() && !falls_in) return false;
  if (!scope.arrivals[index].empty() || is_loop_head || (is_rare && !block_->cold)) {
    end_path();
    here_ = position;
    Arrivals arrivals = std::move(scope.arrivals[index]);
    merge(arrivals, is_rare ? Heat::cold : Heat::hot, is_loop_head ? &scope.loops[index] : nullptr);
  }
  here_ = position;
  next_ = position.following();
  return true;
}

// Starts a block at which the arrivals meet, and makes it the current path.
void Builder::merge(Arrivals& arrivals, Heat heat, Scope::Loop* loop) {
  Block* block = graph_.make<Block>(&graph_.arena);
  block->cold = heat == Heat::cold || std::ranges::all_of(arrivals, [](const Arrival& one) { return one.edge->cold; });
  std::vector<size_t> differing;
  const bool is_only_path = arrivals.size() == 1 && loop == nullptr;
  state_ = is_only_path ? std::move(arrivals[0].state) : join_states(arrivals, loop != nullptr, *block, differing);
  // Connecting may add blocks, which must come before this one.
  for (Arrival& arrival : arrivals) connect(arrival, *block, differing);
  block->id = static_cast<uint32_t>(graph_.blocks.size());
  graph_.blocks.push_back(block);
  if (loop != nullptr) *loop = {block, std::move(differing)};
  block_ = block;
}

// Gives the block a parameter for each register that differs between the paths, and lists those in `differing`. A loop
// has paths that are yet to be seen, so there every register differs, and nothing is known about it.
State Builder::join_states(const Arrivals& arrivals, bool is_loop, Block& block, std::vector<size_t>& differing) {
  State merged = arrivals[0].state;
  for (size_t index = 0; index < merged.values.size(); ++index) {
    const Joined joined = join(arrivals, index);
    Value& value = merged.values[index] = joined.value;
    if (value.node == nullptr || (!joined.differs && !is_loop)) continue;
    const auto is_twin = [&](size_t earlier) { return !is_loop && are_twins(arrivals, earlier, index); };
    if (const auto twin = std::ranges::find_if(differing, is_twin); twin != differing.end()) {
      value = merged.values[*twin];
      continue;
    }
    Node* parameter = block.parameters.emplace_back(graph_.make_node(Op::Parameter));
    parameter->owner = &block;
    parameter->immediate = std::ssize(differing);
    if (!is_loop) {
      parameter->is_float = joined.is_always_unboxed;
      parameter->type = value.type;
    }
    differing.push_back(index);
    value = value_of(parameter);
  }
  const auto is_elsewhere = [&](const Arrival& arrival) {
    return arrival.state.context != merged.context || arrival.state.position != merged.position;
  };
  if (is_loop || std::ranges::any_of(arrivals, is_elsewhere)) merged.context = merged.position = nullptr;
  return merged;
}

// Gives the edge its target and arguments, by way of a block that boxes floats if there are any to box.
void Builder::connect(Arrival& arrival, Block& target, std::span<const size_t> values) {
  Edge* edge = arrival.edge;
  Block* boxing = nullptr;
  std::vector<Node*> arguments;
  for (const size_t index : values) {
    Node* argument = arrival.state.values[index].node;
    const bool takes_float = target.parameters[arguments.size()]->is_float;
    if (argument == nullptr) argument = takes_float ? float_constant(0) : constant(Term::nil()).node;
    if (argument->is_float && !takes_float) {
      if (boxing == nullptr) boxing = graph_.add_block(edge->cold || target.cold);
      argument = boxing->nodes.emplace_back(graph_.make_node(Op::Box, {&argument, 1}));
      argument->origin = origin();
    }
    arguments.push_back(argument);
  }
  if (boxing != nullptr) {
    edge->target = boxing;
    boxing->incoming.push_back(edge);
    edge = graph_.make<Edge>();
    boxing->nodes.emplace_back(graph_.make_node(Op::Goto))->edge = edge;
    edge->cold = boxing->cold;
  }
  edge->target = &target;
  edge->arguments = graph_.copy<Node*>(arguments);
  target.incoming.push_back(edge);
}

// Gives the first step from here that needs a node. It stops at a loop's head, which all paths must enter alike.
Position Builder::run_ahead(Position position, State& state) {
  while (!position.scope->outline.is_loop_head[position.step]) {
    const std::optional<Position> next = settle_step(position, state);
    if (!next) break;
    position = *next;
  }
  return position;
}

// Does the step if that takes no node, and gives the one after it.
std::optional<Position> Builder::settle_step(Position position, State& state) {
  const Scope& scope = *position.scope;
  const Step& step = scope.routine.steps[position.step];
  const StepOperand* operands = step.operands;
  const auto forward = [&](size_t word, size_t target) -> std::optional<Position> {
    const std::optional<Value> known = known_word(read(scope, state, operands[0]), word);
    if (!known) return std::nullopt;
    place_of(scope, state, operands[target]) = *known;
    return position.following();
  };
  switch (step.opcode) {
    case Opcode::Move: place_of(scope, state, operands[1]) = read(scope, state, operands[0]); break;
    case Opcode::Swap: std::swap(place_of(scope, state, operands[0]), place_of(scope, state, operands[1])); break;
    case Opcode::Jump: return label_of(position, operands[0].label);
    case Opcode::Return: {
      const Position to = scope.return_to;
      if (to.scope == nullptr) return std::nullopt;
      state.values[to.scope->base] = state.values[scope.base];
      state.values.resize(to.scope->end());
      return to;
    }
    case Opcode::GetHead: return forward(0, 1);
    case Opcode::GetTail: return forward(1, 1);
    case Opcode::GetElement: return forward(operands[1].number + 1, 2);
    case Opcode::SelectValue:
    case Opcode::SelectArity: return settle_select(position, state);
    default: {
      const std::optional<Predicate> predicate = predicate_of(position, state);
      const std::optional<bool> truth = predicate ? decide(*predicate) : std::nullopt;
      if (!truth) return std::nullopt;
      if (!*truth) return label_of(position, operands[0].label);
    }
  }
  return position.following();
}

// Joins a loop that has been started; any other arrival waits for its step's turn.
void Builder::arrive(Position position, Edge* edge, State state) {
  Scope& scope = *position.scope;
  Arrival arrival{edge, std::move(state)};
  const auto loop = scope.loops.find(scope.index_of(position));
  if (loop != scope.loops.end()) {
    connect(arrival, *loop->second.head, loop->second.values);
  } else {
    // A step whose turn has passed is reached only by a jump into the middle of a loop, which no compiler emits.
    const bool same_copy = position.scope == here_.scope && position.generic == here_.generic;
    if (same_copy && scope.outline.rank[position.step] < scope.outline.rank[here_.step]) beyond_limits_ = true;
    scope.arrivals[scope.index_of(position)].push_back(std::move(arrival));
  }
}

// An edge from the current path.
Edge* Builder::leave(const Exit& exit, State state) {
  if (block_ == nullptr) return nullptr;
  Edge* edge = graph_.make<Edge>();
  edge->cold = block_->cold;
  if (exit.detour != nullptr) {
    exit.detour->push_back({edge, std::move(state)});
  } else {
    const Position position = run_ahead(exit.position, state);
    arrive(position, edge, std::move(state));
  }
  return edge;
}

void Builder::go_to(const Exit& exit) {
  add(Op::Goto, {})->edge = leave(exit, state_);
  block_ = nullptr;
}

// The path goes on unless it has closed a loop or come to the function's end.
void Builder::finish_step() {
  if (block_ == nullptr) return;
  next_ = run_ahead(next_, state_);
  const Scope& scope = *next_.scope;
  if (scope.loops.contains(scope.index_of(next_))) {
    end_path();
  } else if (scope.routine.steps[next_.step].opcode == Opcode::Return && scope.return_to.scope == nullptr) {
    // Cheaper to repeat than to jump to.
    const Value result = state_.values[scope.base];
    add(Op::Return, {term(result)});
    block_ = nullptr;
  }
}

// Leaves the current path as an arrival at the next step.
void Builder::end_path() {
  if (block_ == nullptr) return;
  Edge* edge = add(Op::Goto, {})->edge = graph_.make<Edge>();
  edge->cold = block_->cold;
  block_ = nullptr;
  arrive(next_, edge, std::move(state_));
}

}  // namespace clause::jit
