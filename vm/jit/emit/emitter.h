// vm/jit/emit/emitter.h: turns a graph into code in one pass, allocating registers as it goes. This class has blocks,
// edges and sites; each operation has an emit() of its own.
//
// A node's result register may be that of an input which dies there, so it is written only when the inputs have been
// read for the last time, slow path included. A node that fails jumps to failure().
//
// Threads: the one that is compiling.
#pragma once

#include "vm/jit/compiled_code.h"
#include "vm/jit/emit/allocator.h"
#include "vm/jit/emit/exit_writer.h"
#include "vm/jit/emit/gates.h"
#include "vm/jit/emit/runtime_layout.h"

namespace clause::jit {

// An operand of a C++ function.
struct Input {
  Input(const Node* value) : location(value->location), bits(value->is_constant() ? value->constant().bits() : 0) {}
  explicit Input(uint64_t number) : bits(number) {}

  Location location = kNowhere;
  uint64_t bits;
};

class Emitter {
public:
  Emitter(Graph& source, const Gates& all_gates);
  std::unique_ptr<CompiledCode> run();

  // Of the node that is being emitted.
  const Node& node() const { return *node_; }
  Register result() const { return as_general(result_); }
  FloatRegister float_result() const { return as_float(result_); }
  Label failure() const { return failure_; }
  static Register in(const Node* input) { return as_general(input->location); }
  static FloatRegister in_float(const Node* input) { return as_float(input->location); }
  // Of an input that is in a register or is a constant.
  static Operand operand(const Node* input) {
    return is_register(input->location) ? Operand(in(input)) : input->constant();
  }
  // From anywhere, by way of `through` if it is in the frame.
  void store(const Address& to, const Input& input, Register through);

  // Has `write` emit code out of line, from `start` on.
  template <class Write>
  void out_of_line(Label start, Write write) {
    const Part part = code.part();
    assert(part != Part::stubs);
    code.switch_to(Part::stubs);
    code.bind(start);
    write();
    code.switch_to(part);
  }

  // Notes where the values are now. The moves are added once the target's placement is known.
  Label label_for(const Edge& edge);
  void go_to(const Edge& edge);
  Label entry() const { return entry_; }

  // Describes the return address that has just been passed: which registers and slots hold terms, and who handles
  // errors.
  void add_site(const Export* builtin = nullptr, bool is_tail_call = false);

  // Leaves a return address as a call does. A call that never returns would upset the prediction of later returns.
  void jump_as_call(const void* gate);

  // helper_calls.cpp. Both keep every register, and give the result in the first scratch register. The first is for a
  // function that neither allocates nor raises.
  void call_plain(NativeFunction function, std::initializer_list<Input> inputs);
  void call_helper(NativeFunction function, std::span<const Input> inputs, const Export* builtin = nullptr,
                   bool reads_stack = false);

  // For each of Graph::linear_calls. The last two are jumped to with the first on top of the stack.
  struct LinearCall {
    const Node* call;
    Label return_address;
    Label on_return;
    Label on_tail_call;  // with the callee in the first scratch register
  };

  Graph& graph;
  const Gates& gates;
  std::unique_ptr<CompiledCode> compiled;  // until run() gives it
  Assembler code;
  Allocator allocator;
  Vector<LinearCall> linear_calls;
  const Register scratch = kConvention.scratch[0];
  const Register other_scratch = kConvention.scratch[1];

private:
  // An edge that jumps to `label`, which is bound once its target's placement is known.
  struct Jump {
    Label label;
    const Edge* edge;
    Placement from;
  };

  struct BlockPlan {
    Label label;
    std::optional<Placement> placement;
    Vector<Jump> jumps;
  };

  // A Site whose addresses and frame size are not known yet.
  struct PendingSite {
    Spot return_address;
    Site site;
    Label handler;
    std::span<uint64_t> many_slots;
  };

  void emit_entries();
  bool forward_jumps(const Block& block);
  void start_block(const Block& block);
  void close_jump(const Block* next);
  void bind_jumps(BlockPlan& plan, bool is_here);
  Label label_for(const Edge& edge, Placement from);
  void emit_node(Node& node);
  void emit_exit_stubs();
  void fill_sites() const;
  void call_cpp(NativeFunction function, std::span<const Input> inputs, bool reads_stack);

  Vector<BlockPlan> plans_;
  const Block* open_jump_[2] = {};  // by Part: where its last block goes, unless that block comes next
  Label entry_;
  Vector<PendingSite> sites_;
  ExitWriter exits_;
  Vector<std::pair<Label, uint32_t>> exit_stubs_;

  const Node* node_ = nullptr;
  Location result_ = kNowhere;
  Label failure_;
};

#define CLAUSE_DECLARE(name) void emit(Emitter& emitter, const op::name& operation);
CLAUSE_EMITTED_OPERATIONS(CLAUSE_DECLARE)
#undef CLAUSE_DECLARE

// Jumps if the truth of "it has this tag" is that one.
inline void branch_on_tag(Assembler& code, bool truth, Register value, uint64_t tag, Label to) {
  code.branch_on_difference(truth, value, static_cast<uint8_t>(tag), Term::kTagMask, to);
}

inline uint8_t kind_byte(Kind kind) { return static_cast<uint8_t>(Term::header(kind, 0).bits()); }

inline void branch_on_kind(Assembler& code, bool truth, Register object, Kind kind, Label to) {
  code.branch(unless(truth, Condition::equal), word_of(object, 0), Width::bits8, kind_byte(kind), to);
}

// numbers.cpp: jumps unless both are small. The left one is in a register.
void require_smalls(Emitter& emitter, const Typed& left, const Typed& right, Label otherwise);

}  // namespace clause::jit
