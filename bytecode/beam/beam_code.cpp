// bytecode/beam/beam_code.cpp: decodes compact terms and instructions.
#include "bytecode/beam/beam_code.h"

#include <algorithm>
#include <array>
#include <string>

#include "bytecode/beam/beam_file.h"
#include "bytecode/external_term.h"
#include "bytecode/function_encoding.h"

namespace clause::bytecode {

namespace {

// The low three bits of a compact term's first byte, and the high four if those say `extended`.
enum CompactTag : uint8_t { kNumber, kInteger, kAtom, kX, kY, kLabel, kCharacter, kExtended };
enum ExtendedTag : uint8_t { kFloat, kList, kFloatRegister, kAllocation, kLiteral, kTypedRegister };

constexpr uint8_t kUnsupported = UINT8_MAX;
constexpr uint8_t kNewestOpcode = static_cast<uint8_t>(BeamOpcode::get_record_field);

constexpr auto kOperandCounts = [] {
  std::array<uint8_t, 256> counts{};
  counts.fill(kUnsupported);
#define CLAUSE_OPERAND_COUNT(name, number, count) counts[number] = count;
  CLAUSE_BEAM_OPCODES(CLAUSE_OPERAND_COUNT)
#undef CLAUSE_OPERAND_COUNT
  return counts;
}();

struct CompactValue {
  int64_t value;
  Bytes too_large;  // the digits, if the value is outside the range of an integer operand
};

// A value takes the top four bits of the first byte, or three of them and the next byte, or a run of whole bytes.
CompactValue read_short_value(ByteReader& in, uint8_t first) {
  if ((first & 0x08) == 0) return {first >> 4};
  if ((first & 0x10) == 0) return {(first & 0xe0) << 3 | in.byte()};
  if (first >> 5 == 7) in.fail();
  const Bytes digits = in.take((first >> 5) + 2);
  uint64_t bits = digits[0] >= 0x80 ? UINT64_MAX : 0;
  for (const uint8_t digit : digits) bits = bits << 8 | digit;
  const auto value = static_cast<int64_t>(bits);
  return {value, value >= -kIntegerLimit && value < kIntegerLimit ? Bytes() : digits};
}

CompactValue read_value(ByteReader& in, uint8_t first) {
  if (first >> 3 != 0x1f) return read_short_value(in, first);
  const CompactValue extra_digits = read_short_value(in, in.byte());
  if (extra_digits.value < 0 || !extra_digits.too_large.empty()) in.fail();
  return {0, in.take(extra_digits.value + 9)};
}

// A size too large to hold is too large to match anything, and so is the largest one that can be held.
int64_t read_unsigned(ByteReader& in, uint8_t first) {
  const CompactValue result = read_value(in, first);
  if (!result.too_large.empty()) return kIntegerLimit - 1;
  if (result.value < 0) in.fail();
  return result.value;
}

BeamOperand read_extended(ByteReader& in, uint8_t first, ModuleBuilder& module) {
  switch (first >> 4) {
    case kFloat: return {BeamTag::literal, 0, module.literal(encode_float(in.big_endian(8)))};
    case kList: return {BeamTag::list, 0, read_compact_number(in)};
    case kFloatRegister: return {BeamTag::floating, 0, read_compact_number(in)};
    case kLiteral: return {BeamTag::literal, 0, read_compact_number(in)};
    case kAllocation:
      for (int64_t left = 2 * read_compact_number(in); left > 0; --left) read_compact_number(in);
      return {BeamTag::number};
    case kTypedRegister: {
      const uint8_t head = in.byte();
      if ((head & 7) != kX && (head & 7) != kY) in.fail();
      const int64_t index = read_unsigned(in, head);
      // Stripping a file can remove its hints.
      const auto hint = static_cast<uint64_t>(read_compact_number(in));
      return {(head & 7) == kX ? BeamTag::x : BeamTag::y, hint < module.hints.size() ? static_cast<uint32_t>(hint) : 0,
              index};
    }
    default: in.fail();
  }
}

[[noreturn]] void refuse(uint32_t opcode) {
  throw FormatError("unsupported instruction " + std::to_string(opcode) +
                    (opcode > kNewestOpcode ? ": the module needs a newer Clause"
                                            : ": the module is too old, so recompile it with OTP 25 or later"));
}

class CodeReader {
public:
  CodeReader(Bytes chunk, ModuleBuilder& module, BeamCode& code)
      : in_(chunk, kDamagedBeam), module_(module), code_(code) {}

  void read() {
    read_header();
    for (;;) {
      const BeamInstruction instruction = read_instruction();
      const auto operands = code_.operands_of(instruction);
      if (instruction.opcode == BeamOpcode::int_code_end) return;
      if (instruction.opcode == BeamOpcode::label) {
        if (static_cast<uint64_t>(operands[0].value) >= code_.labels.size()) in_.fail();
        waiting_labels_.push_back(operands[0].value);
      } else if (instruction.opcode == BeamOpcode::line) {
        const auto index = static_cast<uint64_t>(operands[0].value);
        location_ = index < module_.location_count() ? static_cast<uint32_t>(index) : 0;
      } else {
        add(instruction);
      }
    }
  }

private:
  void read_header() {
    ByteReader header(in_.take(in_.word()), kDamagedBeam);
    if (header.word() != 0) throw FormatError("the module's instruction set needs a newer Clause");
    const uint32_t highest_opcode = header.word();
    if (highest_opcode > kNewestOpcode) refuse(highest_opcode);
    // The compiler leaves gaps where it removed labels, but never a million in a row.
    const uint32_t label_count = header.word();
    if (label_count > in_.rest().size() + (1 << 20)) in_.fail();
    code_.labels.resize(label_count);
  }

  BeamInstruction read_instruction() {
    const uint8_t opcode = in_.byte();
    const uint8_t count = kOperandCounts[opcode];
    if (opcode == 0 || opcode > kNewestOpcode) in_.fail();  // the header would have told of a newer one
    if (count == kUnsupported) refuse(opcode);
    const size_t first = code_.operands.size();
    for (uint8_t i = 0; i < count; ++i) {
      const BeamOperand operand = read_compact(in_, module_);
      if (operand.tag != BeamTag::list) {
        code_.operands.push_back(operand);
      } else if ((i + 1 == count && i > 0) || opcode == static_cast<uint8_t>(BeamOpcode::init_yregs)) {
        for (int64_t left = operand.value; left > 0; --left) code_.operands.push_back(read_compact(in_, module_));
      } else {
        in_.fail();
      }
    }
    return {static_cast<BeamOpcode>(opcode), static_cast<uint32_t>(first),
            static_cast<uint32_t>(code_.operands.size() - first), location_};
  }

  void add(const BeamInstruction& instruction) {
    const auto position = static_cast<uint32_t>(code_.instructions.size());
    const auto operands = code_.operands_of(instruction);
    if (instruction.opcode == BeamOpcode::func_info) start_function(operands, position);
    if (code_.functions.empty()) in_.fail();

    BeamFunction& function = code_.functions.back();
    function.end = position + 1;
    function.is_on_load |= instruction.opcode == BeamOpcode::on_load;
    function.is_declared_nif |= instruction.opcode == BeamOpcode::nif_start;
    for (const BeamOperand& operand : operands) {
      if (operand.tag == BeamTag::x && operand.value >= function.scratch_register) {
        function.scratch_register = static_cast<uint32_t>(operand.value + 1);
      }
    }
    for (const int64_t label : waiting_labels_) {
      code_.labels[label] = {static_cast<uint32_t>(code_.functions.size() - 1), position};
    }
    code_.has_label.push_back(!waiting_labels_.empty());
    waiting_labels_.clear();
    code_.instructions.push_back(instruction);
  }

  void start_function(std::span<const BeamOperand> operands, uint32_t position) {
    if (operands.size() != 3 || operands[1].tag != BeamTag::atom) in_.fail();
    constexpr uint32_t kExceptionRegisters = 3;
    const auto arity = static_cast<uint32_t>(operands[2].value);
    code_.functions.push_back({.name = static_cast<uint32_t>(operands[1].value),
                               .arity = arity,
                               .begin = position,
                               .scratch_register = std::max(arity, kExceptionRegisters)});
  }

  ByteReader in_;
  ModuleBuilder& module_;
  BeamCode& code_;
  std::vector<int64_t> waiting_labels_;
  uint32_t location_ = 0;
};

}  // namespace

int64_t read_compact_number(ByteReader& in) {
  const uint8_t first = in.byte();
  if ((first & 7) != kNumber) in.fail();
  return read_unsigned(in, first);
}

BeamOperand read_compact(ByteReader& in, ModuleBuilder& module) {
  const uint8_t first = in.byte();
  switch (first & 7) {
    case kNumber: return {BeamTag::number, 0, read_unsigned(in, first)};
    case kX: return {BeamTag::x, 0, read_unsigned(in, first)};
    case kY: return {BeamTag::y, 0, read_unsigned(in, first)};
    case kLabel: return {BeamTag::label, 0, read_unsigned(in, first)};
    case kAtom: {
      const int64_t index = read_unsigned(in, first);
      return index == 0 ? BeamOperand{BeamTag::nil} : BeamOperand{BeamTag::atom, 0, index - 1};
    }
    case kExtended: return read_extended(in, first, module);
    default: {
      const CompactValue result = read_value(in, first);
      if (result.too_large.empty()) return {BeamTag::integer, 0, result.value};
      return {BeamTag::literal, 0, module.literal(encode_big_integer(result.too_large))};
    }
  }
}

Operand to_constant(BeamOperand operand) {
  switch (operand.tag) {
    case BeamTag::number:
    case BeamTag::integer: return {OperandKind::integer, 0, operand.value};
    case BeamTag::atom: return {OperandKind::atom, 0, operand.value};
    case BeamTag::nil: return {OperandKind::nil};
    case BeamTag::literal: return {OperandKind::literal, 0, operand.value};
    default: throw FormatError(kDamagedBeam);
  }
}

BeamCode::BeamCode(Bytes chunk, ModuleBuilder& module) {
  operands.reserve(chunk.size() * 2 / 3);
  instructions.reserve(chunk.size() / 4);
  CodeReader(chunk, module, *this).read();
}

BeamLabel BeamCode::label(uint64_t number) const {
  if (number >= labels.size() || labels[number].function == kNoFunction) throw FormatError(kDamagedBeam);
  return labels[number];
}

uint32_t BeamCode::function_entered_at(uint64_t label_number) const {
  const BeamLabel entry = label(label_number);
  if (entry.position != functions[entry.function].begin + 1) throw FormatError(kDamagedBeam);
  return entry.function;
}

}  // namespace clause::bytecode
