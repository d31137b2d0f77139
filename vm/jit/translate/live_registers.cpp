// vm/jit/translate/live_registers.cpp: the usual backward analysis, by the roles in the instruction table.
#include "vm/jit/translate/live_registers.h"

#include "vm/jit/translate/outline.h"
#include "vm/term/callable.h"

namespace clause::jit {
namespace {

using bytecode::Opcode;
using bytecode::Role;

// How many X registers a step reads without naming them. A step that does so keeps no other.
std::optional<size_t> implicit_reads(const Routine& routine, const Step& step) {
  switch (step.opcode) {
    case Opcode::Call:
    case Opcode::TailCall: return step.operands[0].function->arity;
    case Opcode::CallImport:
    case Opcode::TailCallImport: return step.operands[0].import->arity;
    case Opcode::CallFun:
    case Opcode::TailCallFun: return step.operands[0].number;
    case Opcode::Apply:
    case Opcode::TailApply: return step.operands[0].number + 2;
    case Opcode::FunctionClause: return routine.function->arity;
    case Opcode::Return: return 1;
    default: return std::nullopt;
  }
}

// The same for the steps that work on the first X registers, and keep the others.
size_t reads_in_place(Opcode opcode) {
  if (opcode == Opcode::RaiseWithClass || opcode == Opcode::CatchValue) return 3;
  return opcode == Opcode::BuildStacktrace || opcode == Opcode::MakeWritable ? 1 : 0;
}

// Takes what is live after the step to what is live before it, leaving its labels aside.
void pass_backwards(const Routine& routine, const Step& step, LiveRegisters& live) {
  if (const std::optional<size_t> count = implicit_reads(routine, step)) {
    live.x = live.floats = {};
    live.x.add_first(*count);
  }
  live.x.add_first(reads_in_place(step.opcode));
  const bytecode::InstructionInfo& info = bytecode::info_of(step.opcode);
  LiveRegisters read;
  size_t role_index = 0;
  for (size_t index = 0; index < step.operand_count; ++index, ++role_index) {
    if (role_index == size_t{info.fixed_count} + info.repeated_count) role_index = info.fixed_count;
    const Role role = info.roles[role_index];
    const StepOperand operand = step.operands[index];
    if (role == Role::Float) {
      const bool is_written = index + 1 == step.operand_count;
      is_written ? live.floats.remove(operand.number) : read.floats.add(operand.number);
    } else if ((role == Role::Source || role == Role::Target) && operand.place.bank != StepOperand::kConstants) {
      const auto bank = operand.place.bank == StepOperand::kSlots ? &LiveRegisters::y : &LiveRegisters::x;
      const bool is_written = role == Role::Target && step.opcode != Opcode::Swap;
      is_written ? (live.*bank).remove(operand.place.index) : (read.*bank).add(operand.place.index);
    }
  }
  live.x.add(read.x);
  live.y.add(read.y);
  live.floats.add(read.floats);
}

}  // namespace

std::span<const LiveRegisters> find_live_registers(Graph& graph, const Routine& routine) {
  const std::span<LiveRegisters> before = graph.make_array<LiveRegisters>(routine.steps.size());
  // The steps that an earlier part of the pass has read, as the target of a jump backwards.
  const std::span<bool> was_read = graph.make_array<bool>(routine.steps.size());
  for (bool again = true; again;) {
    again = false;
    for (size_t index = routine.steps.size(); index-- > 0;) {
      const Step& step = routine.steps[index];
      const auto live_at = [&](uint32_t target) {
        if (target <= index) was_read[target] = true;
        return before[target];
      };
      LiveRegisters live;
      if (bytecode::info_of(step.opcode).flow == bytecode::Flow::continues) live = before[index + 1];
      pass_backwards(routine, step, live);
      each_label(step, [&](const Step* label) {
        const LiveRegisters there = live_at(index_of(routine, label));
        live.x.add(there.x);
        live.y.add(there.y);
        live.floats.add(there.floats);
      });
      if (step.handler != bytecode::kNoLabel) live.y.add(live_at(step.handler).y);
      again = again || (was_read[index] && live != before[index]);
      before[index] = live;
    }
  }
  return before;
}

}  // namespace clause::jit
