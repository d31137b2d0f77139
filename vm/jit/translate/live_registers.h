// vm/jit/translate/live_registers.h: which registers of a routine may still be read, before each of its steps. Only
// those are merged where paths meet, and handed to the interpreter at a side exit.
//
// Threads: the one that is compiling.
#pragma once

#include "bytecode/instruction_info.h"
#include "vm/jit/ir/graph.h"

namespace clause::jit {

// Of one bank of registers. All from the 64th on share a bit, which no write clears.
class RegisterSet {
public:
  bool operator==(const RegisterSet&) const = default;
  bool contains(size_t index) const { return (bits_ >> std::min(index, kLast) & 1) != 0; }
  void add(size_t index) { bits_ |= uint64_t{1} << std::min(index, kLast); }
  void add_first(size_t count) { bits_ |= count > kLast ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }
  void add(RegisterSet other) { bits_ |= other.bits_; }
  void remove(size_t index) { bits_ &= index < kLast ? ~(uint64_t{1} << index) : ~uint64_t{0}; }

private:
  static constexpr size_t kLast = 63;
  uint64_t bits_ = 0;
};

struct LiveRegisters {
  bool operator==(const LiveRegisters&) const = default;
  RegisterSet x, y, floats;
};

// By step.
std::span<const LiveRegisters> find_live_registers(Graph& graph, const Routine& routine);

// Labels are the first operand, and the second of each arm of a select.
template <class Visit>
void each_label(const Step& step, Visit visit) {
  using bytecode::Role;
  const bytecode::InstructionInfo& info = bytecode::info_of(step.opcode);
  if (info.fixed_count == 0 || (info.roles[0] != Role::Label && info.roles[0] != Role::MaybeLabel)) return;
  if (step.operands[0].label != nullptr) visit(step.operands[0].label);
  if (step.opcode != bytecode::Opcode::SelectValue && step.opcode != bytecode::Opcode::SelectArity) return;
  for (size_t index = info.fixed_count + 1; index < step.operand_count; index += 2) visit(step.operands[index].label);
}

}  // namespace clause::jit
