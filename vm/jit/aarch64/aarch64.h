// vm/jit/aarch64/aarch64.h: what the files for 64-bit Arm share.
//
//   x23 to x28, x9, x10   x0 to x7 of Erlang
//   x11 to x14            four more for the allocator
//   x19, x20, x21, x22    the Context, the process's stack, the top of the heap, reductions left
//   x6 x7, d31            scratch
//   x15                   spare
//   x16 x17               the assembler's own: for a number, and for an address
//
// The processor's stack pointer stays on the scheduler's stack. A caller stores the return address on the process's
// stack, so that frames are as on x86-64, and still branches with a link, so that returns are predicted.
#pragma once

#include <asmjit/arm/a64assembler.h>  // Debian has no a64.h
#include <asmjit/arm/a64utils.h>

#include "vm/jit/emit/code_buffer.h"

namespace clause::jit::aarch64 {

inline constexpr Register kLiteralNumber{16}, kAddress{17};

inline asmjit::a64::Assembler& code(const std::unique_ptr<CodeBuffer>& buffer) {
  return static_cast<asmjit::a64::Assembler&>(*buffer->assembler);
}

inline asmjit::a64::GpX native(Register general) { return asmjit::a64::x(static_cast<uint32_t>(general)); }
inline asmjit::a64::VecD native(FloatRegister floating) { return asmjit::a64::d(static_cast<uint32_t>(floating)); }

// A number goes to x16.
inline asmjit::a64::GpX in_register(asmjit::a64::Assembler& assembler, Operand operand) {
  if (operand.in_register) return native(*operand.in_register);
  assembler.mov(native(kLiteralNumber), operand.value);
  return native(kLiteralNumber);
}

// Whether an addition or a comparison can hold the number.
inline bool fits_addition(int64_t value) { return value >= 0 && value < 4096; }

}  // namespace clause::jit::aarch64
