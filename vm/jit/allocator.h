// vm/jit/allocator.h: decides where each value is, node by node, while the code is being emitted.
//
// A value stays in its register until a call, or want of room, puts it in the frame; the frame itself is pushed only on
// the paths that come to need it. The first path to reach a block settles where that block finds its values, and the
// other paths move theirs to match.
//
// Threads: the one that is compiling.
#pragma once

#include <array>

#include "vm/jit/ir/graph.h"

namespace clause::jit {

// A general register, a float register or a word of the frame, by the processor's own numbers.
using Location = uint32_t;
inline constexpr Location kFirstFloat = 16, kFirstSlot = 32, kNowhere = UINT32_MAX;

inline bool is_register(Location location) { return location < kFirstSlot; }

// What the allocator needs from an emitter.
class Target {
public:
  struct Registers {
    std::span<const Location> general;    // to allocate, the least wanted for arguments first
    std::span<const Location> floats;     //
    std::span<const Location> arguments;  // x0, x1, ...
    Location spare;                       // for breaking a cycle of moves
  };

  virtual void move(Location to, Location from) = 0;
  virtual void load_constant(Location to, uint64_t bits) = 0;
  virtual void push_frame() = 0;
  virtual void pop_frame() = 0;

protected:
  ~Target() = default;
};

// A value may be in a register and a slot at once.
struct Placement {
  Node*& at(Location location);
  Location register_of(const Node* value) const;
  Location slot_of(const Node* value) const;
  Location find(const Node* value) const;  // a register if it can; kNowhere for a constant
  Location free_slot() const;

  std::array<Node*, kFirstSlot> registers{};
  std::vector<Node*> slots;
  bool has_frame = false;
};

struct Move {
  Location to;
  Location from;  // kNowhere for a constant
  const Node* value;
};

class Allocator {
public:
  Allocator(Target& target, const Target::Registers& registers) : target_(target), registers_(registers) {}

  // Brings a node's inputs into registers, constants aside.
  void load_inputs(const Node& node);
  // A register for the node's value: a free one, or that of an input which dies here.
  Location choose_result(const Node& node);
  void release(std::span<Node* const> values);

  void require_frame();
  // Copies the value to the frame, unless it is there already. It stays in its register too.
  void spill(Node* value);
  // Before a call, which keeps no register.
  void spill_survivors(const Node& node);
  // Before a node that may raise, since unwinding keeps no register either.
  void spill_for_handler(const Edge& edge);
  // Where the handler will find its values.
  Placement placement_at_handler(const Edge& edge) const;

  // Where a block would like its values, given where this edge has them.
  Placement settle(const Placement& from, const Edge& edge) const;
  static std::vector<Move> moves_between(const Placement& from, const Edge& edge, const Placement& to);
  // Emits the moves, and pushes or pops the frame around them if only one side has it.
  void conform(const Placement& from, std::vector<Move> moves, const Placement& to);
  // Emits the moves in an order that has the effect of making them all at once.
  void perform(std::vector<Move> moves);

  Placement now;
  size_t frame_words = 0;  // the most that any path has needed

private:
  Location free_register(const Placement& placement, const Node& value) const;
  Location evict(const Node& value, std::span<Node* const> kept);

  Target& target_;
  const Target::Registers& registers_;
  std::array<uint32_t, kFirstSlot> last_used_{};
  uint32_t clock_ = 0;
};

}  // namespace clause::jit
