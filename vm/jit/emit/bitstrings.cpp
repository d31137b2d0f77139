// vm/jit/emit/bitstrings.cpp: reading and writing fields of bitstrings. Both touch a whole word, which the padding
// after buffers and heap blocks allows.
#include "vm/jit/emit/emitter.h"

namespace clause::jit {
namespace {

constexpr int kPositionToByte = Term::kTagBits + 3;  // from a small that counts bits

// From a buffer's bytes back to its capacity.
constexpr int32_t kCapacityOffset =
    static_cast<int32_t>(offsetof(Buffer, weight)) - static_cast<int32_t>(sizeof(Buffer));

}  // namespace

// Loads the word at the position's byte, and shifts away the bits before and after the field.
void emit(Emitter& emitter, const op::ReadBits& read) {
  Assembler& code = emitter.code;
  const Register word = emitter.scratch;
  const Register position = Emitter::in(read.position);
  code.operate(Alu::right_unsigned, word, position, kPositionToByte);
  code.load(emitter.other_scratch, word_of(Emitter::in(read.context), kSliceData));
  const bool is_one_byte = read.starts_on_byte && read.bits == 8 && !read.is_signed;
  code.load(word, {emitter.other_scratch, 0, word}, is_one_byte ? Width::bits8 : Width::bits64);
  if (is_one_byte) return code.operate(Alu::left, emitter.result(), word, Term::kTagBits);
  if (!read.starts_on_byte || !read.is_little_endian) code.swap_bytes(word);
  if (!read.starts_on_byte) {
    code.operate(Alu::right_unsigned, emitter.other_scratch, position, Term::kTagBits);
    code.operate(Alu::bit_and, emitter.other_scratch, emitter.other_scratch, 7);
    code.operate(Alu::left, word, word, emitter.other_scratch);
    if (read.is_little_endian) code.swap_bytes(word);
  }
  if (read.is_little_endian) code.operate(Alu::left, word, word, 64 - read.bits);
  // The wanted bits are now the topmost.
  code.operate(read.is_signed ? Alu::right : Alu::right_unsigned, word, word, 64 - read.bits - Term::kTagBits);
  code.operate(Alu::bit_and, emitter.result(), word, ~Term::kTagMask);
}

void emit(Emitter& emitter, const op::AimContext& aim) {
  const Register context = Emitter::in(aim.context);
  emitter.code.load(emitter.scratch, word_of(context, kSliceOwner));
  emitter.code.operate(Alu::add, emitter.scratch, emitter.scratch, sizeof(HeapBits) - Term::kObjectTag);
  emitter.code.store(word_of(context, kSliceData), emitter.scratch);
}

// bit_syntax.h says when appending in place is safe.
void emit(Emitter& emitter, const op::ExtendSlice& extension) {
  Assembler& code = emitter.code;
  const Register slice = Emitter::in(extension.slice);
  const Register end = emitter.scratch;
  const Register other = emitter.other_scratch;
  const Term added = Term::small(extension.bits);
  // It must be the longest slice of its buffer.
  code.load(end, word_of(slice, kSliceEnd));
  code.load(other, word_of(slice, kSliceOwner));
  code.branch(Condition::not_equal, word_of(other, kHandleDetail), Width::bits64, end, emitter.failure());
  // It must start and end on a byte.
  code.load(other, word_of(slice, kSliceStart));
  code.operate(Alu::bit_or, other, other, end);
  code.branch_on_bits(true, other, Term::small(7).bits(), emitter.failure());
  // The buffer must have room.
  code.operate(Alu::add, end, end, added);
  code.operate(Alu::right_unsigned, end, end, kPositionToByte);
  code.load(other, word_of(slice, kSliceData));
  code.branch(Condition::below, {other, kCapacityOffset}, Width::bits64, end, emitter.failure());
  // Claim the bits.
  code.load(other, word_of(slice, kSliceOwner));
  code.operate(Alu::left, emitter.result(), end, kPositionToByte);
  code.store(word_of(other, kHandleDetail), emitter.result());
}

void emit(Emitter& emitter, const op::WriteBits& write) {
  Assembler& code = emitter.code;
  const Register bitstring = Emitter::in(write.bitstring);
  const Register word = emitter.scratch;
  Address target{bitstring, offset_of_word(sizeof(HeapBits) / sizeof(Term)) + write.byte_offset};
  if (write.end != nullptr) {
    code.operate(Alu::right_unsigned, emitter.other_scratch, Emitter::in(write.end), kPositionToByte);
    code.load(word, word_of(bitstring, kSliceData));
    code.operate(Alu::add, emitter.other_scratch, emitter.other_scratch, word);
    target = {emitter.other_scratch, write.byte_offset};
  }
  code.move(word, Emitter::operand(write.number));
  code.operate(Alu::right, word, word, Term::kTagBits);
  if (!write.is_little_endian && write.bits > 8) {
    if (write.bits < 64) code.operate(Alu::left, word, word, 64 - write.bits);
    code.swap_bytes(word);
  }
  code.store(target, word);
}

}  // namespace clause::jit
