// vm/jit/x86/x86.h: what the files for x86-64 share. They use only what every such processor has.
//
//   rsp                            the process's stack; C++ always runs on the scheduler's own
//   rbx rbp r12 rsi rdi r8 r9 r10  x0 to x7
//   r11                            one more for the allocator
//   r13, r14, r15                  the Context, reductions left, the top of the heap
//   rax rdx, xmm15                 scratch
//   rcx                            the assembler's own
#pragma once

#include <asmjit/x86.h>

#include "vm/jit/emit/code_buffer.h"

namespace clause::jit::x86 {

inline constexpr Register kRax{0}, kRcx{1}, kRdx{2}, kRbx{3}, kRsp{4}, kRbp{5}, kRsi{6}, kRdi{7};
inline constexpr Register kR8{8}, kR9{9}, kR10{10}, kR11{11}, kR12{12}, kR13{13}, kR14{14}, kR15{15};

inline constexpr Register kGeneral[] = {kRbx, kRbp, kR12, kRsi, kRdi, kR8, kR9, kR10, kR11};
inline constexpr auto kFloats = [] {
  std::array<FloatRegister, 14> floats{};
  for (size_t index = 0; index < floats.size(); ++index) floats[index] = static_cast<FloatRegister>(index);
  return floats;
}();

constexpr Convention convention(std::span<const Register> kept_by_cpp, std::array<Register, 4> arguments) {
  uint32_t kept = 0;
  for (const Register one : kept_by_cpp) kept |= 1U << static_cast<uint32_t>(one);
  return {.general = kGeneral,
          .floats = kFloats,
          .kept_by_cpp = kept,
          .context = kR13,
          .stack = kRsp,
          .heap_top = kR15,
          .reductions = kR14,
          .scratch = {kRax, kRdx},
          .float_scratch = FloatRegister{15},
          .spare = kRcx,
          .cpp_arguments = {arguments[0], arguments[1], arguments[2], arguments[3]},
          .shares_stack_pointer = true};
}

inline asmjit::x86::Assembler& code(const std::unique_ptr<CodeBuffer>& buffer) {
  return static_cast<asmjit::x86::Assembler&>(*buffer->assembler);
}

inline asmjit::x86::Gp native(Register general) { return asmjit::x86::gpq(static_cast<uint32_t>(general)); }
inline asmjit::x86::Xmm native(FloatRegister floating) { return asmjit::x86::xmm(static_cast<uint32_t>(floating)); }

inline asmjit::x86::Mem native(const Address& address, uint32_t bytes = 8) {
  if (!address.index) return asmjit::x86::ptr(native(address.base), address.offset, bytes);
  return asmjit::x86::ptr(native(address.base), native(*address.index), address.shift, address.offset, bytes);
}

inline bool fits_instruction(int64_t value) { return value == static_cast<int32_t>(value); }

// A number that no instruction can hold goes to rcx.
inline asmjit::Operand native(asmjit::x86::Assembler& assembler, Operand operand) {
  if (operand.in_register) return native(*operand.in_register);
  if (fits_instruction(operand.value)) return asmjit::Imm(operand.value);
  assembler.mov(asmjit::x86::rcx, operand.value);
  return asmjit::x86::rcx;
}

inline uint32_t bytes_of(Width width) { return 1U << static_cast<uint32_t>(width); }

}  // namespace clause::jit::x86
