// vm/jit/emit/objects.cpp: reading, writing and building objects.
#include "vm/jit/emit/emitter.h"
#include "vm/jit/helpers.h"

namespace clause::jit {
namespace {

constexpr uint8_t kWordShift = 3;  // from a count of words to one of bytes

Address new_word(size_t index) { return {kConvention.heap_top, static_cast<int32_t>(index) * kWordBytes}; }

void finish_building(Emitter& emitter, size_t words, uint64_t tag) {
  emitter.code.operate(Alu::add, emitter.result(), kConvention.heap_top, tag);
  emitter.code.operate(Alu::add, kConvention.heap_top, kConvention.heap_top, words * kWordBytes);
}

}  // namespace

void emit(Emitter& emitter, const op::Self& /*operation*/) {
  emitter.code.load(emitter.result(), CLAUSE_IN_CONTEXT(id));
}

void emit(Emitter& emitter, const op::Load& load) {
  emitter.code.load(emitter.result(), {Emitter::in(load.object), load.offset});
}

// A small counts words, since its tag scales it by eight.
void emit(Emitter& emitter, const op::LoadAt& load) {
  emitter.code.load(emitter.result(), {Emitter::in(load.object), load.offset, Emitter::in(load.index)});
}

void emit(Emitter& emitter, const op::Store& store) {
  emitter.code.store({Emitter::in(store.object), store.offset}, Emitter::operand(store.value));
}

void emit(Emitter& emitter, const op::StoreAt& store) {
  emitter.code.store({Emitter::in(store.object), store.offset, Emitter::in(store.index)},
                     Emitter::operand(store.value));
}

void emit(Emitter& emitter, const op::Size& size) {
  using enum op::Size::Of;
  Assembler& code = emitter.code;
  const Register object = Emitter::in(size.object);
  const Register measured = size.measure == tuple ? emitter.result() : emitter.scratch;
  const Label done = code.make_label();
  if (size.measure == bitstring) {
    static_assert(offsetof(HeapBits, size) == offsetof(Slice, end));
    code.load(measured, word_of(object, kSliceEnd));
    branch_on_kind(code, true, object, Kind::heap_bits, done);
    code.load(emitter.other_scratch, word_of(object, kSliceStart));
    code.operate(Alu::subtract, measured, measured, emitter.other_scratch);
  } else {
    if (size.measure == map) {
      code.load(measured, word_of(object, 1));
      branch_on_kind(code, true, object, Kind::hash_map, done);
    }
    code.load(measured, word_of(object, 0));
    // The top bits of the extra byte, which reach the tag, are zero.
    code.operate(Alu::right_unsigned, measured, measured, Term::kSizeShift - Term::kTagBits);
    if (size.measure == map) code.operate(Alu::subtract, measured, measured, Term::small(1));  // the keys
  }
  code.bind(done);
  code.move(emitter.result(), measured);
}

void emit(Emitter& emitter, const op::Reserve& room) {
  Assembler& code = emitter.code;
  const Label collect = code.make_label();
  const Label done = code.make_label();
  code.address_of(emitter.scratch, new_word(room.words));
  code.branch(Condition::below, CLAUSE_IN_CONTEXT(heap.limit), Width::bits64, emitter.scratch, collect);
  code.bind(done);
  emitter.out_of_line(collect, [&] {
    code.move(emitter.scratch, room.words);
    code.call(emitter.gates.reserve);
    emitter.add_site();
    code.jump(done);
  });
}

void emit(Emitter& emitter, const op::Build& object) {
  for (size_t index = 0; index < object.words.size(); ++index)
    emitter.store(new_word(index), object.words[index], emitter.scratch);
  finish_building(emitter, object.words.size(), object.tag);
}

void emit(Emitter& emitter, const op::Rebuild& object) {
  // Reading two words at once stalls if they were just written one by one, so that pays only in a long object.
  constexpr size_t kFewestForPairs = 12;
  const size_t size = object.words.size();
  const Register original = Emitter::in(object.original);
  for (size_t index = 0; index < size; ++index) {
    if (object.words[index] != nullptr) {
      emitter.store(new_word(index), object.words[index], emitter.scratch);
    } else if (size >= kFewestForPairs && index + 1 < size && object.words[index + 1] == nullptr) {
      emitter.code.copy_two_words(new_word(index), word_of(original, index));
      ++index;
    } else {
      emitter.code.load(emitter.scratch, word_of(original, index));
      emitter.code.store(new_word(index), emitter.scratch);
    }
  }
  finish_building(emitter, size, Term::kObjectTag);
}

void emit(Emitter& emitter, const op::Clone& clone) {
  constexpr int32_t kLongestCopiedInline = 40;  // words; beyond that, memcpy makes up for the call
  Assembler& code = emitter.code;
  const Register original = Emitter::in(clone.original);
  const Register index = emitter.scratch;
  const Register end = emitter.other_scratch;
  const Label slow = code.make_label();
  const Label copy = code.make_label();
  const Label done = code.make_label();
  code.load(index, word_of(original, 0));
  code.operate(Alu::right_unsigned, index, index, Term::kSizeShift);
  code.branch(Condition::above, index, kLongestCopiedInline, slow);
  code.address_of(end, {kConvention.heap_top, kWordBytes, index, kWordShift});
  code.branch(Condition::below, CLAUSE_IN_CONTEXT(heap.limit), Width::bits64, end, slow);
  code.bind(copy);
  code.load(kConvention.float_scratch, {original, offset_of_word(0), index, kWordShift});
  code.store({kConvention.heap_top, 0, index, kWordShift}, kConvention.float_scratch);
  code.count_down(false, index, 1, copy);
  code.operate(Alu::add, emitter.result(), kConvention.heap_top, Term::kObjectTag);
  code.move(kConvention.heap_top, end);
  code.bind(done);
  emitter.out_of_line(slow, [&] {
    const Input inputs[] = {clone.original};
    emitter.call_helper(helpers::clone, inputs);
    code.move(emitter.result(), emitter.scratch);
    code.jump(done);
  });
}

}  // namespace clause::jit
