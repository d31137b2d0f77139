// bytecode/lowering/function_lowering.h: turns one function of OTP's instructions into Clause's.
// function_lowering.cpp has the general instructions, and bit_syntax_lowering.cpp the bit syntax.
//
// Threads: a lowering belongs to one thread.
#pragma once

#include <string_view>

#include "bytecode/lowering/flow_builder.h"

namespace clause::bytecode {

class FunctionLowering {
public:
  // `coverage` is null unless the code is to count.
  FunctionLowering(const BeamCode& code, uint32_t function, Bytes strings, ModuleBuilder& module,
                   const Coverage* coverage);

  // Throws FormatError.
  FunctionBody run();

private:
  using Operands = std::vector<Operand>;

  void lower_block(uint32_t position);
  // Makes the instruction after the current one current.
  BeamOpcode advance();
  // Whether these instructions come next, with no label among them.
  bool followed_by(std::initializer_list<BeamOpcode> opcodes) const;

  // Each of these returns false if the current instruction is not of its family.
  bool lower_frames(BeamOpcode opcode);
  bool lower_calls(BeamOpcode opcode);
  bool lower_tests(BeamOpcode opcode);
  bool lower_data(BeamOpcode opcode);
  bool lower_floats(BeamOpcode opcode);
  bool lower_exceptions(BeamOpcode opcode);
  bool lower_receiving(BeamOpcode opcode);
  bool lower_matching(BeamOpcode opcode);
  bool lower_construction(BeamOpcode opcode);

  // Emits an instruction whose operands are those of the current instruction at these positions, each converted to
  // suit its role, and then, if `rest` is given, all from that position on.
  bool copy(Opcode opcode, std::initializer_list<size_t> positions, std::optional<size_t> rest = {});
  bool emit(Opcode opcode, std::initializer_list<Operand> operands = {});
  bool emit(Opcode opcode, const Operands& operands);

  void count_visit(size_t counter);
  bool lower_executable_line();
  bool lower_import_call();
  bool lower_computed_call(Opcode call, Opcode tail_call, std::initializer_list<Operand> operands);
  bool lower_guard(size_t import_position);
  bool is_unary_plus(int64_t import_index) const;
  bool lower_type_test(TypeTest test);
  bool lower_tuple_update();
  bool lower_old_tuple();
  bool lower_old_fun();
  bool lower_failure(FailureKind kind, Operand value);
  bool lower_handler(FlowBuilder::Handling handling);

  size_t lower_match_command(size_t at);
  size_t lower_comparisons(size_t first);
  bool lower_binary_match();
  bool lower_utf_match(int width, Operand target);
  bool lower_segments();
  bool lower_old_segments(Operands operands);
  bool add_old_segment(BeamOpcode opcode, Operands& operands);

  // The operands of the current instruction. All throw FormatError if the operand is missing, or of another kind.
  const BeamOperand& at(size_t position) const;
  Operand convert(Role role, size_t position);
  Operand value(size_t position) const;
  int64_t number(size_t position) const;
  Operand count(size_t position) const { return count_of(number(position)); }
  Operand maybe_label(size_t position);
  Operand label(size_t position);
  Operand flags(size_t position) const;
  Operand string(size_t offset_position, int64_t bit_count);
  // Empty if the operand is not an atom.
  std::string_view atom_name(size_t position) const;

  template <class Number>
  static Operand count_of(Number number) {
    return {OperandKind::number, 0, static_cast<int64_t>(number)};
  }
  static Operand integer(int64_t number) { return {OperandKind::integer, 0, number}; }
  static Operand x_register(int64_t index) { return {OperandKind::x, 0, index}; }
  Operand atom(std::string_view name) { return {OperandKind::atom, 0, module_.atom(name)}; }
  [[noreturn]] static void damaged();

  const BeamCode& code_;
  const BeamFunction& function_;
  const Bytes strings_;
  ModuleBuilder& module_;
  const Coverage* const coverage_;
  FlowBuilder flow_;

  uint32_t next_ = 0;  // the position after the current instruction
  std::span<const BeamOperand> operands_;
  Operands copied_;  // kept only to reuse its memory
};

}  // namespace clause::bytecode
