// vm/jit/x86/emitter.h: turns a graph into x86-64 code in one pass, allocating registers as it goes.
//
// The code has three parts: the blocks that are expected to run, the cold blocks, and stubs (slow paths, and the moves
// on edges). A node's result register may be that of an input which dies there, so it is written only when the inputs
// have been read for the last time, slow path included.
//
// Inputs are named by their index in the node. input(0, rcx) gives the register that holds the first, having loaded it
// into rcx if it is a constant or in the frame. A node with an edge leaves by jumping to `exit_`.
//
// Threads: the one that is compiling.
#pragma once

#include <optional>

#include "vm/jit/backend.h"
#include "vm/jit/code_space.h"
#include "vm/jit/x86/gates.h"

namespace clause::jit::x86 {

class Emitter final : private Target {
public:
  Emitter(const Graph& graph, const Gates& gates);
  NativeCode emit();

private:
  enum Part : uint8_t { kHot, kCold, kStubs, kPartCount };

  // A place in the code, before the parts have been laid end to end.
  struct Spot {
    Part part;
    uint32_t offset;
  };

  // An edge that jumps to `label`, which is bound once its target's placement is known.
  struct Jump {
    Label label;
    const Edge* edge;
    Placement from;
  };

  struct BlockPlan {
    Label label;
    std::optional<Placement> placement;
    std::vector<Jump> jumps;
  };

  // A Site whose addresses and frame size are not known yet.
  struct PendingSite {
    Spot return_address;
    Site site;
    Label handler;
    std::vector<uint64_t> many_slots;
  };

  // Where a test goes; one of the two is the next instruction.
  struct Outcomes {
    Label yes, no;
    bool falls_on_yes;
  };

  // emitter.cpp: blocks, edges, frames and the finished code.
  void move(Location to, Location from) override;
  void load_constant(Location to, uint64_t bits) override;
  void push_frame() override;
  void pop_frame() override;
  void adjust_stack(uint32_t instruction);
  void switch_to(Part part);
  Spot spot() const { return {part_, static_cast<uint32_t>(asm_.offset())}; }
  template <class Write>
  void in_stubs(Label start, Write write);
  void emit_entries();
  bool forward_jumps(const Block& block);
  void start_block(const Block& block);
  void close_jump(const Block* next);
  void bind_jumps(BlockPlan& plan, bool is_here);
  Label label_for(const Edge& edge);
  void go_to(const Edge& edge);
  void emit_node(Node& node);
  void emit_operation(const Node& node);
  void emit_stack_checks();
  NativeCode finish();
  uint64_t offset_of(Spot where) const { return sections_[where.part]->offset() + where.offset; }
  void patch_code(const CodeBlock& block);
  void publish_sites(const CodeBlock& block);

  // calls.cpp: reading inputs.
  static Mem slot(Location location) {
    return qword_ptr(rsp, static_cast<int32_t>((location - kFirstSlot) * sizeof(Term)));
  }
  static Mem word_of(const Gp& object, size_t index) {
    return qword_ptr(object, static_cast<int32_t>(offset_of_word(index)));
  }
  static Mem kind_of(const Gp& object) { return byte_ptr(object, static_cast<int32_t>(offset_of_word(0))); }
  static uint8_t kind_byte(Kind kind) { return static_cast<uint8_t>(Term::header(kind, 0).bits()); }
  Gp result() const { return gpq(result_); }
  Xmm float_result() const { return xmm(result_ - kFirstFloat); }
  bool is_constant(size_t index) const { return inputs_[index] == kNowhere; }
  int64_t constant(size_t index) const { return node_->inputs[index]->immediate; }
  bool is_immediate(size_t index) const {
    return is_constant(index) && constant(index) == static_cast<int32_t>(constant(index));
  }
  void load(const Gp& to, size_t index);
  Gp input(size_t index, const Gp& scratch);
  asmjit::Operand operand(size_t index, const Gp& scratch);
  Xmm float_input(size_t index, const Xmm& scratch);
  void store(const Mem& to, size_t index);
  void compare(const asmjit::Operand& left, int64_t right);
  void test_tag(const Gp& value, uint64_t tag);
  void require_smalls(Label otherwise);

  // calls.cpp: passing control.
  static constexpr uint8_t kCallOpcode = 0xe8, kJumpOpcode = 0xe9;
  void transfer(uint8_t opcode, const void* address);
  void call_address(const void* address) { transfer(kCallOpcode, address); }
  void jump_address(const void* address) { transfer(kJumpOpcode, address); }
  void add_site(const Node& node);
  void save_floats();
  void restore_floats();
  void call_helper(BuiltinFunction function);
  void call_leaf(const void* function);
  void pass_in_memory(size_t first, size_t end);
  void pass_arguments(const Node& node);
  void emit_call(Node& node);
  void emit_exit(const Node& node);
  void call_callee(const Node& node, bool is_tail_call);

  // tests.cpp: tests and switches.
  using Cases = std::span<const std::pair<int64_t, Label>>;  // sorted by word
  void emit_test(const Node& node);
  void conclude(CondCode holds, const Outcomes& outcomes);
  void require_object(const Gp& value, Label otherwise);
  CondCode test_kind_range(const Gp& object, Kind first, Kind last);
  void test_kinds(const Node& node, const Outcomes& outcomes);
  CondCode test_immediate_kind(const Gp& value, Kinds kind);
  void test_shape(const Node& node, const Outcomes& outcomes);
  CondCode compare_words(CondCode holds);
  void test_same(const Outcomes& outcomes);
  void test_order(const Node& node, const Outcomes& outcomes);
  void emit_switch(const Node& node);
  void search(const Gp& value, Cases cases, Label otherwise);
  bool try_jump_table(const Gp& value, Cases cases, Label otherwise);

  // numbers.cpp: arithmetic.
  void emit_arithmetic(const Node& node);
  void add_or_subtract(const Node& node, Label slow);
  void multiply(const Node& node, Label slow);
  void divide(const Node& node, Label slow);
  void divide_by_constant(const Node& node, int64_t divisor);
  void divide_by_shifting(const Node& node, const Gp& dividend, int bits);
  void divide_by_multiplying(const Node& node, const Gp& dividend, uint64_t divisor);
  void bitwise(const Node& node);
  void shift(const Node& node, Label slow);
  void emit_unbox(const Node& node);
  void emit_box();
  void emit_float_operation(const Node& node);

  // objects.cpp: tuples, bitstrings and maps.
  Mem indexed(const Node& node);
  void emit_size(const Node& node);
  void emit_reserve(const Node& node);
  void emit_build(const Node& node);
  void emit_clone();
  void emit_aim_context();
  void emit_read_bits(const Node& node);
  void emit_extend_slice(const Node& node);
  void emit_write_bits(const Node& node);
  void find_flat_key(const Node& node, const Gp& map, Label absent);
  void emit_map_get(const Node& node);
  void emit_map_position(const Node& node);

  const Graph& graph_;
  const Gates& gates_;
  asmjit::CodeHolder code_;
  asmjit::StringLogger logger_;
  Assembler asm_;
  asmjit::Section* sections_[kPartCount] = {};
  Part part_ = kHot;
  Allocator allocator_;
  std::vector<BlockPlan> plans_;
  const Block* open_jump_[kPartCount] = {};  // where each part's last block goes, unless that block comes next
  Label entry_;

  // Of the node being emitted.
  const Node* node_ = nullptr;
  std::vector<Location> inputs_;
  Location result_ = kNowhere;
  Label exit_;

  // To be filled in at the end.
  bool has_short_frame_;
  std::vector<Spot> frame_sizes_;                        // the end of each instruction that holds the frame's size
  std::vector<std::pair<Label, Label>> stack_checks_;    // the stub, and where to try again
  std::vector<std::pair<Spot, const void*>> transfers_;  // the end of each call or jump, and its target
  std::vector<PendingSite> sites_;
};

// Has `write` emit code out of line, from `start` on.
template <class Write>
void Emitter::in_stubs(Label start, Write write) {
  const Part part = part_;
  assert(part != kStubs);
  switch_to(kStubs);
  asm_.bind(start);
  write();
  switch_to(part);
}

}  // namespace clause::jit::x86
