// vm/jit/x86/objects.cpp: building and reading tuples, bitstrings and maps.
#include "vm/data/maps.h"
#include "vm/jit/helpers.h"
#include "vm/jit/x86/emitter.h"

namespace clause::jit::x86 {
namespace {

constexpr int32_t kWord = sizeof(Term);
constexpr int kWordShift = 3;                        // from a count of words to one of bytes
constexpr int kPositionToByte = Term::kTagBits + 3;  // from a small that counts bits

// From a buffer's bytes back to its capacity. Buffer has virtual functions, so offsetof will not say.
int32_t capacity_offset() {
  static const int32_t offset = [] {
    Buffer* sample = Buffer::create(0);
    const auto distance = reinterpret_cast<const uint8_t*>(&sample->weight) - sample->data();
    sample->release();
    return static_cast<int32_t>(distance);
  }();
  return offset;
}

}  // namespace

// A small counts words, since its tag scales it by eight.
Mem Emitter::indexed(const Node& node) {
  const Gp base = input(0, rcx);
  return qword_ptr(base, input(1, rdx), 0, static_cast<int32_t>(node.immediate));
}

void Emitter::emit_size(const Node& node) {
  const Gp object = input(0, rcx);
  const Label done = asm_.newLabel();
  if (node.op == Op::BitSize) {
    static_assert(offsetof(HeapBits, size) == offsetof(Slice, end));
    asm_.mov(rax, word_of(object, kSliceEnd));
    asm_.cmp(kind_of(object), kind_byte(Kind::heap_bits));
    asm_.short_().je(done);
    asm_.sub(rax, word_of(object, kSliceStart));
  } else {
    if (node.op == Op::MapSize) {
      asm_.mov(rax, word_of(object, 1));
      asm_.cmp(kind_of(object), kind_byte(Kind::hash_map));
      asm_.short_().je(done);
    }
    asm_.mov(rax, word_of(object, 0));
    asm_.shr(rax, Term::kSizeShift - Term::kTagBits);  // the extra byte, which would reach the tag, is zero
    if (node.op == Op::MapSize) asm_.sub(rax, kWord);  // the keys
  }
  asm_.bind(done);
  asm_.mov(result(), rax);
}

void Emitter::emit_reserve(const Node& node) {
  const Label collect = asm_.newLabel();
  const Label done = asm_.newLabel();
  asm_.lea(rax, ptr(kHeapTop, static_cast<int32_t>(node.immediate * kWord)));
  asm_.cmp(rax, CLAUSE_IN_MACHINE(heap_limit));
  asm_.ja(collect);
  asm_.bind(done);
  in_stubs(collect, [&] {
    save_floats();
    asm_.mov(eax, node.immediate);
    call_address(gates_.reserve);
    add_site(node);
    restore_floats();
    asm_.jmp(done);
  });
}

void Emitter::emit_build(const Node& node) {
  // Reading two words at once stalls if they were just written one by one, so that pays only in a long object.
  constexpr size_t kFewestForPairs = 12;
  const size_t first = node.op == Op::Rebuild ? 1 : 0;
  const size_t size = node.inputs.size() - first;
  const Gp original = first == 1 ? input(0, rcx) : Gp(rcx);
  const auto is_copied = [&](size_t word) { return word < size && node.inputs[first + word] == nullptr; };
  for (size_t word = 0; word < size; ++word) {
    const Mem target = qword_ptr(kHeapTop, static_cast<int32_t>(word) * kWord);
    if (!is_copied(word)) {
      store(target, first + word);
    } else if (size >= kFewestForPairs && is_copied(word + 1)) {
      asm_.vmovups(xmm15, xmmword_ptr(original, static_cast<int32_t>(offset_of_word(word))));
      asm_.vmovups(xmmword_ptr(kHeapTop, static_cast<int32_t>(word++) * kWord), xmm15);
    } else {
      asm_.mov(rax, word_of(original, word));
      asm_.mov(target, rax);
    }
  }
  asm_.lea(result(), ptr(kHeapTop, static_cast<int32_t>(node.immediate)));
  asm_.add(kHeapTop, size * kWord);
}

void Emitter::emit_clone() {
  constexpr int32_t kLongestCopiedInline = 40;  // words; beyond that, memcpy makes up for the call
  const Label slow = asm_.newLabel();
  const Label copy = asm_.newLabel();
  const Label done = asm_.newLabel();
  const Gp original = input(0, rdx);
  asm_.mov(rcx, word_of(original, 0));
  asm_.shr(rcx, Term::kSizeShift);
  asm_.cmp(rcx, kLongestCopiedInline);
  asm_.ja(slow);
  asm_.lea(rax, ptr(kHeapTop, rcx, kWordShift, kWord));
  asm_.cmp(rax, CLAUSE_IN_MACHINE(heap_limit));
  asm_.ja(slow);
  asm_.bind(copy);
  asm_.vmovq(xmm15, qword_ptr(original, rcx, kWordShift, static_cast<int32_t>(offset_of_word(0))));
  asm_.vmovq(qword_ptr(kHeapTop, rcx, kWordShift), xmm15);
  asm_.dec(rcx);
  asm_.jns(copy);
  asm_.lea(result(), ptr(kHeapTop, Term::kObjectTag));
  asm_.mov(kHeapTop, rax);
  asm_.bind(done);
  in_stubs(slow, [&] {
    pass_in_memory(0, 1);
    call_helper(helpers::clone);
    asm_.mov(result(), rax);
    asm_.jmp(done);
  });
}

void Emitter::emit_aim_context() {
  asm_.mov(rax, word_of(input(0, rcx), kSliceOwner));
  asm_.add(rax, sizeof(HeapBits) - Term::kObjectTag);
  asm_.mov(word_of(input(0, rcx), kSliceData), rax);
}

// Loads the word at the position's byte, and shifts away the bits before and after the field.
void Emitter::emit_read_bits(const Node& node) {
  const auto bits = static_cast<int>(node.immediate);
  load(rax, 1);
  asm_.mov(ecx, eax);
  asm_.shr(rax, kPositionToByte);
  asm_.add(rax, word_of(input(0, rdx), kSliceData));
  asm_.shr(ecx, Term::kTagBits);
  asm_.and_(ecx, 7);
  asm_.movbe(rax, qword_ptr(rax));
  asm_.shlx(result(), rax, rcx);
  if ((node.flags & bytecode::kLittleEndian) != 0) {
    asm_.bswap(result());
    asm_.shl(result(), 64 - bits);
  }
  // The wanted bits are now the topmost.
  const int excess = 64 - bits - Term::kTagBits;
  asm_.emit((node.flags & bytecode::kSigned) != 0 ? Inst::kIdSar : Inst::kIdShr, result(), Imm(excess));
  asm_.and_(result(), ~static_cast<int64_t>(Term::kTagMask));
}

// bit_syntax.h says when appending in place is safe.
void Emitter::emit_extend_slice(const Node& node) {
  const auto added = static_cast<int32_t>(Term::small(node.immediate).bits());
  const Gp slice = input(0, rdx);
  // It must be the longest slice of its buffer.
  asm_.mov(rcx, word_of(slice, kSliceEnd));
  asm_.mov(rax, word_of(slice, kSliceOwner));
  asm_.cmp(rcx, word_of(rax, kHandleDetail));
  asm_.jne(exit_);
  // It must start and end on a byte.
  asm_.mov(rax, word_of(slice, kSliceStart));
  asm_.or_(eax, ecx);
  asm_.test(al, Term::small(7).bits());
  asm_.jnz(exit_);
  // The buffer must have room.
  asm_.add(rcx, added);
  asm_.shr(rcx, kPositionToByte);
  asm_.mov(rax, word_of(slice, kSliceData));
  asm_.cmp(rcx, qword_ptr(rax, capacity_offset()));
  asm_.ja(exit_);
  // Claim the bits.
  asm_.mov(rax, word_of(slice, kSliceOwner));
  asm_.mov(result(), word_of(slice, kSliceEnd));
  asm_.add(result(), added);
  asm_.mov(word_of(rax, kHandleDetail), result());
}

// A whole word is written, which the padding after buffers and heap blocks allows.
void Emitter::emit_write_bits(const Node& node) {
  const Gp bitstring = input(0, rdx);
  const auto offset = static_cast<int32_t>(node.immediate);
  Mem target = word_of(bitstring, sizeof(HeapBits) / sizeof(Term)).cloneAdjusted(offset);
  if (node.inputs.size() > 2) {
    load(rcx, 2);
    asm_.shr(rcx, kPositionToByte);
    asm_.add(rcx, word_of(bitstring, kSliceData));
    target = qword_ptr(rcx, offset);
  }
  load(rax, 1);
  asm_.sar(rax, Term::kTagBits);
  if ((node.flags & bytecode::kLittleEndian) != 0) {
    asm_.mov(target, rax);
    return;
  }
  if (node.width < 64) asm_.shl(rax, 64 - node.width);
  asm_.movbe(target, rax);
}

// Leaves in rax the position, as a small, of an immediate key in a flat map. The profile's position is tried first.
void Emitter::find_flat_key(const Node& node, const Gp& map, Label absent) {
  const auto scan = [&] {
    const Label next = asm_.newLabel();
    asm_.mov(rax, word_of(map, 0));
    asm_.shr(rax, Term::kSizeShift - Term::kTagBits);
    asm_.sub(rax, kWord);
    const Gp key = input(1, rcx);
    asm_.bind(next);
    asm_.sub(rax, kWord);
    asm_.js(absent);
    asm_.cmp(key, qword_ptr(rdx, rax, 0, static_cast<int32_t>(offset_of_word(1))));
    asm_.jne(next);
  };
  asm_.mov(rdx, word_of(map, kMapKeys));
  if (node.immediate < 0 || !is_immediate(1)) return scan();
  const auto position = static_cast<size_t>(node.immediate);
  const Label elsewhere = asm_.newLabel();
  const Label found = asm_.newLabel();
  asm_.cmp(word_of(rdx, 0), Term::header(Kind::tuple, position).bits());  // headers are ordered by size
  asm_.jbe(elsewhere);
  asm_.cmp(word_of(rdx, position + 1), constant(1));
  asm_.jne(elsewhere);
  asm_.mov(eax, Term::small(node.immediate).bits());
  asm_.bind(found);
  in_stubs(elsewhere, [&] {
    scan();
    asm_.jmp(found);
  });
}

void Emitter::emit_map_get(const Node& node) {
  const auto in_general = [&] {
    call_leaf(reinterpret_cast<const void*>(&map_get));
    asm_.cmp(al, Term::kMarkByte);
    asm_.je(exit_);
    asm_.mov(result(), rax);
  };
  if (is_constant(0) || !within(node.known[1], kImmediate)) return in_general();
  const Gp map = input(0, rcx);
  const Label large = asm_.newLabel();
  const Label done = asm_.newLabel();
  asm_.cmp(kind_of(map), kind_byte(Kind::flat_map));
  asm_.jne(large);
  find_flat_key(node, map, exit_);
  asm_.mov(result(), qword_ptr(map, rax, 0, static_cast<int32_t>(offset_of_word(kMapValues))));
  asm_.bind(done);
  in_stubs(large, [&] {
    in_general();
    asm_.jmp(done);
  });
}

void Emitter::emit_map_position(const Node& node) {
  const Gp map = input(0, rcx);
  asm_.cmp(kind_of(map), kind_byte(Kind::flat_map));
  asm_.jne(exit_);
  find_flat_key(node, map, exit_);
  asm_.mov(result(), rax);
}

}  // namespace clause::jit::x86
