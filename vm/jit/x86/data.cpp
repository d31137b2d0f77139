// vm/jit/x86/data.cpp: moving and calculating, on x86-64.
#include "vm/jit/x86/x86.h"

namespace clause::jit {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): this file is written in its terms
using x86::code;
using x86::native;

namespace {

asmjit::InstId instruction_for(Alu operation) {
  constexpr asmjit::InstId kByOperation[] = {Inst::kIdAdd, Inst::kIdSub, Inst::kIdImul, Inst::kIdAnd, Inst::kIdOr,
                                             Inst::kIdXor, Inst::kIdShl, Inst::kIdSar,  Inst::kIdShr, Inst::kIdRor};
  return kByOperation[static_cast<size_t>(operation)];
}

// By the instruction that sets the flags, whose result replaces its first operand.
void calculate(asmjit::x86::Assembler& out, Alu operation, Register to, Register left, Operand right) {
  const bool is_shift = operation >= Alu::left;
  if (right.in_register == to && left != to && !is_shift && operation != Alu::subtract) {
    right = std::exchange(left, to);
  }
  asmjit::Operand second = native(out, right);
  if (operation == Alu::multiply && second.isImm()) {
    out.imul(native(to), native(left), second.as<asmjit::Imm>());
    return;
  }
  if (right.in_register && (is_shift || (right.in_register == to && left != to))) {
    out.mov(rcx, second.as<Gp>());
    second = is_shift ? Gp(cl) : Gp(rcx);
  }
  if (left != to) out.mov(native(to), native(left));
  out.emit(instruction_for(operation), native(to), second);
}

}  // namespace

void Assembler::move(Register to, Operand from) {
  if (!from.in_register) {
    code(buffer_).mov(native(to), from.value);
  } else if (from.in_register != to) {
    code(buffer_).mov(native(to), native(*from.in_register));
  }
}

void Assembler::load(Register to, const Address& from, Width width) {
  const asmjit::InstId instruction = width < Width::bits32 ? Inst::kIdMovzx : Inst::kIdMov;
  code(buffer_).emit(instruction, width == Width::bits64 ? native(to) : Gp(native(to).r32()),
                     native(from, x86::bytes_of(width)));
}

void Assembler::store(const Address& to, Operand value) {
  code(buffer_).emit(Inst::kIdMov, native(to), native(code(buffer_), value));
}

void Assembler::copy_two_words(const Address& to, const Address& from) {
  code(buffer_).movups(native(kConvention.float_scratch), native(from, 16));
  code(buffer_).movups(native(to, 16), native(kConvention.float_scratch));
}

void Assembler::address_of(Register to, const Address& address) { code(buffer_).lea(native(to), native(address)); }

void Assembler::operate(Alu operation, Register to, Register left, Operand right) {
  const bool is_short = !right.in_register && right.value > INT32_MIN && right.value <= INT32_MAX;
  if (left != to && operation == Alu::add && right.in_register) return address_of(to, {left, 0, right.in_register});
  if (left != to && (operation == Alu::add || operation == Alu::subtract) && is_short) {
    return address_of(to, {left, static_cast<int32_t>(operation == Alu::add ? right.value : -right.value)});
  }
  calculate(code(buffer_), operation, to, left, right);
}

void Assembler::operate_checked(Alu operation, Register to, Register left, Operand right, Label overflow) {
  calculate(code(buffer_), operation, to, left, right);
  code(buffer_).jo(jit::native(overflow));
}

void Assembler::swap_bytes(Register value) { code(buffer_).bswap(native(value)); }

void Assembler::multiply_high(Register left, int64_t right) {
  code(buffer_).mov(rax, right);
  code(buffer_).imul(rdx, rax, native(left));
}

void Assembler::divide(Register left, Register right) {
  code(buffer_).mov(rax, native(left));
  code(buffer_).cqo();
  code(buffer_).idiv(native(right));
}

void Assembler::move(FloatRegister to, FloatRegister from) {
  if (to != from) code(buffer_).movaps(native(to), native(from));
}

void Assembler::move(FloatRegister to, Register bits) { code(buffer_).movq(native(to), native(bits)); }
void Assembler::move(Register bits, FloatRegister from) { code(buffer_).movq(native(bits), native(from)); }
void Assembler::load(FloatRegister to, const Address& from) { code(buffer_).movq(native(to), native(from)); }
void Assembler::store(const Address& to, FloatRegister value) { code(buffer_).movq(native(to), native(value)); }

void Assembler::convert(FloatRegister to, Register integer) {
  code(buffer_).xorps(native(to), native(to));  // or the conversion would wait for the register's last value
  code(buffer_).cvtsi2sd(native(to), native(integer));
}

void Assembler::operate(op::FloatArithmetic::Operator operation, FloatRegister to, FloatRegister left,
                        FloatRegister right) {
  using enum op::FloatArithmetic::Operator;
  constexpr asmjit::InstId kByOperation[] = {Inst::kIdAddsd, Inst::kIdSubsd, Inst::kIdMulsd, Inst::kIdDivsd,
                                             Inst::kIdXorps, Inst::kIdAndps, Inst::kIdSqrtsd};
  const FloatRegister scratch = kConvention.float_scratch;
  if (operation == root) {
    right = to;
  } else if (operation == negate || operation == absolute) {
    move(x86::kRcx, operation == negate ? INT64_MIN : INT64_MAX);
    move(right = scratch, x86::kRcx);
  } else if (right == to && left != to && (operation == add || operation == multiply)) {
    std::swap(left, right);
  } else if (right == to && left != to) {
    move(scratch, std::exchange(right, scratch));
  }
  move(to, left);
  code(buffer_).emit(kByOperation[static_cast<size_t>(operation)], native(to), native(right));
}

}  // namespace clause::jit
