// Building and reading objects: tuples, bitstrings and maps.
#include "vm/data/maps.h"
#include "vm/jit/helpers.h"
#include "vm/jit/x86/emitter.h"

namespace clause::jit::x86 {
namespace {

constexpr int32_t kWord = sizeof(Term);
constexpr int kPositionToByte = Term::kTagBits + 3;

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
  const Label done = a_.newLabel();
  if (node.op == Op::BitSize) {
    static_assert(offsetof(HeapBits, size) == offsetof(Slice, end));
    a_.mov(rax, word_of(object, kSliceEnd));
    a_.cmp(kind_of(object), kind_byte(Kind::heap_bits));
    a_.short_().je(done);
    a_.sub(rax, word_of(object, kSliceStart));
  } else {
    if (node.op == Op::MapSize) {
      a_.mov(rax, word_of(object, 1));
      a_.cmp(kind_of(object), kind_byte(Kind::hash_map));
      a_.short_().je(done);
    }
    a_.mov(rax, word_of(object, 0));
    a_.shr(rax, Term::kSizeShift - Term::kTagBits);  // the extra byte, which would reach the tag, is zero
    if (node.op == Op::MapSize) a_.sub(rax, kWord);  // the keys
  }
  a_.bind(done);
  a_.mov(result(), rax);
}

void Emitter::emit_reserve(const Node& node) {
  const Label collect = a_.newLabel();
  const Label done = a_.newLabel();
  a_.lea(rax, ptr(kHeapTop, static_cast<int32_t>(node.immediate * kWord)));
  a_.cmp(rax, CLAUSE_IN_MACHINE(heap_limit));
  a_.ja(collect);
  a_.bind(done);
  in_stubs(collect, [&] {
    keep_floats(false);
    a_.mov(eax, node.immediate);
    call_address(gates_.reserve);
    add_site(node);
    keep_floats(true);
    a_.jmp(done);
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
      a_.vmovups(xmm15, xmmword_ptr(original, static_cast<int32_t>(offset_of_word(word))));
      a_.vmovups(xmmword_ptr(kHeapTop, static_cast<int32_t>(word++) * kWord), xmm15);
    } else {
      a_.mov(rax, word_of(original, word));
      a_.mov(target, rax);
    }
  }
  a_.lea(result(), ptr(kHeapTop, static_cast<int32_t>(node.immediate)));
  a_.add(kHeapTop, size * kWord);
}

void Emitter::emit_clone() {
  constexpr int32_t kLongestCopiedInline = 40;  // words; beyond that, memcpy makes up for the call
  const Label slow = a_.newLabel();
  const Label copy = a_.newLabel();
  const Label done = a_.newLabel();
  const Gp original = input(0, rdx);
  a_.mov(rcx, word_of(original, 0));
  a_.shr(rcx, Term::kSizeShift);
  a_.cmp(rcx, kLongestCopiedInline);
  a_.ja(slow);
  a_.lea(rax, ptr(kHeapTop, rcx, 3, kWord));
  a_.cmp(rax, CLAUSE_IN_MACHINE(heap_limit));
  a_.ja(slow);
  a_.bind(copy);
  a_.vmovq(xmm15, qword_ptr(original, rcx, 3, static_cast<int32_t>(offset_of_word(0))));
  a_.vmovq(qword_ptr(kHeapTop, rcx, 3), xmm15);
  a_.dec(rcx);
  a_.jns(copy);
  a_.lea(result(), ptr(kHeapTop, Term::kObjectTag));
  a_.mov(kHeapTop, rax);
  a_.bind(done);
  in_stubs(slow, [&] {
    pass_in_memory(0, 1);
    call_helper(helpers::clone);
    a_.mov(result(), rax);
    a_.jmp(done);
  });
}

void Emitter::emit_read_bits(const Node& node) {
  const auto bits = static_cast<int>(node.immediate);
  load(rax, 1);
  a_.mov(ecx, eax);
  a_.shr(rax, kPositionToByte);
  a_.add(rax, word_of(input(0, rdx), kSliceData));
  a_.shr(ecx, Term::kTagBits);
  a_.and_(ecx, 7);
  a_.movbe(rax, qword_ptr(rax));
  a_.shlx(result(), rax, rcx);
  if ((node.flags & bytecode::kLittleEndian) != 0) {
    a_.bswap(result());
    a_.shl(result(), 64 - bits);
  }
  // The wanted bits are now the topmost.
  const int excess = 64 - bits - Term::kTagBits;
  (node.flags & bytecode::kSigned) != 0 ? a_.sar(result(), excess) : a_.shr(result(), excess);
  a_.and_(result(), ~static_cast<int64_t>(Term::kTagMask));
}

// bit_syntax.h says when appending in place is safe.
void Emitter::emit_extend_slice(const Node& node) {
  const auto added = static_cast<int32_t>(Term::small(node.immediate).bits());
  const Gp slice = input(0, rdx);
  a_.mov(rcx, word_of(slice, kSliceEnd));
  a_.mov(rax, word_of(slice, kSliceOwner));
  a_.cmp(rcx, word_of(rax, kHandleDetail));
  a_.jne(exit_);
  a_.mov(rax, word_of(slice, kSliceStart));
  a_.or_(eax, ecx);
  a_.test(al, Term::small(7).bits());
  a_.jnz(exit_);
  a_.add(rcx, added);
  a_.shr(rcx, kPositionToByte);
  a_.mov(rax, word_of(slice, kSliceData));
  a_.cmp(rcx, qword_ptr(rax, capacity_offset()));
  a_.ja(exit_);
  a_.mov(rax, word_of(slice, kSliceOwner));
  a_.mov(result(), word_of(slice, kSliceEnd));
  a_.add(result(), added);
  a_.mov(word_of(rax, kHandleDetail), result());
}

// A whole word is written, which the padding after buffers and heap blocks allows.
void Emitter::emit_write_bits(const Node& node) {
  const Gp bitstring = input(0, rdx);
  const auto offset = static_cast<int32_t>(node.immediate);
  Mem target = word_of(bitstring, sizeof(HeapBits) / sizeof(Term)).cloneAdjusted(offset);
  if (node.inputs.size() > 2) {
    load(rcx, 2);
    a_.shr(rcx, kPositionToByte);
    a_.add(rcx, word_of(bitstring, kSliceData));
    target = qword_ptr(rcx, offset);
  }
  load(rax, 1);
  a_.sar(rax, Term::kTagBits);
  if ((node.flags & bytecode::kLittleEndian) != 0) {
    a_.mov(target, rax);
    return;
  }
  if (node.width < 64) a_.shl(rax, 64 - node.width);
  a_.movbe(target, rax);
}

// Leaves in rax the position, as a small, of an immediate key in a flat map. The profile's position is tried first.
void Emitter::find_flat_key(const Node& node, const Gp& map, Label absent) {
  const auto scan = [&] {
    const Label next = a_.newLabel();
    a_.mov(rax, word_of(map, 0));
    a_.shr(rax, Term::kSizeShift - Term::kTagBits);
    a_.sub(rax, kWord);
    const Gp key = input(1, rcx);
    a_.bind(next);
    a_.sub(rax, kWord);
    a_.js(absent);
    a_.cmp(key, qword_ptr(rdx, rax, 0, static_cast<int32_t>(offset_of_word(1))));
    a_.jne(next);
  };
  a_.mov(rdx, word_of(map, kMapKeys));
  if (node.immediate < 0 || !is_immediate(1)) return scan();
  const auto position = static_cast<size_t>(node.immediate);
  const Label elsewhere = a_.newLabel();
  const Label found = a_.newLabel();
  a_.cmp(word_of(rdx, 0), Term::header(Kind::tuple, position).bits());
  a_.jbe(elsewhere);
  a_.cmp(word_of(rdx, position + 1), constant(1));
  a_.jne(elsewhere);
  a_.mov(eax, Term::small(node.immediate).bits());
  a_.bind(found);
  in_stubs(elsewhere, [&] {
    scan();
    a_.jmp(found);
  });
}

void Emitter::emit_map_get(const Node& node) {
  const auto in_general = [&] {
    call_leaf(reinterpret_cast<const void*>(&map_get));
    a_.cmp(al, Term::kMarkByte);
    a_.je(exit_);
    a_.mov(result(), rax);
  };
  if (is_constant(0) || !within(node.known[1], kImmediate)) return in_general();
  const Gp map = input(0, rcx);
  const Label large = a_.newLabel();
  const Label done = a_.newLabel();
  a_.cmp(kind_of(map), kind_byte(Kind::flat_map));
  a_.jne(large);
  find_flat_key(node, map, exit_);
  a_.mov(result(), qword_ptr(map, rax, 0, static_cast<int32_t>(offset_of_word(kMapValues))));
  a_.bind(done);
  in_stubs(large, [&] {
    in_general();
    a_.jmp(done);
  });
}

void Emitter::emit_map_position(const Node& node) {
  const Gp map = input(0, rcx);
  a_.cmp(kind_of(map), kind_byte(Kind::flat_map));
  a_.jne(exit_);
  find_flat_key(node, map, exit_);
  a_.mov(result(), rax);
}

}  // namespace clause::jit::x86
