// vm/jit/emit/tables.cpp: finding an immediate key in a flat map, or in the process dictionary.
#include "vm/data/maps.h"
#include "vm/jit/emit/emitter.h"

namespace clause::jit {
namespace {

// Leaves the key's position, as a small, in the first scratch register.
void find_flat_key(Emitter& emitter, Register map, Operand key, int32_t likely_position) {
  Assembler& code = emitter.code;
  const Register position = emitter.scratch;
  const Register keys = emitter.other_scratch;
  const auto scan = [&] {
    const Label next = code.make_label();
    code.load(position, word_of(keys, 0));
    code.operate(Alu::right_unsigned, position, position, Term::kSizeShift - Term::kTagBits);
    code.bind(next);
    code.count_down(true, position, kWordBytes, emitter.failure());
    code.branch(Condition::not_equal, {keys, offset_of_word(1), position}, Width::bits64, key, next);
  };
  code.load(keys, word_of(map, kMapKeys));
  if (likely_position < 0) return scan();
  const auto likely = static_cast<size_t>(likely_position);
  const Label elsewhere = code.make_label();
  const Label found = code.make_label();
  // Headers are ordered by size.
  code.branch(Condition::not_above, word_of(keys, 0), Width::bits64, Term::header(Kind::tuple, likely), elsewhere);
  code.branch(Condition::not_equal, word_of(keys, likely + 1), Width::bits64, key, elsewhere);
  code.move(position, Term::small(likely_position));
  code.bind(found);
  emitter.out_of_line(elsewhere, [&] {
    scan();
    code.jump(found);
  });
}

}  // namespace

void emit(Emitter& emitter, const op::MapGet& lookup) {
  Assembler& code = emitter.code;
  const Register map = Emitter::in(lookup.map);
  const Label large = code.make_label();
  const Label done = code.make_label();
  branch_on_kind(code, false, map, Kind::flat_map, large);
  find_flat_key(emitter, map, Emitter::operand(lookup.key), lookup.likely_position);
  code.load(emitter.result(), {map, offset_of_word(kMapValues), emitter.scratch});
  code.bind(done);
  emitter.out_of_line(large, [&] {
    emitter.call_plain(map_get_slow, {lookup.map, lookup.key});
    code.branch(Condition::equal, emitter.scratch, Term::none(), emitter.failure());
    code.move(emitter.result(), emitter.scratch);
    code.jump(done);
  });
}

void emit(Emitter& emitter, const op::MapPosition& lookup) {
  const Register map = Emitter::in(lookup.map);
  branch_on_kind(emitter.code, false, map, Kind::flat_map, emitter.failure());
  find_flat_key(emitter, map, Emitter::operand(lookup.key), lookup.likely_position);
  emitter.code.move(emitter.result(), emitter.scratch);
}

void emit(Emitter& emitter, const op::DictionaryEntry& lookup) {
  static_assert(sizeof(Dictionary::Entry) == 3 * sizeof(Term));
  Assembler& code = emitter.code;
  const Register index = emitter.scratch;
  const Register entry = emitter.result();
  code.load(index, CLAUSE_IN_CONTEXT(dictionary) + Dictionary::capacity_offset(), Width::bits32);
  code.branch(Condition::equal, index, 0, emitter.failure());
  code.operate(Alu::multiply, index, index, Dictionary::first_slot_hash(lookup.key));
  code.operate(Alu::right_unsigned, index, index, 32);
  code.address_of(index, {index, 0, index, 1});
  code.load(emitter.other_scratch, CLAUSE_IN_CONTEXT(dictionary) + Dictionary::entries_offset());
  code.address_of(entry, {emitter.other_scratch, 0, index, 3});
  code.branch(Condition::not_equal, {entry, offsetof(Dictionary::Entry, key)}, Width::bits64, lookup.key,
              emitter.failure());
}

}  // namespace clause::jit
