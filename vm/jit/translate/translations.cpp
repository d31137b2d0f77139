// vm/jit/translate/translations.cpp: finds each step's translation, and has those of moves and jumps.
#include "vm/jit/translate/translations.h"

#include <array>

namespace clause::jit {
namespace {

MaybePosition move(Builder& builder, const Value& source, Target target) {
  target.write(source);
  return builder.here().following();
}

MaybePosition swap(Builder& builder, Target first, Target second) {
  std::swap(first.place(), second.place());
  return builder.here().following();
}

MaybePosition jump(Builder& /*builder*/, Position label) { return label; }

constexpr Translation kRows[] = {
    settled<Opcode::Move, move>(),
    settled<Opcode::Swap, swap>(),
    settled<Opcode::Jump, jump>(),
};

const Translation& translation_of(Opcode opcode) {
  static const std::array<Translation, 256> table = [] {
    std::array<Translation, 256> by_opcode{};
    for (const std::span<const Translation> rows :
         {std::span<const Translation>(kRows), bit_building_translations(), bit_matching_translations(),
          call_translations(), exception_translations(), float_translations(), map_translations(),
          object_translations(), receive_translations(), record_translations(), select_translations(),
          test_translations()}) {
      for (const Translation& row : rows) by_opcode[static_cast<size_t>(row.opcode)] = row;
    }
    return by_opcode;
  }();
  return table[static_cast<size_t>(opcode)];
}

}  // namespace

bool build_graph(Graph& graph) {
  Builder builder(graph);
  builder.run_function();
  return !builder.is_beyond_limits;
}

void translate_step(Builder& builder) {
  const Translation& row = translation_of(builder.step().opcode);
  if (row.translate != nullptr) return row.translate(builder);
  const MaybePosition next = settle_step(builder);
  if (next) return builder.continue_at(*next);
  builder.is_beyond_limits = true;  // the instruction has no row, so its function stays interpreted
  builder.end_with(op::Unreachable{});
}

MaybePosition settle_step(Builder& builder) {
  const Translation& row = translation_of(builder.step().opcode);
  return row.settle != nullptr ? row.settle(builder) : std::nullopt;
}

}  // namespace clause::jit
