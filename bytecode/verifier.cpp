// bytecode/verifier.cpp: checks operands by role, then the few rules that relate one operand to another.
#include "bytecode/verifier.h"

#include <string>

#include "bytecode/external_term.h"
#include "bytecode/function_encoding.h"
#include "bytecode/instruction_info.h"

namespace clause::bytecode {

namespace {

using Operands = std::span<const Operand>;

constexpr uint32_t kLargestUnit = 256;
constexpr uint32_t kAllFlags = kLittleEndian | kSigned | kNativeEndian;

bool is_below(Operand operand, size_t limit) { return static_cast<uint64_t>(operand.value) < limit; }

template <class Last>
bool is_at_most(Operand operand, Last last) {
  return is_below(operand, static_cast<size_t>(last) + 1);
}

bool is_valid_register(const ModuleImage& module, const FunctionBody& body, Operand operand) {
  if (operand.hint >= module.hints.size()) return false;
  if (operand.kind == OperandKind::x) return is_below(operand, kRegisterCount);
  return operand.kind == OperandKind::y && is_below(operand, body.slot_count);
}

// The decoder has already given each single-kind role its kind.
bool suits(const ModuleImage& module, const FunctionBody& body, Role role, Operand operand) {
  switch (role) {
    case Role::Source: return is_valid_register(module, body, operand) || is_valid_constant(module, operand);
    case Role::Target: return is_valid_register(module, body, operand);
    case Role::Constant:
    case Role::Atom: return is_valid_constant(module, operand);
    case Role::Float: return is_below(operand, kFloatRegisterCount);
    case Role::Label:
    case Role::MaybeLabel: return is_below(operand, body.instructions.size());
    case Role::Count: return is_below(operand, kIntegerLimit);
    case Role::Function: return is_below(operand, module.functions.size());
    case Role::Import: return is_below(operand, module.imports.size());
    case Role::Lambda: return is_below(operand, module.lambdas.size());
    case Role::Repeat: break;
  }
  return false;
}

bool is_bitstring_literal(const ModuleImage& module, Operand operand) {
  return operand.kind == OperandKind::literal && is_encoded_bitstring(module.literals[operand.value]);
}

bool has_valid_segments(const ModuleImage& module, Operands segments) {
  constexpr size_t kSegmentSize = 5;
  for (; !segments.empty(); segments = segments.subspan(kSegmentSize)) {
    if (!is_at_most(segments[0], SegmentType::utf32) || !is_at_most(segments[1], kLargestUnit)) return false;
    if (!is_at_most(segments[2], UINT32_MAX)) return false;
    const bool is_string = static_cast<SegmentType>(segments[0].value) == SegmentType::string;
    if (is_string && !is_bitstring_literal(module, segments[3])) return false;
  }
  return true;
}

bool updates_inside_tuple(Operands operands) {
  for (size_t i = 3; i < operands.size(); i += 2) {
    if (operands[i].value >= operands[1].value) return false;
  }
  return true;
}

bool operands_agree(const ModuleImage& module, Opcode opcode, Operands operands) {
  switch (opcode) {
    case Opcode::CallFun:
    case Opcode::TailCallFun:
    case Opcode::Apply:
    case Opcode::TailApply: return is_at_most(operands[0], kMostArguments);
    case Opcode::Guard: return module.imports[operands[1].value].arity == operands.size() - 3;
    case Opcode::IsType: return is_at_most(operands[2], TypeTest::native_record);
    case Opcode::UpdateTuple: return updates_inside_tuple(operands);
    case Opcode::MakeFun: return module.lambdas[operands[0].value].free_count == operands.size() - 2;
    case Opcode::Fail: return is_at_most(operands[0], FailureKind::if_clause);
    case Opcode::EnsureBits: return operands[3].value != 0 && is_at_most(operands[3], UINT32_MAX);
    case Opcode::MatchInteger:
    case Opcode::MatchFloat: return is_at_most(operands[3], kLargestUnit) && is_at_most(operands[4], kAllFlags);
    case Opcode::MatchBits:
    case Opcode::SkipBits: return is_at_most(operands[3], kLargestUnit);
    case Opcode::MatchUtf: return operands[2].value == 8 || operands[2].value == 16 || operands[2].value == 32;
    case Opcode::MatchString: return is_bitstring_literal(module, operands[2]);
    case Opcode::MatchValue: return is_at_most(operands[2], 32) && operands[3].value >> operands[2].value == 0;
    case Opcode::BuildBits: return has_valid_segments(module, operands.subspan(2));
    default: return true;
  }
}

bool is_valid(const ModuleImage& module, const FunctionBody& body, const Instruction& instruction) {
  if (instruction.location >= module.location_count()) return false;
  if (instruction.handler != kNoLabel && instruction.handler >= body.instructions.size()) return false;
  const InstructionInfo& info = info_of(instruction.opcode);
  const Operands operands = body.operands_of(instruction);
  for (size_t i = 0; i < operands.size(); ++i) {
    if (!suits(module, body, info.role_of(i), operands[i])) return false;
  }
  return operands_agree(module, instruction.opcode, operands);
}

}  // namespace

bool is_valid_constant(const ModuleImage& module, Operand operand) {
  switch (operand.kind) {
    case OperandKind::integer: return operand.value >= -kIntegerLimit && operand.value < kIntegerLimit;
    case OperandKind::atom: return is_below(operand, module.atoms.size());
    case OperandKind::literal: return is_below(operand, module.literals.size());
    default: return operand.kind == OperandKind::nil;
  }
}

void verify(const ModuleImage& module, const FunctionBody& body) {
  if (body.slot_count > kMostSlots) throw FormatError("it has too many slots");
  if (body.instructions.empty() || info_of(body.instructions.back().opcode).flow != Flow::ends) {
    throw FormatError("control runs past its last instruction");
  }
  for (size_t i = 0; i < body.instructions.size(); ++i) {
    const Instruction& instruction = body.instructions[i];
    if (!is_valid(module, body, instruction)) {
      throw FormatError("its code is damaged: instruction " + std::to_string(i) + " (" +
                        std::string(info_of(instruction.opcode).name) + ") has a bad operand");
    }
  }
}

}  // namespace clause::bytecode
