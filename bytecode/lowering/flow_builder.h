// bytecode/lowering/flow_builder.h: the control flow of one function while it is being lowered.
//
// OTP's code builds and trims its frame, and pushes and pops handlers, as it runs; Clause's code has fixed slots and
// one handler for each instruction. So a block here is a place in OTP's code together with the frame size and the
// handlers in force there, and a place that is reached in two such states is lowered twice. Only blocks that something
// refers to are lowered at all.
//
// OTP numbers Y registers from the end of the frame that trimming removes. Slots count from the other end, so that a
// value keeps its slot through a trim.
//
// Threads: a builder belongs to one thread.
#pragma once

#include <bitset>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "bytecode/beam/beam_code.h"
#include "bytecode/verifier.h"

namespace clause::bytecode {

// Thrown for an instruction that makes no sense in the current state. The compiler leaves such paths behind where it
// has proved that they are never taken: after a call that always raises, for example.
struct ImpossiblePath {};

class FlowBuilder {
public:
  FlowBuilder(const BeamCode& code, uint32_t function);

  // Starts a block that is still to be lowered, and gives the position of its first instruction.
  std::optional<uint32_t> start_block();
  // True once an instruction has been emitted that control cannot pass.
  bool block_has_ended() const { return ended_; }
  FunctionBody finish() const;

  // Counts an instruction that is read or emitted. Throws FormatError once the work is out of all proportion.
  void charge(size_t operand_count);
  void set_location(uint32_t location) { location_ = location; }
  void emit(Opcode opcode, std::span<const Operand> operands);
  void emit(Opcode opcode, std::initializer_list<Operand> operands = {}) { emit(opcode, std::span(operands)); }

  // Labels for the current state: of one of OTP's labels, and of the instruction at a position.
  Operand label(uint64_t number) { return label_at(position_of(number)); }
  Operand label_at(uint32_t position);

  Operand slot(uint64_t y_register) const;
  void allocate(uint64_t size);
  void deallocate() { state_.frame_size = 0; }
  void trim(uint64_t count);
  // Drops the value in a slot, so that it is not kept alive.
  void clear(Operand slot);

  enum class Handling : uint8_t { try_case, catch_value };
  void push_handler(uint64_t label_number, Handling handling);
  void pop_handler();

private:
  static constexpr uint32_t kNone = UINT32_MAX;

  struct State {
    uint32_t frame_size = 0;
    uint32_t handler = kNone;  // an index into handlers_
  };
  struct Handler {
    uint32_t outer, block;
  };
  struct Block {
    uint32_t position;
    State state;
    bool makes_catch_value;  // a block of our own, which then goes to the position
    uint32_t begin = 0, end = 0;
  };

  uint32_t position_of(uint64_t label_number) const;
  uint32_t block_at(uint32_t position, State state, bool makes_catch_value);
  std::vector<uint32_t> layout() const;
  bool ends_by_jumping_to(const Block& block, uint32_t target) const;

  const BeamCode& code_;
  const uint32_t function_index_;
  const BeamFunction& function_;

  std::vector<Block> blocks_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t, bool>, uint32_t> block_indexes_;
  std::vector<Handler> handlers_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, uint32_t> handler_indexes_;
  FunctionBody draft_;  // blocks in the order that they were found; labels and handlers are block indexes

  size_t work_left_ = 0;
  uint32_t started_count_ = 0;
  State state_;
  uint32_t location_ = 0;
  bool ended_ = false;
  std::bitset<kMostSlots> known_empty_;  // slots that hold [] at this point of the current block
};

}  // namespace clause::bytecode
