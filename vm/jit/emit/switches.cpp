// vm/jit/emit/switches.cpp: choosing by a word: in turn, by halves, or through a table.
#include "vm/jit/emit/emitter.h"

namespace clause::jit {
namespace {

struct Arm {
  int64_t word;
  Label label;
};
using Arms = std::span<const Arm>;  // sorted by word

// Gives false, having emitted nothing, unless the words have one tag and lie close together.
bool try_table(Emitter& emitter, Register value, Arms arms) {
  constexpr size_t kMostEntriesPerArm = 8;
  const int64_t lowest = arms.front().word;
  const auto distance = [&](const Arm& arm) { return static_cast<uint64_t>(arm.word) - static_cast<uint64_t>(lowest); };
  const uint64_t last_entry = distance(arms.back()) >> Term::kTagBits;
  if (last_entry >= kMostEntriesPerArm * arms.size()) return false;
  if (std::ranges::any_of(arms, [&](const Arm& arm) { return (distance(arm) & Term::kTagMask) != 0; })) return false;

  const Register index = emitter.scratch;
  emitter.code.operate(Alu::subtract, index, value, lowest);
  emitter.code.operate(Alu::rotate_right, index, index, Term::kTagBits);  // any other tag makes it huge
  emitter.code.branch(Condition::above, index, last_entry, emitter.failure());
  const std::span<Label> targets = emitter.graph.make_array(last_entry + 1, emitter.failure());
  for (const Arm& arm : arms) targets[distance(arm) >> Term::kTagBits] = arm.label;
  emitter.code.jump_by_table(index, targets);
  return true;
}

// Recurses only by halves.
void search(Emitter& emitter, Register value, Arms arms) {
  constexpr size_t kMostInTurn = 4;
  Assembler& code = emitter.code;
  if (arms.size() <= kMostInTurn) {
    for (const auto& [word, label] : arms) code.branch(Condition::equal, value, word, label);
    return code.jump(emitter.failure());
  }
  if (try_table(emitter, value, arms)) return;
  const size_t middle = arms.size() / 2;
  const Label upper = code.make_label();
  code.branch(Condition::not_less, value, arms[middle].word, upper);
  search(emitter, value, arms.first(middle));
  code.bind(upper);
  search(emitter, value, arms.subspan(middle));
}

}  // namespace

// Cases that share an edge are neighbours.
void emit(Emitter& emitter, const op::Switch& choice) {
  const std::span<Arm> arms = emitter.graph.make_array<Arm>(choice.cases.size());
  for (size_t index = 0; index < arms.size(); ++index) {
    const auto& [word, edge] = choice.cases[index];
    const bool shares_edge = index > 0 && choice.cases[index - 1].edge == edge;
    arms[index] = {static_cast<int64_t>(word), shares_edge ? arms[index - 1].label : emitter.label_for(*edge)};
  }
  std::ranges::sort(arms, {}, &Arm::word);
  Register value = Emitter::in(choice.value);
  if (choice.reads_header)
    emitter.code.load(emitter.other_scratch, word_of(std::exchange(value, emitter.other_scratch), 0));
  search(emitter, value, arms);
}

}  // namespace clause::jit
