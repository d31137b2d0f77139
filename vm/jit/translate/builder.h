// vm/jit/translate/builder.h: turns a routine into a graph by running it over values that stand for terms. This class
// has the control flow; what each instruction does is in the files that translations.h lists.
//
// The builder follows one path at a time. Where a path meets a step that others also lead to, it leaves an arrival
// there and stops; the arrivals are merged when that step's turn comes. Each path first runs ahead through whatever its
// own state settles (moves, returns from inlined functions, tests on what it has just built), so that a tuple made only
// to be matched is never made.
//
// A translation may guess from the profile. If the guess is wrong, native code leaves by a side exit and the
// interpreter runs the step from its start. So every guess must come before the step's first write or effect.
//
// A typical translation has a common way and a detour:
//
//   Arrivals negative = builder.arrivals();
//   builder.require(!related(Relation::less, number, zero), negative);  // paths on which this fails gather there
//   deliver(builder, number);                                           // the way through the step for all others
//   builder.detour(negative, Heat::hot, [&] { deliver(builder, negated); });  // built only if some path did fail
//
// Threads: the one that is compiling.
#pragma once

#include "vm/code/module.h"
#include "vm/jit/translate/live_registers.h"
#include "vm/jit/translate/outline.h"
#include "vm/jit/translate/predicates.h"

namespace clause::jit {

// A path that has stopped. Its edge gets a target when the arrivals at that place are merged.
struct Arrival {
  Edge* edge;
  State state;
};
using Arrivals = Vector<Arrival>;

// What a parameter of a block stands for: a register of the state, or the position of the match context in it.
struct Carried {
  size_t index;
  bool is_position = false;
};

// The block at which paths meet, for those that come later.
struct Junction {
  Block* block = nullptr;
  std::span<Carried> carried;  // one for each parameter
};

struct Scope;

struct Position {
  bool operator==(const Position&) const = default;
  Position with_step(uint32_t other) const { return {scope, other}; }
  Position following() const { return {scope, step + 1}; }

  Scope* scope = nullptr;
  uint32_t step = 0;
};

// The routine that is being compiled, or one call that is inlined into it.
struct Scope {
  size_t first_slot() const { return base + routine.register_count; }
  size_t first_float() const { return first_slot() + routine.slot_count; }
  size_t end() const { return first_float() + routine.float_count; }
  bool is_live(uint32_t step, size_t index) const;  // of State::values

  const Routine& routine;
  const Outline& outline;
  std::span<const LiveRegisters> live;
  size_t base = 0;                 // in State::values
  const Scope* outer = nullptr;    // into which this one is inlined
  Position return_to;              // with no scope if its returns leave the compiled function
  Position handler;                // of the call, if any
  const Origin* caller = nullptr;  // for stack traces
  // By rank in the outline.
  std::span<Arrivals*> arrivals;
  std::span<Junction*> loops;
};

// Where a path goes when a test fails.
struct Exit {
  enum class Kind : uint8_t { step, detour, wrong_guess, unseen_case };

  Exit(Position step) : kind(Kind::step), position(step) {}
  Exit(Arrivals& arrivals) : kind(Kind::detour), detour(&arrivals) {}
  // To the interpreter, which runs the current step again.
  explicit Exit(Kind side_exit) : kind(side_exit) {}

  Kind kind;
  Position position;
  Arrivals* detour = nullptr;
};

// Cold code is laid out apart, and nothing is inlined into it.
enum class Heat : uint8_t { hot, cold };

class Builder : public Path {
public:
  explicit Builder(Graph& owner) : Path(owner), scopes_(&owner.arena), turns_(&owner.arena) {}

  // The current step, and its registers.
  Position here() const { return here_; }
  const Scope& scope() const { return *here_.scope; }
  const Step& step() const { return scope().routine.steps[here_.step]; }
  Position position_of(const Step* label) const { return here_.with_step(index_of(scope().routine, label)); }
  Value read(const StepOperand& operand);
  Value& place_of(const StepOperand& operand);
  Value& x(size_t index) { return state.values[scope().base + index]; }
  Value& float_register(size_t index) { return state.values[scope().first_float() + index]; }
  Vector<Value> first_x_values(size_t count);
  // Forgets the registers that a call does not keep.
  static void clobber(const Scope& scope, State& known);

  // Guessing.
  bool can_guess() const { return visits_of(step()) > 0 && !step().has_seen(Step::kWrongGuess); }
  static Exit wrong_guess() { return Exit(Exit::Kind::wrong_guess); }
  // For what is unlikely: a guess that it does not happen or, if there can be none, the detour.
  Exit unlikely(Arrivals& arrivals) const { return can_guess() ? wrong_guess() : Exit(arrivals); }

  // Branching. require() continues where the test has the wanted truth.
  Arrivals arrivals() const { return Arrivals(&graph.arena); }
  void require(const Predicate& predicate, const Exit& failure);
  template <class Test>
  void require(const Test& test, bool truth, const Exit& failure) {
    Node* node = add(test);
    node->leaves_if = !truth;
    node->edge = leave(failure);
  }
  // An edge from the current path, on which the assumption, if there is one, holds.
  Edge* leave(const Exit& exit, const Predicate* assumption = nullptr);
  void go_to(const Exit& exit);
  void continue_at(Position position) { next_ = position; }
  // Builds the paths that have left for `arrivals`, as another way through the current step, and comes back.
  template <class Build>
  void detour(Arrivals& arrivals, Heat heat, Build build);

  // Failing. Each gives the node that it was given.
  Node* may_raise(Node* node);                                       // to the step's handler, if it has one
  Node* may_fail(Node* node, const std::optional<Position>& label);  // to the label, or else by raising
  void raise_by(Node* helper);                                       // which never returns

  // Calling and returning.
  void run_function();
  void inline_call(const Routine& routine, Values arguments, bool is_tail_call);
  // Gives the place to go on from, or nothing if that is outside the compiled function.
  std::optional<Position> return_from_scope(const Value& result);
  // For a tail call of the compiled function to itself. Gives false if it is better made as a call.
  bool try_looping(Values arguments);

  // For an optimisation that is slow to compile. If not, the code will count its calls, to be compiled again.
  bool affords_effort();

  uint32_t inlined_weight = 0;

private:
  // flow.cpp
  Scope& open_scope(const Routine& routine, size_t base);
  void enter_scope(Scope& scope, Values arguments);
  void run(Scope& scope);
  void move_to(Position position);
  bool start(Position position);
  Position run_ahead(Position position, State& known);
  Edge* leave_with(const Exit& exit, State known);
  void arrive(Position position, Edge* edge, State known);
  void finish_step();
  void end_path();

  // merging.cpp
  Junction merge(Arrivals& arrivals, Heat heat, bool is_loop = false);
  void connect(Arrival& arrival, const Junction& junction);

  // side_exits.cpp
  Edge* side_exit(Position position, const State& known, bool is_wrong_guess);
  uint8_t exceptions_without_trace(Position handler, const State& caught);

  // self_loop.cpp
  void run_self_loop();

  Vector<Scope*> scopes_;
  Position here_;  // the step that is being translated
  Position next_;  // where the path goes after it

  // The tail calls that enter the function's second copy, which is a loop; and then the head of that.
  Arrivals turns_;
  Junction self_loop_;
};

template <class Build>
void Builder::detour(Arrivals& arrivals, Heat heat, Build build) {
  if (arrivals.empty()) return;
  Block* const block = block_;
  State known = std::move(state);
  const Position here = here_;
  const Position next = next_;
  merge(arrivals, heat);
  next_ = here_.following();
  build();
  finish_step();
  end_path();
  block_ = block;
  state = std::move(known);
  move_to(here);
  next_ = next;
}

}  // namespace clause::jit
