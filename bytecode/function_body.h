// bytecode/function_body.h: one function's instructions, decoded. Plain data, owned by whoever asked for it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bytecode/instruction_set.h"

namespace clause::bytecode {

inline constexpr uint32_t kRegisterCount = 1024;
inline constexpr uint32_t kFloatRegisterCount = 1024;
inline constexpr uint32_t kNoLabel = UINT32_MAX;

enum class OperandKind : uint8_t {
  none,      // a MaybeLabel that is absent
  x,         //
  y,         //
  floating,  // a float register
  integer,   // fits 60 bits with its sign; larger integers are literals
  atom,      // an index into the module's atoms
  nil,       //
  literal,   // an index into the module's literals
  label,     //
  number,    // a Count, or the index of a function, import or lambda
};

struct Operand {
  OperandKind kind = OperandKind::none;
  uint32_t hint = 0;  // for a register that is read: an index into the module's type hints, where 0 says nothing
  int64_t value = 0;
};

struct Instruction {
  Opcode opcode;
  uint32_t first_operand = 0;
  uint32_t operand_count = 0;
  uint32_t location = 0;  // an index into the module's locations, where 0 is unknown
  uint32_t handler = kNoLabel;
};

// Execution starts at the first instruction.
struct FunctionBody {
  uint32_t slot_count = 0;
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;

  std::span<const Operand> operands_of(const Instruction& instruction) const {
    return {operands.data() + instruction.first_operand, instruction.operand_count};
  }
};

// What the Erlang compiler proved about a value.
struct TypeHint {
  enum Kind : uint16_t {
    kAtom = 1 << 0,
    kBitstring = 1 << 1,  // match contexts too
    kCons = 1 << 2,
    kFloat = 1 << 3,
    kFun = 1 << 4,
    kInteger = 1 << 5,
    kMap = 1 << 6,
    kNil = 1 << 7,
    kPid = 1 << 8,
    kPort = 1 << 9,
    kReference = 1 << 10,
    kTuple = 1 << 11,
    kNativeRecord = 1 << 12,
    kAny = (1 << 13) - 1,
  };
  uint16_t kinds = kAny;
  uint16_t unit = 1;            // a bitstring's size divides by this
  int64_t minimum = INT64_MIN;  // of an integer; INT64_MIN and INT64_MAX stand for no bound
  int64_t maximum = INT64_MAX;
};

}  // namespace clause::bytecode
