// Arithmetic on smalls, which keep their tag of zero throughout, and on floats.
#include "vm/jit/helpers.h"
#include "vm/jit/x86/emitter.h"

namespace clause::jit::x86 {
namespace {

constexpr int64_t kLongestShift = 60;
constexpr int64_t kWithoutTag = ~static_cast<int64_t>(Term::kTagMask);

}  // namespace

void Emitter::emit_arithmetic(const Node& node) {
  const Label slow = a_.newLabel();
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
  const Label done = a_.newLabel();
  a_.bind(done);
  in_stubs(slow, [&] {
    pass_in_memory(0, 2);
    call_helper(node.helper);
    if (node.edge != nullptr && !node.raises) {
      a_.cmp(al, Term::kMarkByte);
      a_.je(exit_);
    }
    a_.mov(result(), rax);
    a_.jmp(done);
  });
}

void Emitter::add_or_subtract(const Node& node, Label slow) {
  const bool adds = node.op == Op::Add;
  const size_t first = adds && (is_constant(0) || inputs_[1] == result_) ? 1 : 0;
  const size_t second = 1 - first;
  const Gp left = input(first, rcx);
  if (!node.may_overflow && is_immediate(second) && constant(second) != INT32_MIN) {
    a_.lea(result(), ptr(left, static_cast<int32_t>(adds ? constant(second) : -constant(second))));
    return;
  }
  const asmjit::Operand right = operand(second, rdx);
  if (!node.may_overflow && adds && right.isReg()) {
    a_.lea(result(), ptr(left, right.as<Gp>()));
    return;
  }
  const Gp sum = inputs_[second] == result_ ? Gp(rax) : result();
  move(sum.id(), left.id());
  a_.emit(adds ? Inst::kIdAdd : Inst::kIdSub, sum, right);
  if (node.may_overflow && sum == left) {
    const Label undo = a_.newLabel();
    a_.jo(undo);
    in_stubs(undo, [&] { a_.emit(adds ? Inst::kIdSub : Inst::kIdAdd, sum, right); });  // and on into the slow path
  } else if (node.may_overflow) {
    a_.jo(slow);
  }
  move(result_, sum.id());
}

void Emitter::multiply(const Node& node, Label slow) {
  const size_t first = is_constant(0) ? 1 : 0;
  const size_t second = 1 - first;
  const Gp left = input(first, rcx);
  const bool keeps_inputs = node.may_overflow && (inputs_[0] == result_ || inputs_[1] == result_);
  const int64_t factor = is_constant(second) ? constant(second) >> Term::kTagBits : 0;
  Gp product = rax;
  if (is_constant(second) && factor == static_cast<int32_t>(factor)) {
    if (!keeps_inputs) product = result();
    a_.imul(product, left, factor);
  } else {
    load(rax, second);
    a_.sar(rax, Term::kTagBits);
    a_.imul(rax, left);
  }
  if (node.may_overflow) a_.jo(slow);
  move(result_, product.id());
}

// Only by a positive divisor.
void Emitter::divide(const Node& node, Label slow) {
  if (is_constant(1)) {
    const Term divisor = node.inputs[1]->constant();
    if (divisor.is_small() && divisor.as_small() > 0) return divide_by_constant(node, divisor.as_small());
    a_.jmp(slow);
    return;
  }
  const Gp divisor = input(1, rcx);
  if (node.helper != nullptr) {
    a_.test(divisor, divisor);
    a_.jle(slow);
  }
  load(rax, 0);
  a_.cqo();
  a_.idiv(divisor);
  node.op == Op::Divide ? a_.lea(result(), ptr(0, rax, Term::kTagBits)) : a_.mov(result(), rdx);
}

void Emitter::divide_by_constant(const Node& node, int64_t divisor) {
  const Gp dividend = input(0, rcx);
  const int bits = std::bit_width(static_cast<uint64_t>(divisor - 1));
  if (std::has_single_bit(static_cast<uint64_t>(divisor))) {
    // Rounding towards zero: a negative dividend is first raised by one less than the divisor.
    a_.mov(rax, dividend);
    if (node.may_be_negative && bits > 0) {
      a_.sar(rax, 63);
      a_.shr(rax, 64 - bits - Term::kTagBits);
      a_.add(rax, dividend);
    }
    a_.sar(rax, bits + Term::kTagBits);
    if (node.op == Op::Remainder) a_.shl(rax, bits);
  } else {
    // Granlund and Montgomery's multiplier for 63-bit dividends; the tag scales the product by eight.
    a_.mov(rax, static_cast<int64_t>(
                    (static_cast<unsigned __int128>(1) << (62 + bits)) / static_cast<uint64_t>(divisor) + 1));
    a_.imul(rdx, rax, dividend);
    a_.sar(rdx, bits + 1);
    if (node.may_be_negative) {
      a_.bt(dividend, 63);
      a_.adc(rdx, 0);
    }
    node.op == Op::Remainder ? a_.mov(rax, divisor) : a_.mov(rax, rdx);
    if (node.op == Op::Remainder) a_.imul(rax, rdx);
  }
  if (node.op == Op::Divide) {
    a_.lea(result(), ptr(0, rax, Term::kTagBits));
    return;
  }
  a_.shl(rax, Term::kTagBits);
  move(result_, dividend.id());
  a_.sub(result(), rax);
}

void Emitter::bitwise(const Node& node) {
  const size_t first = is_constant(0) || inputs_[1] == result_ ? 1 : 0;
  const asmjit::Operand right = operand(1 - first, rdx);
  load(result(), first);
  a_.emit(node.op == Op::And ? Inst::kIdAnd : node.op == Op::Or ? Inst::kIdOr : Inst::kIdXor, result(), right);
}

void Emitter::shift(const Node& node, Label slow) {
  const int64_t count = is_constant(1) ? constant(1) >> Term::kTagBits : 0;
  if (count < 0 || count > kLongestShift) {
    a_.jmp(slow);
    return;
  }
  const Gp value = input(0, rdx);
  if (is_constant(1) && !node.may_overflow) {
    move(result_, value.id());
    node.op == Op::ShiftLeft ? a_.shl(result(), count) : a_.sar(result(), count);
    if (node.op == Op::ShiftRight) a_.and_(result(), kWithoutTag);
    return;
  }
  load(rcx, 1);
  if (node.helper != nullptr && !is_constant(1)) {
    a_.cmp(rcx, Term::small(kLongestShift).bits());
    a_.ja(slow);
  }
  a_.shr(ecx, Term::kTagBits);
  if (node.op == Op::ShiftRight) {
    a_.sarx(result(), value, rcx);
    a_.and_(result(), kWithoutTag);
    return;
  }
  a_.shlx(rax, value, rcx);
  if (node.may_overflow) {
    a_.sarx(rcx, rax, rcx);
    a_.cmp(rcx, value);
    a_.jne(slow);
  }
  a_.mov(result(), rax);
}

void Emitter::emit_unbox(const Node& node) {
  const Gp value = input(0, rcx);
  const auto convert_small = [&] {
    a_.mov(rax, value);
    a_.sar(rax, Term::kTagBits);
    a_.vxorps(xmm15, xmm15, xmm15);
    a_.vcvtsi2sd(float_result(), xmm15, rax);
  };
  const bool accepts_small = node.immediate != 0 && (node.known[0] & kSmall) != 0;
  if (accepts_small && (node.known[0] & kFloat) == 0) {
    test_tag(value, Term::kSmallTag);
    if (node.edge != nullptr) a_.jnz(exit_);
    return convert_small();
  }
  const Label other = a_.newLabel();
  const Label done = a_.newLabel();
  test_tag(value, Term::kFloatTag);
  a_.jnz(other);
  a_.rorx(rax, value, Term::kFloatRotation);
  a_.sub(rax, CLAUSE_IN_MACHINE(float_bias));
  a_.vmovq(float_result(), rax);
  a_.bind(done);
  in_stubs(other, [&] {
    if (accepts_small) {
      const Label not_small = a_.newLabel();
      test_tag(value, Term::kSmallTag);
      a_.jnz(not_small);
      convert_small();
      a_.jmp(done);
      a_.bind(not_small);
    }
    if (node.edge != nullptr) {
      require_object(value, exit_);
      a_.cmp(kind_of(value), kind_byte(Kind::floating));
      a_.jne(exit_);
    }
    a_.vmovsd(float_result(), word_of(value, 1));
    a_.jmp(done);
  });
}

void Emitter::emit_box() {
  const Xmm number = float_input(0, xmm15);
  const Label on_heap = a_.newLabel();
  const Label done = a_.newLabel();
  a_.vmovq(rax, number);
  a_.add(rax, CLAUSE_IN_MACHINE(float_bias));
  a_.rorx(result(), rax, 64 - Term::kFloatRotation);
  test_tag(result(), Term::kFloatTag);
  a_.jnz(on_heap);
  a_.bind(done);
  in_stubs(on_heap, [&] {
    a_.vmovsd(x_register(0), number);
    call_helper(helpers::box);
    a_.mov(result(), rax);
    a_.jmp(done);
  });
}

void Emitter::emit_float_operation(const Node& node) {
  const Xmm left = float_input(0, xmm14);
  const Xmm target = float_result();
  switch (node.op) {
    case Op::FloatAdd: a_.vaddsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatSubtract: a_.vsubsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatMultiply: a_.vmulsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatDivide: a_.vdivsd(target, left, float_input(1, xmm15)); break;
    case Op::FloatRoot: a_.vsqrtsd(target, left, left); break;
    default:
      load_constant(kFirstFloat + xmm15.id(), uint64_t{1} << 63);
      node.op == Op::FloatNegate ? a_.vxorpd(target, xmm15, left) : a_.vandnpd(target, xmm15, left);
  }
}

}  // namespace clause::jit::x86
