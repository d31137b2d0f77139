// vm/interpreter/bit_steps.h: the steps of the bit syntax. Part of interpreter.cpp.
#pragma once

#include "vm/data/bit_syntax.h"
#include "vm/execution/operations.h"
#include "vm/interpreter/state.h"

namespace clause::steps {

inline uint64_t remaining_bits(Term context) {
  return static_cast<uint64_t>(context.as<Slice>().end.as_small() - context.as<Slice>().start.as_small());
}

inline uint32_t count(StepOperand operand) { return static_cast<uint32_t>(operand.number); }

// The size that a step's third and fourth operands give. A bad size becomes one that no bitstring has.
inline uint64_t size_of(const Interpreter& state, Operands operands) {
  return static_cast<uint64_t>(segment_bits(state[operands[2]], count(operands[3])));
}

// Stores what `match` gives for that many bits, if they are there.
template <class Match>
CLAUSE_STEP match_sized(Interpreter& state, const Step* step, Match match) {
  const Operands operands = step->operands;
  const Term context = state[operands[1]];
  const uint64_t bits = size_of(state, operands);
  const Term value = bits <= remaining_bits(context) ? match(context, bits) : Term::none();
  // Without a label the bits are known to be there, so only an integer that is too large can fail.
  return state.store(step, value.is_none() ? system_limit() : value, operands[0].label,
                     operands[step->operand_count - 1]);
}

CLAUSE_STEP execute(StartMatch, Interpreter& state, const Step* step, Operands operands) {
  const Term source = state[operands[1]];
  if (source.is_bitstring() && BitView::of(source).start % 8 != 0) step->note(Step::kUnaligned);
  return state.store(step, source.is_bitstring() ? start_match(state.heap, source) : badarg(), operands[0].label,
                     operands[2]);
}

CLAUSE_STEP execute(EnsureBits, Interpreter& state, const Step* step, Operands operands) {
  const uint64_t remaining = remaining_bits(state[operands[1]]);
  const uint64_t unit = std::max<uint64_t>(operands[3].number, 1);
  return continue_if(remaining >= operands[2].number && (remaining - operands[2].number) % unit == 0, step);
}

CLAUSE_STEP execute(EnsureExactBits, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(remaining_bits(state[operands[1]]) == operands[2].number, step);
}

CLAUSE_STEP execute(MatchInteger, Interpreter& state, const Step* step, Operands operands) {
  return match_sized(state, step, [&](Term context, uint64_t bits) {
    return match_integer(state.heap, context, bits, count(operands[4]));
  });
}

CLAUSE_STEP execute(MatchFloat, Interpreter& state, const Step* step, Operands operands) {
  return match_sized(state, step, [&](Term context, uint64_t bits) {
    return match_float(state.heap, context, bits, count(operands[4]));
  });
}

CLAUSE_STEP execute(MatchBits, Interpreter& state, const Step* step, Operands) {
  return match_sized(state, step, [&](Term context, uint64_t bits) { return match_bits(state.heap, context, bits); });
}

inline void advance(Term context, uint64_t bits) {
  Term& start = context.as<Slice>().start;
  start = Term::small(start.as_small() + static_cast<int64_t>(bits));
}

CLAUSE_STEP execute(SkipBits, Interpreter& state, const Step* step, Operands operands) {
  const uint64_t bits = size_of(state, operands);
  if (bits > remaining_bits(state[operands[1]])) {
    return operands[0].label != nullptr ? operands[0].label : state.act(step, badarg());
  }
  advance(state[operands[1]], bits);
  return step + 1;
}

CLAUSE_STEP execute(MatchUtf, Interpreter& state, const Step* step, Operands operands) {
  const Term character = match_utf(state[operands[1]], count(operands[2]), count(operands[3]));
  if (character.is_small() && character.as_small() > INT8_MAX) step->note(Step::kMultibyte);
  return state.store(step, character, operands[0].label, operands[4]);
}

CLAUSE_STEP execute(MatchString, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(match_string(state[operands[1]], state[operands[2]]), step);
}

CLAUSE_STEP execute(MatchValue, Interpreter& state, const Step* step, Operands operands) {
  const Term context = state[operands[1]];
  const Term start = context.as<Slice>().start;
  const Term value = match_integer(state.heap, context, operands[2].number, 0);
  if (value.same_word(Term::small(static_cast<int64_t>(operands[3].number)))) return step + 1;
  context.as<Slice>().start = start;
  return operands[0].label;
}

CLAUSE_STEP execute(GetRest, Interpreter& state, const Step* step, Operands operands) {
  state[operands[1]] = get_rest(state.heap, state[operands[0]]);
  return step + 1;
}

CLAUSE_STEP execute(SkipRest, Interpreter& state, const Step* step, Operands operands) {
  auto& context = state[operands[0]].as<Slice>();
  context.start = context.end;
  return step + 1;
}

CLAUSE_STEP execute(GetPosition, Interpreter& state, const Step* step, Operands operands) {
  state[operands[1]] = state[operands[0]].as<Slice>().start;
  return step + 1;
}

CLAUSE_STEP execute(SetPosition, Interpreter& state, const Step* step, Operands operands) {
  state[operands[0]].as<Slice>().start = state[operands[1]];
  return step + 1;
}

CLAUSE_STEP execute(MakeWritable, Interpreter& state, const Step* step, Operands) {
  state.machine.x[0] = make_writable(state.heap, state.machine.x[0]);
  return step + 1;
}

CLAUSE_STEP execute(BuildBits, Interpreter& state, const Step* step, Operands operands) {
  const std::span<const Segment> segments = step->segments();
  const std::span<Term> values_and_sizes = Interpreter::scratch(2 * segments.size());
  for (size_t index = 0; index < segments.size(); ++index) {
    values_and_sizes[2 * index] = state[operands[segment_operand(index, SegmentPart::value)]];
    values_and_sizes[2 * index + 1] = state[operands[segment_operand(index, SegmentPart::size)]];
  }
  return state.store(step, build_bits(state.context, segments, values_and_sizes.data()), operands[0].label,
                     operands[1]);
}

}  // namespace clause::steps
