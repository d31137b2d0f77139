// bytecode/function_encoding.cpp: encodes and decodes by operand role.
#include "bytecode/function_encoding.h"

#include <string>

#include "bytecode/instruction_info.h"

namespace clause::bytecode {

namespace {

// In the place of an opcode, these set the location or the handler of the instructions that follow.
constexpr uint8_t kSetLocation = 254, kSetHandler = 255;

// The low bits of an operand that can be of several kinds. After a hinted register comes its hint.
enum ValueTag : uint8_t { kX, kY, kHintedX, kHintedY, kInteger, kAtom, kNil, kLiteral };
constexpr int kValueTagBits = 3;

bool is_value(Role role) { return role == Role::Source || role == Role::Target || role == Role::Constant; }

// For the roles that take one kind only.
OperandKind kind_for(Role role) {
  switch (role) {
    case Role::Atom: return OperandKind::atom;
    case Role::Float: return OperandKind::floating;
    case Role::Label:
    case Role::MaybeLabel: return OperandKind::label;
    default: return OperandKind::number;
  }
}

[[noreturn]] void wrong_operand() { throw FormatError("its code is damaged: an operand is of the wrong kind"); }

void encode_value(ByteWriter& out, Operand operand) {
  const auto put = [&](ValueTag tag, uint64_t value) { out.number(value << kValueTagBits | tag); };
  switch (operand.kind) {
    case OperandKind::x:
    case OperandKind::y:
      if (operand.hint == 0) return put(operand.kind == OperandKind::x ? kX : kY, operand.value);
      put(operand.kind == OperandKind::x ? kHintedX : kHintedY, operand.value);
      return out.number(operand.hint);
    case OperandKind::integer: return put(kInteger, fold_sign(operand.value));
    case OperandKind::atom: return put(kAtom, operand.value);
    case OperandKind::nil: return put(kNil, 0);
    case OperandKind::literal: return put(kLiteral, operand.value);
    default: wrong_operand();
  }
}

Operand decode_value(ByteReader& in) {
  const uint64_t word = in.number();
  const auto value = static_cast<int64_t>(word >> kValueTagBits);
  switch (word & ((1 << kValueTagBits) - 1)) {
    case kX: return {OperandKind::x, 0, value};
    case kY: return {OperandKind::y, 0, value};
    case kHintedX: return {OperandKind::x, in.number_below(UINT32_MAX), value};
    case kHintedY: return {OperandKind::y, in.number_below(UINT32_MAX), value};
    case kInteger: return {OperandKind::integer, 0, unfold_sign(value)};
    case kAtom: return {OperandKind::atom, 0, value};
    case kNil: return {OperandKind::nil};
    default: return {OperandKind::literal, 0, value};
  }
}

}  // namespace

void encode_operand(ByteWriter& out, Role role, Operand operand) {
  if (is_value(role)) return encode_value(out, operand);
  if (role == Role::MaybeLabel && operand.kind == OperandKind::none) return out.number(0);
  if (operand.kind != kind_for(role)) wrong_operand();
  out.number(operand.value + (role == Role::MaybeLabel ? 1 : 0));
}

Operand decode_operand(ByteReader& in, Role role) {
  if (is_value(role)) return decode_value(in);
  const uint64_t value = in.number();
  if (role != Role::MaybeLabel) return {kind_for(role), 0, static_cast<int64_t>(value)};
  return value == 0 ? Operand{} : Operand{OperandKind::label, 0, static_cast<int64_t>(value - 1)};
}

std::vector<uint8_t> encode_body(const FunctionBody& body) {
  ByteWriter out;
  out.number(body.slot_count);
  out.number(body.instructions.size());
  out.number(body.operands.size());
  Instruction previous{};
  for (const Instruction& instruction : body.instructions) {
    if (instruction.location != previous.location) {
      out.byte(kSetLocation);
      out.number(instruction.location);
    }
    if (instruction.handler != previous.handler) {
      out.byte(kSetHandler);
      out.number(instruction.handler == kNoLabel ? 0 : instruction.handler + 1);
    }
    previous = instruction;

    const InstructionInfo& info = info_of(instruction.opcode);
    const auto operands = body.operands_of(instruction);
    if (!info.accepts_count(operands.size())) throw FormatError("an instruction has the wrong number of operands");
    out.byte(static_cast<uint8_t>(instruction.opcode));
    if (info.repeated_count != 0) out.number((operands.size() - info.fixed_count) / info.repeated_count);
    for (size_t i = 0; i < operands.size(); ++i) encode_operand(out, info.role_of(i), operands[i]);
  }
  return out.release();
}

FunctionBody decode_body(Bytes code) {
  ByteReader in(code, "its code is damaged");
  FunctionBody body;
  body.slot_count = in.number_below(UINT32_MAX);
  const uint32_t instruction_count = in.count();
  body.instructions.reserve(instruction_count);
  body.operands.reserve(in.count());
  Instruction instruction{};
  while (!in.at_end()) {
    const uint8_t first = in.byte();
    if (first == kSetLocation) {
      instruction.location = in.number_below(UINT32_MAX);
    } else if (first == kSetHandler) {
      const uint32_t handler = in.number_below(UINT32_MAX);
      instruction.handler = handler == 0 ? kNoLabel : handler - 1;
    } else {
      instruction.opcode = static_cast<Opcode>(first);
      const InstructionInfo& info = info_of(instruction.opcode);
      if (info.name.empty()) throw FormatError("instruction " + std::to_string(first) + " needs a newer Clause");
      const size_t count = info.fixed_count + (info.repeated_count == 0 ? 0 : size_t{in.count()} * info.repeated_count);
      instruction.first_operand = static_cast<uint32_t>(body.operands.size());
      instruction.operand_count = static_cast<uint32_t>(count);
      for (size_t i = 0; i < count; ++i) body.operands.push_back(decode_operand(in, info.role_of(i)));
      body.instructions.push_back(instruction);
    }
  }
  if (body.instructions.size() != instruction_count) in.fail();
  return body;
}

}  // namespace clause::bytecode
