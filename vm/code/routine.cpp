// vm/code/routine.cpp: decodes a function, and resolves each operand to a place, a number or a pointer.
#include "vm/code/routine.h"

#include <algorithm>
#include <memory>

#include "vm/code/fast_paths.h"
#include "vm/code/library.h"
#include "vm/code/module.h"
#include "vm/term/atoms.h"

namespace clause {
namespace {

using bytecode::Opcode;
using bytecode::OperandKind;

StepOperand place(StepOperand::Bank bank, size_t index, uint32_t hint = 0) {
  return {.place = {bank, static_cast<uint16_t>(hint <= UINT16_MAX ? hint : 0), static_cast<uint32_t>(index)}};
}

// Raises a count of registers so that it includes this one.
void cover(uint32_t& count, size_t index) { count = std::max(count, static_cast<uint32_t>(index + 1)); }

StepOperand translate(Routine& routine, const bytecode::Operand& operand) {
  const auto value = static_cast<size_t>(operand.value);
  switch (operand.kind) {
    case OperandKind::none: return {.label = nullptr};
    case OperandKind::x:
      cover(routine.register_count, value);
      return place(StepOperand::kRegisters, value, operand.hint);
    case OperandKind::y: return place(StepOperand::kSlots, value, operand.hint);
    case OperandKind::label: return {.label = &routine.steps[value]};
    case OperandKind::floating: cover(routine.float_count, value); return {.number = value};
    case OperandKind::number: return {.number = value};
    case OperandKind::integer:
    case OperandKind::atom:
    case OperandKind::nil:
    case OperandKind::literal: break;
  }
  routine.constants.push_back(routine.function->module.constant(operand));
  return place(StepOperand::kConstants, routine.constants.size() - 1);
}

Shortcut shortcut_for(const Export& guard) {
  if (!guard.module_name.same_word("erlang"_atom) || guard.arity != 2) return Shortcut::none;
  if (guard.name.same_word("+"_atom)) return Shortcut::add;
  return guard.name.same_word("-"_atom) ? Shortcut::subtract : Shortcut::none;
}

std::vector<Segment> segments_of(const Step& step) {
  std::vector<Segment> segments;
  for (size_t index = 0; index < step.segment_count(); ++index) {
    const auto part = [&](SegmentPart which) { return step.operands[segment_operand(index, which)]; };
    segments.push_back({.type = static_cast<bytecode::SegmentType>(part(SegmentPart::type).number),
                        .unit = static_cast<uint32_t>(part(SegmentPart::unit).number),
                        .flags = static_cast<uint32_t>(part(SegmentPart::flags).number),
                        .has_constant_size = part(SegmentPart::size).place.bank == StepOperand::kConstants});
  }
  return segments;
}

// Turns indexes into the module's tables into pointers.
void link(Routine& routine, Step& step, std::span<StepOperand> operands) {
  const Module& module = routine.function->module;
  switch (step.opcode) {
    case Opcode::Call:
    case Opcode::TailCall: operands[0].function = &module.functions[operands[0].number]; break;
    case Opcode::CallImport:
    case Opcode::TailCallImport: operands[0].import = &module.import(static_cast<uint32_t>(operands[0].number)); break;
    case Opcode::MakeFun: operands[0].lambda = module.lambdas[operands[0].number]; break;
    case Opcode::Guard:
      operands[1].import = operands[1].number == kFastPathImport
                               ? fast_path_of(*routine.function)
                               : &module.import(static_cast<uint32_t>(operands[1].number));
      step.shortcut = shortcut_for(*operands[1].import);
      break;
    case Opcode::BuildBits:
      step.detail.store(routine.segments.emplace_back(segments_of(step)).data(), std::memory_order_relaxed);
      break;
    default: break;
  }
}

}  // namespace

Routine::Routine(const Function& source) : function(&source) {
  bytecode::FunctionBody body = source.module.image.decode_function(source.index);
  if (fast_path_of(source) != nullptr) try_fast_path_first(body, source.arity);
  slot_count = body.slot_count;
  register_count = std::max(register_count, source.arity);
  steps = std::vector<Step>(body.instructions.size());
  operands.reserve(body.operands.size());
  for (const bytecode::Operand& operand : body.operands) operands.push_back(translate(*this, operand));
  constants.shrink_to_fit();
  for (size_t index = 0; index < steps.size(); ++index) {
    const bytecode::Instruction& instruction = body.instructions[index];
    Step& step = steps[index];
    step.opcode = instruction.opcode;
    step.operand_count = instruction.operand_count;
    step.location = instruction.location;
    step.handler = instruction.handler;
    step.operands = operands.data() + instruction.first_operand;
    link(*this, step, std::span(operands).subspan(instruction.first_operand, instruction.operand_count));
  }
}

Routine::Routine(const Function& source, const Export& builtin, Term first_argument)
    : function(&source), steps(source.arity + 2), constants{first_argument} {
  cover(register_count, source.arity);
  for (size_t index = source.arity; index > 0; --index) {
    operands.push_back(place(StepOperand::kRegisters, index - 1));
    operands.push_back(place(StepOperand::kRegisters, index));
  }
  operands.push_back(place(StepOperand::kConstants, 0));
  operands.push_back(place(StepOperand::kRegisters, 0));
  operands.push_back({.import = &builtin});
  for (size_t index = 0; index < steps.size(); ++index) {
    const bool is_last = index + 1 == steps.size();
    steps[index].opcode = is_last ? Opcode::TailCallImport : Opcode::Move;
    steps[index].operand_count = is_last ? 1 : 2;
    steps[index].operands = &operands[2 * index];
  }
}

const Routine& routine_of(const Function& function) {
  Routine* known = function.routine.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  try {
    auto routine = std::make_unique<Routine>(function);
    if (!function.routine.compare_exchange_strong(known, routine.get(), std::memory_order_acq_rel)) return *known;
    return *routine.release();
  } catch (const bytecode::FormatError& error) {
    halt_on_damage(error);
  }
}

}  // namespace clause
