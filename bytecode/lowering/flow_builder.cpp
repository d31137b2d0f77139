// bytecode/lowering/flow_builder.cpp: finds blocks, follows frames and handlers, and lays the blocks out.
#include "bytecode/lowering/flow_builder.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "bytecode/beam/beam_file.h"
#include "bytecode/instruction_info.h"

namespace clause::bytecode {

namespace {
// Compilers share only small blocks between states. Code that takes more work than this, for its size, has a loop that
// pushes handlers.
constexpr size_t kMostGrowth = 64, kAllowance = 1 << 16;
}  // namespace

FlowBuilder::FlowBuilder(const BeamCode& code, uint32_t function)
    : code_(code), function_index_(function), function_(code.functions[function]) {
  const BeamInstruction& last = code.instructions[function_.end - 1];
  const size_t operand_count =
      last.first_operand + last.operand_count - code.instructions[function_.begin].first_operand;
  work_left_ = kAllowance + kMostGrowth * (function_.end - function_.begin + operand_count);
  block_at(function_.begin + 1, {}, false);
}

void FlowBuilder::charge(size_t operand_count) {
  if (operand_count >= work_left_) throw FormatError(kDamagedBeam);
  work_left_ -= 1 + operand_count;
}

uint32_t FlowBuilder::position_of(uint64_t label_number) const {
  const BeamLabel target = code_.label(label_number);
  if (target.function != function_index_) throw ImpossiblePath{};
  return target.position;
}

uint32_t FlowBuilder::block_at(uint32_t position, State state, bool makes_catch_value) {
  const auto [entry, is_new] = block_indexes_.try_emplace(
      {position, state.frame_size, state.handler, makes_catch_value}, static_cast<uint32_t>(blocks_.size()));
  if (is_new) blocks_.push_back({position, state, makes_catch_value});
  return entry->second;
}

Operand FlowBuilder::label_at(uint32_t position) { return {OperandKind::label, 0, block_at(position, state_, false)}; }

std::optional<uint32_t> FlowBuilder::start_block() {
  while (started_count_ < blocks_.size()) {
    blocks_[started_count_].begin = static_cast<uint32_t>(draft_.instructions.size());
    const Block block = blocks_[started_count_++];
    state_ = block.state;
    ended_ = false;
    known_empty_.reset();
    if (!block.makes_catch_value) return block.position;

    location_ = code_.instructions[block.position].location;
    const Operand catch_end = label_at(block.position);
    pop_handler();
    emit(Opcode::CatchValue);
    emit(Opcode::Jump, {catch_end});
  }
  return {};
}

void FlowBuilder::emit(Opcode opcode, std::span<const Operand> operands) {
  const InstructionInfo& info = info_of(opcode);
  if (!info.accepts_count(operands.size())) throw FormatError(kDamagedBeam);
  charge(operands.size());
  draft_.instructions.push_back({.opcode = opcode,
                                 .first_operand = static_cast<uint32_t>(draft_.operands.size()),
                                 .operand_count = static_cast<uint32_t>(operands.size()),
                                 .location = location_,
                                 .handler = state_.handler == kNone ? kNoLabel : handlers_[state_.handler].block});
  for (size_t i = 0; i < operands.size(); ++i) {
    Operand operand = operands[i];
    if (info.role_of(i) == Role::Target) {
      operand.hint = 0;
      if (operand.kind == OperandKind::y) known_empty_.reset(operand.value);
    }
    draft_.operands.push_back(operand);
  }
  blocks_[started_count_ - 1].end = static_cast<uint32_t>(draft_.instructions.size());
  ended_ = info.flow == Flow::ends;
}

Operand FlowBuilder::slot(uint64_t y_register) const {
  if (y_register >= state_.frame_size) throw ImpossiblePath{};
  return {OperandKind::y, 0, static_cast<int64_t>(state_.frame_size - 1 - y_register)};
}

void FlowBuilder::allocate(uint64_t size) {
  if (size > kMostSlots) throw FormatError(kDamagedBeam);
  state_.frame_size = static_cast<uint32_t>(size);
  draft_.slot_count = std::max(draft_.slot_count, state_.frame_size);
  known_empty_.set();  // a frame is built at most once in a call, so nothing has been stored yet
}

void FlowBuilder::trim(uint64_t count) {
  for (uint64_t y_register = 0; y_register < count; ++y_register) clear(slot(y_register));
  state_.frame_size -= static_cast<uint32_t>(count);
}

void FlowBuilder::clear(Operand slot) {
  if (slot.kind != OperandKind::y) throw FormatError(kDamagedBeam);
  if (!known_empty_[slot.value]) emit(Opcode::Move, {{OperandKind::nil}, slot});
  known_empty_.set(slot.value);
}

void FlowBuilder::push_handler(uint64_t label_number, Handling handling) {
  const uint32_t position = position_of(label_number);
  const auto [entry, is_new] = handler_indexes_.try_emplace({position, state_.frame_size, state_.handler},
                                                            static_cast<uint32_t>(handlers_.size()));
  // The handler's own code starts with the handler still in force, and pops it.
  const uint32_t outer = std::exchange(state_.handler, entry->second);
  if (is_new) handlers_.push_back({outer, block_at(position, state_, handling == Handling::catch_value)});
}

void FlowBuilder::pop_handler() {
  if (state_.handler == kNone) throw ImpossiblePath{};
  state_.handler = handlers_[state_.handler].outer;
}

// The compiler's order, except that function_clause and the values of catches go last.
std::vector<uint32_t> FlowBuilder::layout() const {
  std::vector<uint32_t> order(blocks_.size());
  std::iota(order.begin(), order.end(), 0);
  const auto rank = [&](uint32_t index) {
    const Block& block = blocks_[index];
    return std::tuple(block.position == function_.begin, block.makes_catch_value, block.position, index);
  };
  std::sort(order.begin(), order.end(), [&](uint32_t left, uint32_t right) { return rank(left) < rank(right); });
  return order;
}

bool FlowBuilder::ends_by_jumping_to(const Block& block, uint32_t target) const {
  const Instruction& last = draft_.instructions[block.end - 1];
  return last.opcode == Opcode::Jump && draft_.operands[last.first_operand].value == target;
}

FunctionBody FlowBuilder::finish() const {
  FunctionBody body{.slot_count = draft_.slot_count};
  body.instructions.reserve(draft_.instructions.size());
  body.operands.reserve(draft_.operands.size());
  std::vector<uint32_t> starts(blocks_.size());
  const std::vector<uint32_t> order = layout();
  for (size_t i = 0; i < order.size(); ++i) {
    const Block& block = blocks_[order[i]];
    starts[order[i]] = static_cast<uint32_t>(body.instructions.size());
    const bool falls_through = i + 1 < order.size() && ends_by_jumping_to(block, order[i + 1]);
    for (uint32_t j = block.begin; j < block.end - (falls_through ? 1 : 0); ++j) {
      const auto operands = draft_.operands_of(draft_.instructions[j]);
      body.instructions.push_back(draft_.instructions[j]);
      body.instructions.back().first_operand = static_cast<uint32_t>(body.operands.size());
      body.operands.insert(body.operands.end(), operands.begin(), operands.end());
    }
  }
  for (Instruction& instruction : body.instructions) {
    if (instruction.handler != kNoLabel) instruction.handler = starts[instruction.handler];
  }
  for (Operand& operand : body.operands) {
    if (operand.kind == OperandKind::label) operand.value = starts[operand.value];
  }
  return body;
}

}  // namespace clause::bytecode
