// vm/interpreter/data_steps.h: the steps that move, test, take apart and build terms. Part of interpreter.cpp.
#pragma once

#include <cmath>

#include "vm/code/records.h"
#include "vm/data/compare.h"
#include "vm/data/integers.h"
#include "vm/data/maps.h"
#include "vm/execution/operations.h"
#include "vm/interpreter/state.h"

namespace clause::steps {

CLAUSE_STEP execute(Move, Interpreter& state, const Step* step, Operands operands) {
  state[operands[1]] = state[operands[0]];
  return step + 1;
}

CLAUSE_STEP execute(Swap, Interpreter& state, const Step* step, Operands operands) {
  std::swap(state[operands[0]], state[operands[1]]);
  return step + 1;
}

CLAUSE_STEP execute(IsType, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(has_type(state[operands[1]], static_cast<bytecode::TypeTest>(operands[2].number)), step);
}

[[gnu::always_inline]] inline int compare_operands(Interpreter& state, const Step* step) {
  const Term left = state[step->operands[1]];
  const Term right = state[step->operands[2]];
  note_operands(step, left, right);
  return compare(left, right);
}

CLAUSE_STEP execute(IsLess, Interpreter& state, const Step* step, Operands) {
  return continue_if(compare_operands(state, step) < 0, step);
}

CLAUSE_STEP execute(IsNotLess, Interpreter& state, const Step* step, Operands) {
  return continue_if(compare_operands(state, step) >= 0, step);
}

CLAUSE_STEP execute(IsEqual, Interpreter& state, const Step* step, Operands operands) {
  note_operands(step, state[operands[1]], state[operands[2]]);
  return continue_if(equal(state[operands[1]], state[operands[2]]), step);
}

CLAUSE_STEP execute(IsNotEqual, Interpreter& state, const Step* step, Operands operands) {
  note_operands(step, state[operands[1]], state[operands[2]]);
  return continue_if(!equal(state[operands[1]], state[operands[2]]), step);
}

CLAUSE_STEP execute(IsSame, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(same(state[operands[1]], state[operands[2]]), step);
}

CLAUSE_STEP execute(IsNotSame, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(!same(state[operands[1]], state[operands[2]]), step);
}

CLAUSE_STEP execute(HasArity, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(state[operands[1]].is_tuple_of(operands[2].number), step);
}

CLAUSE_STEP execute(IsTaggedTuple, Interpreter& state, const Step* step, Operands operands) {
  const Term term = state[operands[1]];
  return continue_if(term.is_tuple_of(operands[2].number) && Tuple(term)[0].same_word(state[operands[3]]), step);
}

CLAUSE_STEP execute(IsFunctionOfArity, Interpreter& state, const Step* step, Operands operands) {
  const Term term = state[operands[1]];
  return continue_if(term.is_fun() && Term::small(term.as<Fun>().arity()).same_word(state[operands[2]]), step);
}

CLAUSE_STEP execute(GetHead, Interpreter& state, const Step* step, Operands operands) {
  state[operands[1]] = state[operands[0]].head();
  return step + 1;
}

CLAUSE_STEP execute(GetTail, Interpreter& state, const Step* step, Operands operands) {
  state[operands[1]] = state[operands[0]].tail();
  return step + 1;
}

CLAUSE_STEP execute(GetList, Interpreter& state, const Step* step, Operands operands) {
  const Term list = state[operands[0]];
  state[operands[1]] = list.head();
  state[operands[2]] = list.tail();
  return step + 1;
}

CLAUSE_STEP execute(GetElement, Interpreter& state, const Step* step, Operands operands) {
  state[operands[2]] = Tuple(state[operands[0]])[operands[1].number];
  return step + 1;
}

// A collection since setelement/3 may have made the tuple older than the value, so it is copied, not overwritten.
CLAUSE_STEP execute(SetElement, Interpreter& state, const Step* step, Operands operands) {
  const Term copy = state.heap.tuple_of(Tuple(state[operands[0]]).elements());
  Tuple(copy).elements()[operands[1].number] = state[operands[2]];
  state[operands[0]] = copy;
  return step + 1;
}

CLAUSE_STEP execute(MakeCons, Interpreter& state, const Step* step, Operands operands) {
  state[operands[2]] = state.heap.cons(state[operands[0]], state[operands[1]]);
  return step + 1;
}

CLAUSE_STEP execute(MakeTuple, Interpreter& state, const Step* step, Operands operands) {
  Term* words = state.heap.object(Kind::tuple, step->operand_count - 1);
  for (size_t index = 1; index < step->operand_count; ++index) words[index] = state[operands[index]];
  state[operands[0]] = Term::object(words);
  return step + 1;
}

CLAUSE_STEP execute(UpdateTuple, Interpreter& state, const Step* step, Operands operands) {
  const Tuple copy(state.heap.tuple_of(Tuple(state[operands[0]]).elements()));
  for (size_t index = 3; index < step->operand_count; index += 2) {
    copy.elements()[operands[index].number] = state[operands[index + 1]];
  }
  state[operands[2]] = copy.term();
  return step + 1;
}

CLAUSE_STEP execute(MakeFun, Interpreter& state, const Step* step, Operands operands) {
  const Lambda& lambda = *operands[0].lambda;
  Term* words = state.heap.object(Kind::fun, step->operand_count - 1, static_cast<uint8_t>(lambda.arity));
  words[1] = Term::from_pointer(&lambda);
  for (size_t index = 2; index < step->operand_count; ++index) words[index] = state[operands[index]];
  state[operands[1]] = Term::object(words);
  return step + 1;
}

// Notes a byte of the profile, and whether it was another before.
inline void note_shape(const Step* step, std::atomic<uint8_t>& noted, size_t number) {
  const uint8_t earlier = noted.load(std::memory_order_relaxed);
  if (earlier == number + 1) return;
  if (earlier != 0) step->note(Step::kVaries);
  noted.store(static_cast<uint8_t>(number + 1), std::memory_order_relaxed);
}

// For the JIT, which expects each key where it was found before.
inline void note_key_positions(const Interpreter& state, const Step* step, Term map, size_t first_key) {
  if (!jit::settings.enabled) return;
  if (map.kind() != Kind::flat_map) return step->note(Step::kVaries);
  const std::span<const Term> keys = Tuple(map.as<FlatMap>().keys).elements();
  note_shape(step, step->map_size, keys.size());
  for (size_t nth = 0; nth < Step::kKeysNoted && first_key + 2 * nth < step->operand_count; ++nth) {
    const Term key = state[step->operands[first_key + 2 * nth]];
    const auto found = std::find_if(keys.begin(), keys.end(), [&](Term other) { return other.same_word(key); });
    if (found == keys.end()) {
      step->note(Step::kVaries);
    } else {
      note_shape(step, step->key_positions[nth], static_cast<size_t>(found - keys.begin()));
    }
  }
}

CLAUSE_STEP execute(PutMap, Interpreter& state, const Step* step, Operands operands) {
  note_key_positions(state, step, state[operands[0]], 2);
  state[operands[1]] = map_put_many(state.heap, state[operands[0]], state.gather(step, 2));
  return step + 1;
}

CLAUSE_STEP execute(UpdateMap, Interpreter& state, const Step* step, Operands operands) {
  note_key_positions(state, step, state[operands[1]], 3);
  const Result updated = update_map(state.context, state[operands[1]], state.gather(step, 3));
  return state.store(step, updated, operands[0].label, operands[2]);
}

// Stores each value in the target that follows its key. That comes last, since a target may be a source too.
CLAUSE_STEP scatter(Interpreter& state, const Step* step, std::span<const Term> values) {
  for (size_t index = 0; index < values.size(); ++index) state[step->operands[3 + 2 * index]] = values[index];
  return step + 1;
}

CLAUSE_STEP execute(GetMapValues, Interpreter& state, const Step* step, Operands operands) {
  note_key_positions(state, step, state[operands[1]], 2);
  const std::span<Term> found = state.gather(step, 2, 2);
  for (Term& term : found) {
    term = map_get(state[operands[1]], term);
    if (term.is_none()) return operands[0].label;
  }
  return scatter(state, step, found);
}

CLAUSE_STEP execute(HasMapKeys, Interpreter& state, const Step* step, Operands operands) {
  for (size_t index = 2; index < step->operand_count; ++index) {
    if (map_get(state[operands[1]], state[operands[index]]).is_none()) return operands[0].label;
  }
  return step + 1;
}

CLAUSE_STEP store_float(Interpreter& state, const Step* step, double value) {
  if (!std::isfinite(value)) return state.act(step, badarith());
  state.floating(step->operands[step->operand_count - 1]) = value;
  return step + 1;
}

CLAUSE_STEP execute(FloatLoad, Interpreter& state, const Step* step, Operands operands) {
  const Term number = state[operands[0]];
  if (number.is_float()) return store_float(state, step, number.as_float());
  return store_float(state, step, number_to_double(number).value_or(NAN));
}

CLAUSE_STEP execute(FloatStore, Interpreter& state, const Step* step, Operands operands) {
  state[operands[1]] = state.heap.floating(state.floating(operands[0]));
  return step + 1;
}

CLAUSE_STEP execute(FloatAdd, Interpreter& state, const Step* step, Operands operands) {
  return store_float(state, step, state.floating(operands[0]) + state.floating(operands[1]));
}

CLAUSE_STEP execute(FloatSubtract, Interpreter& state, const Step* step, Operands operands) {
  return store_float(state, step, state.floating(operands[0]) - state.floating(operands[1]));
}

CLAUSE_STEP execute(FloatMultiply, Interpreter& state, const Step* step, Operands operands) {
  return store_float(state, step, state.floating(operands[0]) * state.floating(operands[1]));
}

CLAUSE_STEP execute(FloatDivide, Interpreter& state, const Step* step, Operands operands) {
  return store_float(state, step, state.floating(operands[0]) / state.floating(operands[1]));
}

CLAUSE_STEP execute(FloatNegate, Interpreter& state, const Step* step, Operands operands) {
  return store_float(state, step, -state.floating(operands[0]));
}

CLAUSE_STEP execute(IsRecord, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(is_record_named(state[operands[1]], state[operands[2]], state[operands[3]]), step);
}

CLAUSE_STEP execute(IsRecordAccessible, Interpreter& state, const Step* step, Operands operands) {
  return continue_if(is_record_accessible(state[operands[1]], state[operands[2]], state.function().module_name), step);
}

CLAUSE_STEP execute(GetRecordFields, Interpreter& state, const Step* step, Operands operands) {
  const std::span<Term> found = state.gather(step, 2, 2);
  for (Term& term : found) {
    term = record_field(state[operands[1]], term);
    if (term.is_none()) return operands[0].label;
  }
  return scatter(state, step, found);
}

CLAUSE_STEP execute(GetRecordField, Interpreter& state, const Step* step, Operands operands) {
  const Result value = get_record_field(state.context, state.function().module, state[operands[1]], state[operands[2]],
                                        state[operands[3]]);
  return state.store(step, value, operands[0].label, operands[4]);
}

CLAUSE_STEP execute(PutRecord, Interpreter& state, const Step* step, Operands operands) {
  const Result record =
      put_record(state.context, state.function().module, state[operands[1]], state[operands[2]], state.gather(step, 4));
  return state.store(step, record, operands[0].label, operands[3]);
}

}  // namespace clause::steps
