// vm/jit/x86/numbers.cpp: arithmetic on smalls, which keep their tag of zero throughout, and on floats.
#include "vm/jit/helpers.h"
#include "vm/jit/x86/emitter.h"

namespace clause::jit::x86 {
namespace {

constexpr int64_t kWithoutTag = ~static_cast<int64_t>(Term::kTagMask);
constexpr uint64_t kFloatSignBit = uint64_t{1} << 63;

asmjit::InstId bitwise_instruction(Op op) {
  if (op == Op::And) return Inst::kIdAnd;
  return op == Op::Or ? Inst::kIdOr : Inst::kIdXor;
}

}  // namespace

void Emitter::emit_arithmetic(const Node& node) {
  const Label slow = asm_.newLabel();
  if (node.helper != nullptr) require_smalls(slow);
  switch (node.op) {
    case Op::Add:
    case Op::Subtract: add_or_subtract(node, slow); break;
    case Op::Multiply: multiply(node, slow); break;
    case Op::Divide:
    case Op::Remainder: divide(node, slow); break;
    case Op::ShiftLeft:
    case Op::ShiftRight: shift(node, slow); break;
    default: bitwise(node); break;
  }
  if (node.helper == nullptr) return;
  const Label done = asm_.newLabel();
  asm_.bind(done);
  in_stubs(slow, [&] {
    pass_in_memory(0, 2);
    call_helper(node.helper);
    if (node.edge != nullptr && !node.raises) {
      asm_.cmp(al, Term::kMarkByte);
      asm_.je(exit_);
    }
    asm_.mov(result(), rax);
    asm_.jmp(done);
  });
}

// Works in place where it can. The slow path needs the inputs, so after an overflow it is undone.
void Emitter::add_or_subtract(const Node& node, Label slow) {
  const bool adds = node.op == Op::Add;
  const size_t first = adds && (is_constant(0) || inputs_[1] == result_) ? 1 : 0;
  const size_t second = 1 - first;
  const Gp left = input(first, rcx);
  if (!node.may_overflow && is_immediate(second) && constant(second) != INT32_MIN) {
    asm_.lea(result(), ptr(left, static_cast<int32_t>(adds ? constant(second) : -constant(second))));
    return;
  }
  const asmjit::Operand right = operand(second, rdx);
  if (!node.may_overflow && adds && right.isReg()) {
    asm_.lea(result(), ptr(left, right.as<Gp>()));
    return;
  }
  const Gp sum = inputs_[second] == result_ ? Gp(rax) : result();
  move(sum.id(), left.id());
  asm_.emit(adds ? Inst::kIdAdd : Inst::kIdSub, sum, right);
  if (node.may_overflow && sum == left) {
    const Label undo = asm_.newLabel();
    asm_.jo(undo);
    in_stubs(undo, [&] { asm_.emit(adds ? Inst::kIdSub : Inst::kIdAdd, sum, right); });  // and on into the slow path
  } else if (node.may_overflow) {
    asm_.jo(slow);
  }
  move(result_, sum.id());
}

// One factor loses its tag, so that the product has one.
void Emitter::multiply(const Node& node, Label slow) {
  const size_t first = is_constant(0) ? 1 : 0;
  const size_t second = 1 - first;
  const Gp left = input(first, rcx);
  const bool keeps_inputs = node.may_overflow && (inputs_[0] == result_ || inputs_[1] == result_);
  const int64_t factor = is_constant(second) ? constant(second) >> Term::kTagBits : 0;
  Gp product = rax;
  if (is_constant(second) && factor == static_cast<int32_t>(factor)) {
    if (!keeps_inputs) product = result();
    asm_.imul(product, left, factor);
  } else {
    load(rax, second);
    asm_.sar(rax, Term::kTagBits);
    asm_.imul(rax, left);
  }
  if (node.may_overflow) asm_.jo(slow);
  move(result_, product.id());
}

// Only by a positive divisor.
void Emitter::divide(const Node& node, Label slow) {
  if (is_constant(1)) {
    const Term divisor = node.inputs[1]->constant();
    if (divisor.is_small() && divisor.as_small() > 0) return divide_by_constant(node, divisor.as_small());
    asm_.jmp(slow);
    return;
  }
  const Gp divisor = input(1, rcx);
  if (node.helper != nullptr) {
    asm_.test(divisor, divisor);
    asm_.jle(slow);
  }
  load(rax, 0);
  asm_.cqo();
  asm_.idiv(divisor);
  // The two tags cancel in the quotient; the remainder keeps its own.
  if (node.op == Op::Divide) {
    asm_.lea(result(), ptr(0, rax, Term::kTagBits));
  } else {
    asm_.mov(result(), rdx);
  }
}

void Emitter::divide_by_constant(const Node& node, int64_t divisor) {
  const Gp dividend = input(0, rcx);
  // Both leave in rax, untagged, the quotient; or for a remainder, the quotient times the divisor.
  if (const auto magnitude = static_cast<uint64_t>(divisor); std::has_single_bit(magnitude)) {
    divide_by_shifting(node, dividend, std::countr_zero(magnitude));
  } else {
    divide_by_multiplying(node, dividend, magnitude);
  }
  if (node.op == Op::Divide) {
    asm_.lea(result(), ptr(0, rax, Term::kTagBits));
    return;
  }
  asm_.shl(rax, Term::kTagBits);
  move(result_, dividend.id());
  asm_.sub(result(), rax);
}

void Emitter::divide_by_shifting(const Node& node, const Gp& dividend, int bits) {
  asm_.mov(rax, dividend);
  // Rounding towards zero: a negative dividend is first raised by one less than the divisor.
  if (node.may_be_negative && bits > 0) {
    asm_.sar(rax, 63);
    asm_.shr(rax, 64 - bits - Term::kTagBits);
    asm_.add(rax, dividend);
  }
  asm_.sar(rax, bits + Term::kTagBits);
  if (node.op == Op::Remainder) asm_.shl(rax, bits);
}

// By Granlund and Montgomery's multiplier for 63-bit dividends. The tag scales the product by eight.
void Emitter::divide_by_multiplying(const Node& node, const Gp& dividend, uint64_t divisor) {
  const int bits = std::bit_width(divisor - 1);
  const auto multiplier = static_cast<int64_t>((__uint128_t{1} << (62 + bits)) / divisor + 1);
  asm_.mov(rax, multiplier);
  asm_.imul(rdx, rax, dividend);
  asm_.sar(rdx, bits + 1);
  if (node.may_be_negative) {
    asm_.bt(dividend, 63);  // a negative quotient has been rounded down, so it is one too low
    asm_.adc(rdx, 0);
  }
  if (node.op == Op::Remainder) {
    asm_.mov(rax, divisor);
    asm_.imul(rax, rdx);
  } else {
    asm_.mov(rax, rdx);
  }
}

void Emitter::bitwise(const Node& node) {
  const size_t first = is_constant(0) || inputs_[1] == result_ ? 1 : 0;
  const asmjit::Operand right = operand(1 - first, rdx);
  load(result(), first);
  asm_.emit(bitwise_instruction(node.op), result(), right);
}

void Emitter::shift(const Node& node, Label slow) {
  const int64_t count = is_constant(1) ? constant(1) >> Term::kTagBits : 0;
  if (count < 0 || count > kLongestShift) {
    asm_.jmp(slow);
    return;
  }
  const Gp value = input(0, rdx);
  if (is_constant(1) && !node.may_overflow) {
    move(result_, value.id());
    asm_.emit(node.op == Op::ShiftLeft ? Inst::kIdShl : Inst::kIdSar, result(), Imm(count));
    if (node.op == Op::ShiftRight) asm_.and_(result(), kWithoutTag);
    return;
  }
  load(rcx, 1);
  if (node.helper != nullptr && !is_constant(1)) {
    asm_.cmp(rcx, Term::small(kLongestShift).bits());
    asm_.ja(slow);
  }
  asm_.shr(ecx, Term::kTagBits);
  if (node.op == Op::ShiftRight) {
    asm_.sarx(result(), value, rcx);
    asm_.and_(result(), kWithoutTag);
    return;
  }
  asm_.shlx(rax, value, rcx);
  if (node.may_overflow) {
    asm_.sarx(rcx, rax, rcx);  // nothing was lost if shifting back gives the value again
    asm_.cmp(rcx, value);
    asm_.jne(slow);
  }
  asm_.mov(result(), rax);
}

// An immediate float is undone inline, as Term::as_float() does; a small or a float in the heap is left to a stub.
void Emitter::emit_unbox(const Node& node) {
  const Gp value = input(0, rcx);
  const auto convert_small = [&] {
    asm_.mov(rax, value);
    asm_.sar(rax, Term::kTagBits);
    asm_.vxorps(xmm15, xmm15, xmm15);
    asm_.vcvtsi2sd(float_result(), xmm15, rax);
  };
  const bool accepts_small = node.immediate != 0 && (node.known[0] & kSmall) != 0;
  if (accepts_small && (node.known[0] & kFloat) == 0) {
    test_tag(value, Term::kSmallTag);
    if (node.edge != nullptr) asm_.jnz(exit_);
    return convert_small();
  }
  const Label other = asm_.newLabel();
  const Label done = asm_.newLabel();
  test_tag(value, Term::kFloatTag);
  asm_.jnz(other);
  asm_.rorx(rax, value, Term::kFloatRotation);
  asm_.sub(rax, CLAUSE_IN_MACHINE(float_bias));
  asm_.vmovq(float_result(), rax);
  asm_.bind(done);
  in_stubs(other, [&] {
    if (accepts_small) {
      const Label not_small = asm_.newLabel();
      test_tag(value, Term::kSmallTag);
      asm_.jnz(not_small);
      convert_small();
      asm_.jmp(done);
      asm_.bind(not_small);
    }
    if (node.edge != nullptr) {
      require_object(value, exit_);
      asm_.cmp(kind_of(value), kind_byte(Kind::floating));
      asm_.jne(exit_);
    }
    asm_.vmovsd(float_result(), word_of(value, 1));
    asm_.jmp(done);
  });
}

// As Term::immediate_float(); if that gives no float's tag, a helper puts the number in the heap.
void Emitter::emit_box() {
  const Xmm number = float_input(0, xmm15);
  const Label on_heap = asm_.newLabel();
  const Label done = asm_.newLabel();
  asm_.vmovq(rax, number);
  asm_.add(rax, CLAUSE_IN_MACHINE(float_bias));
  asm_.rorx(result(), rax, 64 - Term::kFloatRotation);
  test_tag(result(), Term::kFloatTag);
  asm_.jnz(on_heap);
  asm_.bind(done);
  in_stubs(on_heap, [&] {
    asm_.vmovsd(x_register(0), number);
    call_helper(helpers::box);
    asm_.mov(result(), rax);
    asm_.jmp(done);
  });
}

void Emitter::emit_float_operation(const Node& node) {
  const Xmm left = float_input(0, xmm14);
  const Xmm target = float_result();
  switch (node.op) {
    case Op::FloatAdd: asm_.vaddsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatSubtract: asm_.vsubsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatMultiply: asm_.vmulsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatDivide: asm_.vdivsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatRoot: asm_.vsqrtsd(target, left, left); break;
    default:
      load_constant(kFirstFloat + xmm15.id(), kFloatSignBit);
      asm_.emit(node.op == Op::FloatNegate ? Inst::kIdVxorpd : Inst::kIdVandnpd, target, xmm15, left);
  }
}

}  // namespace clause::jit::x86
