// bytecode/beam/beam_code.h: the Code chunk of a .beam file, decoded and split into functions. Plain data.
// Everything here throws FormatError.
#pragma once

#include <span>
#include <vector>

#include "bytecode/beam/beam_opcodes.h"
#include "bytecode/byte_stream.h"
#include "bytecode/module_builder.h"

namespace clause::bytecode {

enum class BeamTag : uint8_t { number, integer, atom, nil, literal, x, y, floating, label, list };

// Atoms, literals and hints are indexes into the builder's tables. A list's value is its length.
struct BeamOperand {
  BeamTag tag;
  uint32_t hint = 0;
  int64_t value = 0;
};

// A list is always an instruction's last operand, and its elements take its place.
struct BeamInstruction {
  BeamOpcode opcode;
  uint32_t first_operand, operand_count;
  uint32_t location;  // from the last `line` before it; those are not kept as instructions
};

// The instructions from func_info up to the next function.
struct BeamFunction {
  uint32_t name, arity;
  uint32_t begin, end;
  uint32_t scratch_register;  // an X register that the function does not use
  bool is_on_load = false;
  bool is_declared_nif = false;
};

// A label stands before an instruction; labels are not kept as instructions either.
struct BeamLabel {
  uint32_t function = kNoFunction;
  uint32_t position = 0;
};

struct BeamCode {
  // Adds a literal to the builder for each number that cannot be an operand.
  BeamCode(Bytes chunk, ModuleBuilder& module);

  std::span<const BeamOperand> operands_of(const BeamInstruction& instruction) const {
    return {operands.data() + instruction.first_operand, instruction.operand_count};
  }
  BeamLabel label(uint64_t number) const;
  uint32_t function_entered_at(uint64_t label_number) const;

  std::vector<BeamInstruction> instructions;
  std::vector<BeamOperand> operands;
  std::vector<BeamFunction> functions;
  std::vector<BeamLabel> labels;
  std::vector<bool> has_label;  // for each instruction
};

// OTP's compact term encoding, which other chunks use as well.
BeamOperand read_compact(ByteReader& in, ModuleBuilder& module);
int64_t read_compact_number(ByteReader& in);

Operand to_constant(BeamOperand operand);

}  // namespace clause::bytecode
