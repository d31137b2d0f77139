// vm/jit/translate/flow.cpp: following paths through a routine, and into the calls that are inlined.
#include "vm/jit/translate/builder.h"
#include "vm/jit/translate/translations.h"

namespace clause::jit {

bool Scope::is_live(uint32_t step, size_t index) const {
  if (index < first_slot()) return live[step].x.contains(index - base);
  if (index < first_float()) return live[step].y.contains(index - first_slot());
  return live[step].floats.contains(index - first_float());
}

Value& Builder::place_of(const StepOperand& operand) {
  return state
      .values[(operand.place.bank == StepOperand::kSlots ? scope().first_slot() : scope().base) + operand.place.index];
}

// Also takes in the compiler's hint about the operand's type.
Value Builder::read(const StepOperand& operand) {
  const Routine& routine = scope().routine;
  if (operand.place.bank == StepOperand::kConstants) return constant(routine.constants[operand.place.index]);
  const Value& value = place_of(operand);
  if (value.node == nullptr) return constant(Term::nil());
  if (operand.place.hint != 0)
    state.refine(value.node, Type::of(routine.function->module.image.hints[operand.place.hint]));
  return value;
}

Vector<Value> Builder::first_x_values(size_t count) {
  Vector<Value> values(&graph.arena);
  values.reserve(count);
  for (size_t index = 0; index < count; ++index) {
    const bool is_set = index < scope().routine.register_count && x(index).node != nullptr;
    values.push_back(is_set ? x(index) : Value(constant(Term::nil())));
  }
  return values;
}

void Builder::clobber(const Scope& scope, State& known) {
  std::ranges::fill(std::span(known.values).subspan(scope.base, scope.routine.register_count), Value());
  std::ranges::fill(std::span(known.values).subspan(scope.first_float(), scope.routine.float_count), Value());
}

void Builder::run_function() {
  const Function& function = *graph.unit.function;
  Scope& scope = open_scope(routine_of(function), 0);
  block_ = graph.place(graph.make_block(/*cold=*/false));
  move_to({&scope});
  Vector<Value> arguments(&graph.arena);
  for (uint32_t index = 0; index < function.arity; ++index) {
    arguments.emplace_back(index < kArgumentRegisters ? graph.add_parameter(*block_) : add(op::Argument{index}));
  }
  enter_scope(scope, arguments);
  Block& entry = *block_;
  if (graph.effort == Effort::quick) require(op::HasProvedHot{}, false, Exit(Exit::Kind::unseen_case));
  translate_entry(*this);
  run(scope);
  if (!turns_.empty()) run_self_loop();
  if (!graph.could_be_better) std::erase_if(entry.nodes, [](const Node* node) { return node->is<op::HasProvedHot>(); });
}

bool Builder::affords_effort() {
  graph.could_be_better = graph.effort == Effort::quick;
  return graph.effort == Effort::thorough;
}

// Scopes of one routine share its analyses, so that all see the same profile.
Scope& Builder::open_scope(const Routine& routine, size_t base) {
  const auto twin = std::ranges::find_if(scopes_, [&](const Scope* other) { return &other->routine == &routine; });
  const bool is_new = twin == scopes_.end();
  const Outline& outline = is_new ? *graph.make<Outline>(graph, routine) : (*twin)->outline;
  Scope* scope =
      graph.make<Scope>(routine, outline, is_new ? find_live_registers(graph, routine) : (*twin)->live, base);
  scope->arrivals = graph.make_array<Arrivals*>(outline.order().size());
  scope->loops = graph.make_array<Junction*>(outline.order().size());
  return *scopes_.emplace_back(scope);
}

void Builder::enter_scope(Scope& scope, Values arguments) {
  state.values.resize(scope.base);
  state.values.resize(scope.end());
  const std::span values(state.values);
  std::ranges::copy(arguments, values.subspan(scope.base).begin());
  std::ranges::fill(values.subspan(scope.first_slot(), scope.routine.slot_count), constant(Term::nil()));
  next_ = {&scope};
}

// Runs the callee in a scope of its own. Its returns become arrivals at the step after the call.
void Builder::inline_call(const Routine& routine, Values arguments, bool is_tail_call) {
  if (!is_alive()) return;
  const Position call = here_;
  const Scope& outer = *call.scope;
  Scope& scope = open_scope(routine, outer.end());
  scope.outer = &outer;
  scope.return_to = is_tail_call ? outer.return_to : call.following();
  scope.caller = is_tail_call ? outer.caller : origin();
  scope.handler = step().handler != bytecode::kNoLabel ? call.with_step(step().handler) : outer.handler;

  Vector<Value> passed(&graph.arena);
  for (const Value& argument : arguments) passed.push_back(current(argument));
  clobber(outer, state);
  enter_scope(scope, passed);
  run(scope);
  move_to(call);
}

std::optional<Position> Builder::return_from_scope(const Value& result) {
  const Position to = scope().return_to;
  if (to.scope == nullptr) return std::nullopt;
  state.values[to.scope->base] = result;
  state.values.resize(to.scope->end());
  return to;
}

// Translates each step that some path reaches.
void Builder::run(Scope& scope) {
  for (const uint32_t index : scope.outline.order()) {
    if (!start({&scope, index})) continue;
    translate_step(*this);
    finish_step();
  }
}

void Builder::move_to(Position position) {
  here_ = position;
  place_ = {scope().routine.function, &step(), scope().caller};
}

// Gives whether any path leads to the step.
bool Builder::start(Position position) {
  const Scope& scope = *position.scope;
  const uint32_t rank = scope.outline.rank(position.step);
  const bool is_loop_head = scope.outline.is_loop_head(position.step);
  const bool is_rare = scope.outline.is_rare(position.step);
  const bool has_arrivals = scope.arrivals[rank] != nullptr;
  if (!has_arrivals && (!is_alive() || next_ != position)) return false;
  const bool starts_block = has_arrivals || is_loop_head || (is_rare && !is_cold());
  if (starts_block) end_path();
  move_to(position);
  next_ = position.following();
  if (!starts_block) return true;

  Arrivals& arrivals = *std::exchange(scope.arrivals[rank], nullptr);
  for (Arrival& arrival : arrivals) {
    for (size_t index = scope.base; index < scope.end(); ++index) {
      if (!scope.is_live(position.step, index)) arrival.state.values[index] = {};
    }
  }
  const Junction junction = merge(arrivals, is_rare ? Heat::cold : Heat::hot, is_loop_head);
  if (is_loop_head) scope.loops[rank] = graph.make<Junction>(junction);
  return true;
}

// Gives the first step from here that needs a node, or is not compiled. It stops at a loop's head, which all paths must
// enter alike.
Position Builder::run_ahead(Position position, State& known) {
  const Position here = here_;
  const bool is_current = &known == &state;
  if (!is_current) std::swap(state, known);
  for (here_ = position; scope().outline.is_compiled(here_.step) && !scope().outline.is_loop_head(here_.step);) {
    const std::optional<Position> next = settle_step(*this);
    if (!next) break;
    here_ = *next;
  }
  if (!is_current) std::swap(state, known);
  return std::exchange(here_, here);
}

void Builder::require(const Predicate& predicate, const Exit& failure) {
  if (!is_alive()) return;
  if (const std::optional<bool> truth = decide(predicate)) {
    if (!*truth) go_to(failure);
    return;
  }
  Node* test = add_test(*this, predicate);
  const Predicate opposite = !predicate;
  test->edge = leave(failure, &opposite);
  assume(predicate, true, state);
}

Edge* Builder::leave(const Exit& exit, const Predicate* assumption) {
  if (!is_alive()) return nullptr;
  if (exit.kind == Exit::Kind::wrong_guess || exit.kind == Exit::Kind::unseen_case) {
    return side_exit(here_, state, exit.kind == Exit::Kind::wrong_guess);
  }
  if (exit.kind == Exit::Kind::step && !exit.position.scope->outline.is_compiled(exit.position.step)) {
    return side_exit(exit.position, state, /*is_wrong_guess=*/false);
  }
  State known = state.copy();
  if (assumption != nullptr) assume(*assumption, true, known);
  return leave_with(exit, std::move(known));
}

Edge* Builder::leave_with(const Exit& exit, State known) {
  Position position;
  if (exit.kind == Exit::Kind::step) {
    position = run_ahead(exit.position, known);
    if (!position.scope->outline.is_compiled(position.step))
      return side_exit(position, known, /*is_wrong_guess=*/false);
  }
  Edge* edge = graph.make<Edge>();
  edge->cold = is_cold();
  if (exit.kind == Exit::Kind::step) {
    arrive(position, edge, std::move(known));
  } else {
    exit.detour->push_back({edge, std::move(known)});
  }
  return edge;
}

void Builder::go_to(const Exit& exit) {
  Node* jump = add(op::Goto{});
  jump->edge = leave(exit);
  block_ = nullptr;
}

// Joins a loop that has been started; any other arrival waits for its step's turn.
void Builder::arrive(Position position, Edge* edge, State known) {
  const Scope& scope = *position.scope;
  const uint32_t rank = scope.outline.rank(position.step);
  Arrival arrival{edge, std::move(known)};
  if (const Junction* loop = scope.loops[rank]) return connect(arrival, *loop);
  // A step whose turn has passed is reached only by a jump into the middle of a loop, which no compiler emits.
  if (position.scope == here_.scope && rank < scope.outline.rank(here_.step)) is_beyond_limits = true;
  if (scope.arrivals[rank] == nullptr) scope.arrivals[rank] = graph.make<Arrivals>(arrivals());
  scope.arrivals[rank]->push_back(std::move(arrival));
}

// The path goes on unless it has closed a loop, left the compiled steps, or come to the function's end.
void Builder::finish_step() {
  if (!is_alive()) return;
  next_ = run_ahead(next_, state);
  const Scope& scope = *next_.scope;
  if (!scope.outline.is_compiled(next_.step)) return go_to(next_);
  if (scope.loops[scope.outline.rank(next_.step)] != nullptr) return end_path();
  if (scope.routine.steps[next_.step].opcode == bytecode::Opcode::Return && scope.return_to.scope == nullptr) {
    // Cheaper to repeat than to jump to.
    const Value result = state.values[scope.base];
    end_with(op::Return{result.node != nullptr ? term(result) : constant(Term::nil())});
  }
}

// Leaves the current path as an arrival at the next step.
void Builder::end_path() {
  if (!is_alive()) return;
  Edge* edge = graph.make<Edge>();
  edge->cold = is_cold();
  end_with(op::Goto{})->edge = edge;
  arrive(next_, edge, std::move(state));
}

Node* Builder::may_raise(Node* node) {
  node->raises = true;
  const Position handler = step().handler != bytecode::kNoLabel ? here_.with_step(step().handler) : scope().handler;
  if (handler.scope == nullptr || !is_alive()) return node;
  // The handler finds only the Y slots, and the class, reason and raw trace in the first X registers.
  State known = state.copy();
  known.values.resize(handler.scope->end());
  clobber(*handler.scope, known);
  known.forget_derived_values();
  const std::span<Node*> caught = graph.make_array<Node*>(3);
  for (size_t index = 0; index < caught.size(); ++index) {
    known.values[handler.scope->base + index] = caught[index] = graph.make_node(op::Caught{});
  }
  const uint8_t untraced = exceptions_without_trace(handler, known);
  node->edge = leave_with(handler, std::move(known));
  node->edge->caught = caught;
  node->edge->untraced = untraced;
  return node;
}

Node* Builder::may_fail(Node* node, const std::optional<Position>& label) {
  if (!label) return may_raise(node);
  if (node->is<op::Helper>()) {
    require(op::IsMark{node}, false, *label);
  } else {
    node->edge = leave(*label);
  }
  return node;
}

void Builder::raise_by(Node* helper) {
  may_raise(helper);
  end_with(op::Unreachable{});
}

}  // namespace clause::jit
