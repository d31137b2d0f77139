// vm/jit/build/builder.h: turns a routine into a graph by running it over values that stand for terms.
//
// The builder follows one path at a time. Where a path meets a step that others also lead to, it leaves an arrival
// there and stops; the arrivals are merged when that step's turn comes. Each path first runs ahead through whatever its
// own state settles (moves, returns from inlined functions, tests on what it has just built), so that a tuple made only
// to be matched is never made.
//
// Float arithmetic is guessed from the profile. A guess that fails continues in a second, generic copy of the routine,
// which exists only where such guesses do.
//
// A step's operands are named by their position in its row of bytecode/instruction_set.h: label() is operand 0, and
// read(1), term(2), count(3) and write(4, ...) take the others. A typical translation has a common way and a detour:
//
//   Arrivals negative;
//   require(!Predicate{Condition::Less, number, zero}, negative);  // paths on which this fails gather in `negative`
//   deliver(number);                                               // the way through the step for all other paths
//   detour(negative, Heat::hot, [&] { deliver(negated); });        // built only if some path did fail
//
// Threads: the one that is compiling.
#pragma once

#include <deque>
#include <map>

#include "vm/code/module.h"
#include "vm/jit/build/outline.h"
#include "vm/jit/ir/graph.h"

namespace clause::jit {

// Gives false if the routine is beyond the JIT's limits.
bool build_graph(Graph& graph);

// What a register holds on one path. Its type may be narrower than its node's, after tests on that path.
struct Value {
  bool is_constant_term() const { return node->is_constant() && !node->is_float; }
  Node* node = nullptr;  // may be an unboxed float, which is boxed only where a term is needed
  Type type;
  Node* unboxed = nullptr;  // the same float, if it has been unboxed since the last call
};

// All that one path knows.
struct State {
  std::vector<Value> values;  // for each scope, outermost first: X registers, Y slots, float registers
  Node* context = nullptr;    // the match context that was used last, and what its position is
  Node* position = nullptr;
};

// A path that has stopped. Its edge gets a target when the arrivals at that place are merged.
struct Arrival {
  Edge* edge;
  State state;
};
using Arrivals = std::vector<Arrival>;

struct Scope;

// A step, in the ordinary or the generic copy of a scope's routine.
struct Position {
  bool operator==(const Position&) const = default;
  Position with_step(size_t other) const { return {scope, static_cast<uint32_t>(other), generic}; }
  Position following() const { return with_step(step + 1); }

  Scope* scope = nullptr;
  uint32_t step = 0;
  bool generic = false;
};

// The routine being compiled, or one call that is inlined into it.
struct Scope {
  struct Loop {
    Block* head;
    std::vector<size_t> values;  // of the state, one for each parameter
  };

  size_t end() const { return base + routine.register_count + routine.slot_count + routine.float_count; }
  size_t index_of(Position position) const { return position.step + (position.generic ? routine.steps.size() : 0); }

  const Routine& routine;
  const Outline& outline;
  size_t base = 0;                 // in State::values
  const Scope* outer = nullptr;    // into which this one is inlined
  Position return_to;              // with no scope if its returns leave the compiled function
  Position handler;                // of the call, if any
  const Origin* caller = nullptr;  // for stack traces
  std::vector<Arrivals> arrivals;  // by index_of()
  std::map<size_t, Loop> loops;    // by index_of() their heads
};

// Where a path goes when a test fails: to a step, or to code that Builder::detour() adds afterwards.
struct Exit {
  Exit(Position step) : position(step) {}
  Exit(Arrivals& arrivals) : detour(&arrivals) {}
  Position position;
  Arrivals* detour = nullptr;
};

// Cold code is laid out apart, and nothing is inlined into it.
enum class Heat : uint8_t { hot, cold };

// A test that has no node yet, because types may settle it.
struct Predicate {
  Condition condition;
  Value left, right;
  int64_t immediate = 0;
  bool negated = false;
};

inline Predicate operator!(Predicate predicate) {
  predicate.negated = !predicate.negated;
  return predicate;
}

class Builder {
public:
  explicit Builder(Graph& graph) : graph_(graph) {}
  bool build();

private:
  using Values = std::span<const Value>;
  using Nodes = std::initializer_list<Node*>;

  // flow.cpp: paths, edges and merges.
  void run(Scope& scope);
  bool start(Position position);
  void merge(Arrivals& arrivals, Heat heat, Scope::Loop* loop = nullptr);
  State join_states(const Arrivals& arrivals, bool is_loop, Block& block, std::vector<size_t>& differing);
  void connect(Arrival& arrival, Block& target, std::span<const size_t> values);
  Position run_ahead(Position position, State& state);
  std::optional<Position> settle_step(Position position, State& state);
  void arrive(Position position, Edge* edge, State state);
  Edge* leave(const Exit& exit, State state);
  void go_to(const Exit& exit);
  void finish_step();
  void end_path();
  template <class Build>
  void detour(Arrivals& arrivals, Heat heat, Build build);

  // values.cpp: registers and nodes.
  const Step& step() const { return here_.scope->routine.steps[here_.step]; }
  const StepOperand& operand(size_t index) const { return step().operands[index]; }
  uint32_t count(size_t index) const { return static_cast<uint32_t>(operand(index).number); }
  static Position label_of(Position position, const Step* label);
  Position label(size_t index = 0) const { return label_of(here_, operand(index).label); }
  bool has_label() const { return operand(0).label != nullptr; }
  static Value& place_of(const Scope& scope, State& state, const StepOperand& operand);
  Value read(const Scope& scope, State& state, const StepOperand& operand);
  Value read(size_t index) { return read(*here_.scope, state_, operand(index)); }
  void write(size_t index, const Value& value) { place_of(*here_.scope, state_, operand(index)) = value; }
  Value& x(size_t index) { return state_.values[here_.scope->base + index]; }
  Value& float_register(size_t operand_index);
  std::vector<Value> x_values(size_t count);
  static void clobber(const Scope& scope, State& state);
  static void refine(State& state, const Node* node, const Type& type);
  Value current(const Value& value) const;

  static Value value_of(Node* node) { return {node, node->type}; }
  Node* word(uint64_t bits);  // a constant that need not be a term
  Node* small(int64_t number) { return constant(Term::small(number)).node; }
  Value constant(Term term);
  Node* float_constant(double number);
  Node* term(const Value& value);  // boxes it if it is an unboxed float
  Node* term(size_t index) { return term(read(index)); }
  std::vector<Node*> terms(Values values);
  void append_terms(std::vector<Node*>& nodes, size_t first_operand);
  const Origin* origin();
  Node* add(Op op, std::span<Node* const> inputs, int64_t immediate = 0, const Type& type = {});
  Node* add(Op op, Nodes inputs, int64_t immediate = 0, const Type& type = {});
  Node* add_float(Op op, Nodes inputs);
  Node* helper(BuiltinFunction function, std::span<Node* const> inputs, const Type& type = {});
  Node* helper(BuiltinFunction function, Nodes inputs, const Type& type = {});
  Node* pure_helper(BuiltinFunction function, Nodes inputs, const Type& type);
  Node* builtin_helper(const Export& builtin, std::span<Node* const> inputs, const Type& type = {});
  Node* address_of(const void* aligned) { return word(Term::from_pointer(aligned).bits()); }
  Node* header(Kind kind, size_t size) { return word(Term::header(kind, size).bits()); }
  Node* may_raise(Node* node);  // to the step's handler, if it has one
  Node* may_fail(Node* node);   // to the step's label, or else by raising
  void raise_by(Node* node);

  // tests.cpp: what is known about a test, and branching on what is not.
  static Predicate is(const Value& value, Kinds kinds) { return {Condition::OfKinds, value, {}, kinds}; }
  static Predicate has_kind(const Value& value, Kind kind);
  static Predicate is_multiple(Node* number, uint32_t power_of_two);
  static Predicate compare(Condition condition, Node* left, Node* right);
  std::optional<Predicate> predicate_of(Position position, State& state);
  static std::optional<bool> decide(const Predicate& predicate);
  static void assume(const Predicate& predicate, bool truth, State& state);
  Node* lower(const Predicate& predicate);
  void require(const Predicate& predicate, const Exit& failure);
  void require_value(Node* result, const Exit& failure);
  void test(const Predicate& predicate);

  // select.cpp: SelectValue and SelectArity.
  struct Arm;
  using ArmsByLabel = std::map<const Step*, std::vector<const Arm*>>;
  std::optional<Position> settle_select(Position position, State& state);
  void select();
  std::vector<Arm> possible_arms(const Value& value);
  ArmsByLabel test_arms_in_turn(const Value& value, std::span<const Arm> arms);
  void switch_on(const Value& value, const ArmsByLabel& arms);

  // steps.cpp: the instructions that have no file of their own.
  void translate();
  std::optional<Value> known_word(const Value& object, size_t index);
  Value load(const Value& object, size_t index, const Type& type = {});
  Value build(uint64_t tag, std::span<Node* const> words, const Type& type);
  Value make_tuple(std::vector<Node*> elements);
  Value make_list(std::span<Node* const> elements);
  Value rebuild_tuple(const Value& tuple, size_t arity, std::span<const std::pair<size_t, Node*>> changes);
  void translate_test();
  void get_list();
  void replace_element();
  void update_tuple();
  void make_fun();
  void translate_exception();
  void translate_receive();
  void translate_record();

  // calls.cpp: calls, and inlining them.
  void translate_call();
  void call_guard();
  bool is_tail_call() const;
  bool call_leaves() const { return is_tail_call() && here_.scope->return_to.scope == nullptr; }
  void deliver(const Value& result);
  void return_value(const Value& result);
  void emit_call(const Callable* callee, std::span<Node* const> inputs, bool through_address = false);
  void call_builtin(const Export& builtin, Values arguments);
  void call_function(const Function& callee, Values arguments);
  void call_export(const Export& callee, Values arguments);
  void call_fun(const Value& fun, std::vector<Value> arguments);
  void call_lambda(const Function& body, const Value& fun, std::vector<Value> arguments);
  void apply(size_t arity);
  const Outline& outline_of(const Routine& routine);
  bool should_inline(const Function& callee);
  void inline_call(const Function& callee, Values arguments);
  void require_current(const Module& module, const Exit& failure);

  // intrinsics.cpp: builtins that are done inline. Each delivers a result or leaves by `failure`; its last
  // parameter is the `variant` in its row of the table.
  struct Intrinsic;
  static const Intrinsic* find_intrinsic(const Export& builtin);
  bool try_intrinsic(const Export& builtin, Values arguments);
  void call_generically(const Export& builtin, Values arguments);
  void deliver_truth(const Predicate& predicate);
  void type_test(Values arguments, const Exit& failure, int kinds);
  void comparison(Values arguments, const Exit& failure, int relation);
  void logic(Values arguments, const Exit& failure, int operation);
  void extreme(Values arguments, const Exit& failure, int is_maximum);
  void list_part(Values arguments, const Exit& failure, int index);
  void size(Values arguments, const Exit& failure, int measure);
  void element(Values arguments, const Exit& failure, int unused);
  void set_element(Values arguments, const Exit& failure, int unused);
  void self(Values arguments, const Exit& failure, int unused);
  Node* arity_of(const Value& tuple);
  void require_index(const Value& index, const Value& tuple, const Exit& failure);

  // arithmetic.cpp: integers and floats.
  bool try_arithmetic(const Export& builtin, Values arguments);
  Node* on_smalls(Op op, Node* left, Node* right);
  void integer_operation(Op op, const Export& builtin, const Value& left, const Value& right);
  bool expects_float(const Value& value, Step::Seen not_float) const;
  bool can_guess() const { return !here_.generic && visits_of(step()) > 0 && !here_.scope->outline.has_loop; }
  Position generic_copy();
  Node* unbox(const Value& given, bool accepts_small, const Exit& failure);
  bool try_float_operation(Op op, const Export& builtin, const Value& left, const Value& right);
  void require_finite(Node* number, const Exit& failure);
  std::optional<Predicate> float_comparison(const Predicate& less);
  void absolute(Values arguments, const Exit& failure, int unused);
  void float_function(Values arguments, const Exit& failure, int op);
  void translate_float();

  // maps.cpp: looking keys up, and changing values.
  enum Lookup : uint8_t { kValueOrFailure, kValueOrDefault, kOkOrError, kPresence };
  Node* map_value(const Value& map, const Value& key, const Exit& absent, int64_t likely_position = -1);
  void map_lookup(Values arguments, const Exit& failure, int form);
  void map_put(Values arguments, const Exit& failure, int unused);
  void get_map_values();
  void put_map();
  bool make_flat_map(const Node* map, std::span<Node* const> pairs);

  // bit_matching.cpp: taking bitstrings apart.
  void translate_bits();
  Node* position_of(Node* context);
  void set_position(Node* context, Node* position);
  Node* end_of(Node* context);
  Node* remaining_bits(Node* context);
  Value part_of(Node* context, Node* start, Node* end, Kinds kinds);
  void require_bits(Node* context, Node* bits, const Exit& failure);
  Node* read_bits(Node* context, int64_t offset, int64_t bits, uint32_t flags = 0);
  void advance(Node* context, Node* bits);
  std::optional<int64_t> fixed_size();
  void match_by_helper(BuiltinFunction function, Nodes inputs, const Type& type);
  void start_match();
  void start_context(const Value& bitstring);
  void ensure_bits();
  void match_value();
  void match_integer();
  void skip_bits();
  void match_utf();
  void match_string();

  // bit_building.cpp: making bitstrings.
  // One or more segments that fill whole bytes, and are written by one store.
  struct Field {
    Node* number;
    int64_t bits;
    bool is_little_endian;
  };
  void build_bits();
  int64_t fixed_bits(const Segment& segment, size_t index);
  std::vector<int64_t> fixed_sizes(std::span<const Segment> segments, size_t first);
  std::vector<Field> gather_fields(std::span<const Segment> segments, std::span<const int64_t> sizes,
                                   const Exit& failure);
  void write_fields(std::span<const Field> fields, Node* bitstring, Node* end, int64_t offset);
  void make_short_binary(std::span<const Field> fields, int64_t bits);
  void append_in_place(std::span<const Field> fields, int64_t bits, bool is_private, const Exit& failure);

  Graph& graph_;
  std::deque<Scope> scopes_;
  std::map<const Routine*, Outline> outlines_;
  uint32_t inlined_weight_ = 0;
  bool beyond_limits_ = false;
  const Origin* origin_ = nullptr;  // the latest

  // The path being followed. While there is no block, it is dead and whatever is added is dropped.
  Block* block_ = nullptr;
  State state_;
  Position here_;  // the step being translated
  Position next_;  // where the path goes after it
};

// Builds the paths that have left for `arrivals`, as another way through the current step, and comes back.
template <class Build>
void Builder::detour(Arrivals& arrivals, Heat heat, Build build) {
  if (arrivals.empty()) return;
  Block* const block = block_;
  State state = std::move(state_);
  const Position here = here_;
  const Position next = next_;
  merge(arrivals, heat);
  next_ = here_.following();
  build();
  finish_step();
  end_path();
  block_ = block;
  state_ = std::move(state);
  here_ = here;
  next_ = next;
}

}  // namespace clause::jit
