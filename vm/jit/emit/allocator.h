// vm/jit/emit/allocator.h: decides where each value is, node by node, while the code is being emitted.
//
// A value stays in its register until a call, or want of room, puts it in the frame; the frame itself is pushed only on
// the paths that come to need it. The first path to reach a block settles where that block finds its values, and the
// other paths move theirs to match.
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/emit/assembler.h"
#include "vm/jit/ir/graph.h"

namespace clause::jit {

// A general register, a float register or a word of the frame.
using Location = uint32_t;
inline constexpr Location kFirstFloat = 32, kFirstSlot = 64, kNowhere = UINT32_MAX;

constexpr Location location_of(Register general) { return static_cast<Location>(general); }
constexpr Location location_of(FloatRegister floating) { return kFirstFloat + static_cast<Location>(floating); }
constexpr bool is_general(Location location) { return location < kFirstFloat; }
constexpr bool is_register(Location location) { return location < kFirstSlot; }
constexpr Register as_general(Location location) { return static_cast<Register>(location); }
constexpr FloatRegister as_float(Location location) { return static_cast<FloatRegister>(location - kFirstFloat); }

inline Address as_slot(Location location) {
  return {kConvention.stack, static_cast<int32_t>(location - kFirstSlot) * kWordBytes};
}

// A value may be in a register and a slot at once.
struct Home {
  Location best() const { return in_register != kNowhere ? in_register : in_slot; }

  Node* value;
  Location in_register = kNowhere;
  Location in_slot = kNowhere;
};

// Where all the live values are, at one point.
struct Placement {
  explicit Placement(std::pmr::memory_resource* arena) : homes(arena) {}
  Placement(const Placement& other) : homes(other.homes, other.homes.get_allocator()), has_frame(other.has_frame) {}
  Placement(Placement&&) = default;
  Placement& operator=(const Placement&) = default;

  Home* home_of(const Node* value);
  Location find(const Node* value) const;  // a register if it can; kNowhere for a constant that has none
  bool is_taken(Location location) const;
  uint64_t taken_registers() const;  // a bit for each Location
  Location free_slot() const;

  Vector<Home> homes;
  bool has_frame = false;
};

struct Move {
  Location to;
  Location from;      // kNowhere for a constant
  uint64_t bits = 0;  // of that
};

class Allocator {
public:
  Allocator(Graph& graph, Assembler& code)
      : now(&graph.arena), graph_(graph), code_(code), stack_checks_(&graph.arena) {}

  // Brings into registers the inputs that the node wants there.
  void load_inputs(const Node& node);
  // A register for the node's value: a free one, or that of an input which dies here.
  Location choose_result(const Node& node);
  // Once the inputs have been found: frees the places of those that die here.
  void release_inputs(const Node& node);
  void release(std::span<Node* const> values);

  void require_frame();
  // Before a call, which keeps no register.
  void spill_survivors(const Node& node);
  void forget_registers();
  // Before a node that may raise, since unwinding keeps no register either.
  void spill_for_handler(const Edge& edge);
  // Where the handler will find its values.
  Placement placement_at_handler(const Edge& edge) const;

  // Where a block would like its values, given where this edge has them.
  Placement settle(const Placement& from, const Edge& edge) const;
  Vector<Move> moves_between(const Placement& from, const Edge& edge, const Placement& to) const;
  // Emits the moves, and pushes or pops the frame around them if only one side has it.
  void conform(const Placement& from, Vector<Move> moves, const Placement& to);
  // Emits the moves in an order that has the effect of making them all at once. `spare` serves to break a cycle.
  void perform(Vector<Move> moves, Location spare = location_of(kConvention.spare));
  // Between two slots, this changes the first scratch register.
  void move(const Move& move);

  // Emits the slow paths of all the frames that have been pushed.
  void emit_stack_checks(const void* grow_stack);

  Placement now;
  size_t frame_words = 0;  // the most that any path has needed

private:
  void push_frame();
  void spill(Home& home);
  Location evict(const Node& value, std::span<Node* const> kept);

  Graph& graph_;
  Assembler& code_;
  Vector<std::pair<Label, Label>> stack_checks_;  // the slow path, and where to try again
  uint32_t last_used_[kFirstSlot] = {};
  uint32_t clock_ = 0;
};

}  // namespace clause::jit
