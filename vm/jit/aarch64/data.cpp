// vm/jit/aarch64/data.cpp: moving and calculating, on 64-bit Arm.
#include "vm/jit/aarch64/aarch64.h"

namespace clause::jit {

using namespace asmjit::a64;  // NOLINT(google-build-using-namespace): this file is written in its terms
using aarch64::code;
using aarch64::in_register;
using aarch64::native;

namespace {

// Adds or subtracts. `opposite` does the same with the number negated. Changes only x17.
void add_number(asmjit::a64::Assembler& out, asmjit::InstId instruction, asmjit::InstId opposite, const GpX& to,
                const GpX& left, int64_t value) {
  if (aarch64::fits_addition(value)) {
    out.emit(instruction, to, left, asmjit::Imm(value));
  } else if (value != INT64_MIN && aarch64::fits_addition(-value)) {
    out.emit(opposite, to, left, asmjit::Imm(-value));
  } else {
    const GpX number = native(left == native(aarch64::kAddress) ? aarch64::kLiteralNumber : aarch64::kAddress);
    out.mov(number, value);
    out.emit(instruction, to, left, number);
  }
}

// In a form that one instruction can take, by way of x17 if need be.
Mem memory(asmjit::a64::Assembler& out, const Address& address, int32_t bytes) {
  const GpX reached = native(aarch64::kAddress);
  GpX base = native(address.base);
  const bool is_unscaled = address.offset >= -256 && address.offset < 256;
  const bool is_scaled = address.offset >= 0 && address.offset % bytes == 0 && address.offset / bytes < 4096;
  int32_t offset = address.offset;
  if (!is_unscaled && !is_scaled) {
    add_number(out, Inst::kIdAdd, Inst::kIdSub, reached, base, std::exchange(offset, 0));
    base = reached;
  }
  if (!address.index) return ptr(base, offset);
  if (offset == 0 && address.shift == 0) return ptr(base, native(*address.index));
  out.add(reached, base, native(*address.index), lsl(address.shift));
  return ptr(reached, offset);
}

void add_or_subtract(asmjit::a64::Assembler& out, bool adds, bool sets_flags, Register to, Register left,
                     Operand right) {
  const asmjit::InstId add = sets_flags ? Inst::kIdAdds : Inst::kIdAdd;
  const asmjit::InstId subtract = sets_flags ? Inst::kIdSubs : Inst::kIdSub;
  if (right.in_register) {
    out.emit(adds ? add : subtract, native(to), native(left), native(*right.in_register));
  } else {
    add_number(out, adds ? add : subtract, adds ? subtract : add, native(to), native(left), right.value);
  }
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
  constexpr asmjit::InstId kByWidth[] = {Inst::kIdLdrb, Inst::kIdLdrh, Inst::kIdLdr, Inst::kIdLdr};
  const Mem source = memory(code(buffer_), from, 1 << static_cast<int>(width));
  code(buffer_).emit(kByWidth[static_cast<size_t>(width)], width == Width::bits64 ? Gp(native(to)) : Gp(native(to).w()),
                     source);
}

void Assembler::store(const Address& to, Operand value) {
  const Mem target = memory(code(buffer_), to, sizeof(Term));
  code(buffer_).str(!value.in_register && value.value == 0 ? xzr : in_register(code(buffer_), value), target);
}

void Assembler::copy_two_words(const Address& to, const Address& from) {
  code(buffer_).ldr(native(kConvention.float_scratch).q(), memory(code(buffer_), from, 16));
  code(buffer_).str(native(kConvention.float_scratch).q(), memory(code(buffer_), to, 16));
}

void Assembler::address_of(Register to, const Address& address) {
  if (address.index) code(buffer_).add(native(to), native(address.base), native(*address.index), lsl(address.shift));
  if (address.index && address.offset == 0) return;
  operate(Alu::add, to, address.index ? to : address.base, address.offset);
}

void Assembler::operate(Alu operation, Register to, Register left, Operand right) {
  constexpr asmjit::InstId kByOperation[] = {Inst::kIdAdd, Inst::kIdSub, Inst::kIdMul, Inst::kIdAnd, Inst::kIdOrr,
                                             Inst::kIdEor, Inst::kIdLsl, Inst::kIdAsr, Inst::kIdLsr, Inst::kIdRor};
  asmjit::a64::Assembler& out = code(buffer_);
  if (operation <= Alu::subtract)
    return add_or_subtract(out, operation == Alu::add, /*sets_flags=*/false, to, left, right);
  const bool is_held = operation >= Alu::left ||
                       (operation != Alu::multiply && Utils::isLogicalImm(static_cast<uint64_t>(right.value), 64));
  const asmjit::Operand second =
      !right.in_register && is_held ? asmjit::Operand(asmjit::Imm(right.value)) : in_register(out, right);
  out.emit(kByOperation[static_cast<size_t>(operation)], native(to), native(left), second);
}

void Assembler::operate_checked(Alu operation, Register to, Register left, Operand right, Label overflow) {
  asmjit::a64::Assembler& out = code(buffer_);
  if (operation != Alu::multiply) {
    add_or_subtract(out, operation == Alu::add, /*sets_flags=*/true, to, left, right);
    out.b(CondCode::kVS, jit::native(overflow));
    return;
  }
  // The upper half of the product must only repeat the sign of the lower.
  const GpX factor = in_register(out, right);
  const GpX upper = native(aarch64::kAddress);
  out.smulh(upper, native(left), factor);
  out.mul(native(to), native(left), factor);
  out.cmp(upper, native(to), asr(63));
  out.b(CondCode::kNE, jit::native(overflow));
}

void Assembler::swap_bytes(Register value) { code(buffer_).rev(native(value), native(value)); }

void Assembler::multiply_high(Register left, int64_t right) {
  code(buffer_).smulh(native(kConvention.scratch[1]), native(left), in_register(code(buffer_), right));
}

void Assembler::divide(Register left, Register right) {
  const GpX quotient = native(kConvention.scratch[0]);
  code(buffer_).sdiv(quotient, native(left), native(right));
  code(buffer_).msub(native(kConvention.scratch[1]), quotient, native(right), native(left));
}

void Assembler::move(FloatRegister to, FloatRegister from) {
  if (to != from) code(buffer_).fmov(native(to), native(from));
}

void Assembler::move(FloatRegister to, Register bits) { code(buffer_).fmov(native(to), native(bits)); }
void Assembler::move(Register bits, FloatRegister from) { code(buffer_).fmov(native(bits), native(from)); }
void Assembler::convert(FloatRegister to, Register integer) { code(buffer_).scvtf(native(to), native(integer)); }

void Assembler::load(FloatRegister to, const Address& from) {
  code(buffer_).ldr(native(to), memory(code(buffer_), from, sizeof(double)));
}

void Assembler::store(const Address& to, FloatRegister value) {
  code(buffer_).str(native(value), memory(code(buffer_), to, sizeof(double)));
}

void Assembler::operate(op::FloatArithmetic::Operator operation, FloatRegister to, FloatRegister left,
                        FloatRegister right) {
  constexpr asmjit::InstId kByOperation[] = {Inst::kIdFadd_v, Inst::kIdFsub_v, Inst::kIdFmul_v, Inst::kIdFdiv_v,
                                             Inst::kIdFneg_v, Inst::kIdFabs_v, Inst::kIdFsqrt_v};
  const asmjit::InstId instruction = kByOperation[static_cast<size_t>(operation)];
  if (operation >= op::FloatArithmetic::Operator::negate) {
    code(buffer_).emit(instruction, native(to), native(left));
  } else {
    code(buffer_).emit(instruction, native(to), native(left), native(right));
  }
}

}  // namespace clause::jit
