// vm/jit/x86/gates.h: the x86-64 calling convention, and the shared code by which native code is entered and left.
//
//   rsp                            the process's stack; C++ always runs on the scheduler's own
//   rbx rbp rsi rdi r8 r9 r10 r11  x0 to x7; x0 is also the result. Further arguments are in Machine::x
//   r12                            one more for the allocator. A call keeps none of these nine
//   r13, r14, r15                  the Machine, reductions left, the top of the heap
//   rax rcx rdx, xmm14 xmm15       scratch, within one node
//
// A call through Callable::entry passes the Callable in rax and, for a lambda, the fun in rdx.
//
// Threads: any; the gates never change once made.
#pragma once

#include <asmjit/x86.h>

#include "vm/exec/machine.h"
#include "vm/jit/allocator.h"

namespace clause::jit::x86 {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): this folder is written in its terms
using asmjit::Imm;
using asmjit::Label;

inline constexpr Location kArguments[kArgumentRegisters] = {Gp::kIdBx, Gp::kIdBp, Gp::kIdSi, Gp::kIdDi, 8, 9, 10, 11};
inline constexpr Location kGeneral[] = {12, 11, 10, 9, 8, Gp::kIdDi, Gp::kIdSi, Gp::kIdBp, Gp::kIdBx};
inline constexpr Location kFloats[] = {16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29};
inline constexpr Gp kMachine = r13, kReductions = r14, kHeapTop = r15;

#define CLAUSE_IN_MACHINE(field) qword_ptr(kMachine, offsetof(Machine, field))

inline Mem x_register(size_t index) {
  return CLAUSE_IN_MACHINE(x).cloneAdjusted(static_cast<int64_t>(index * sizeof(Term)));
}
inline Mem saved_float(size_t id) {
  return CLAUSE_IN_MACHINE(saved_floats).cloneAdjusted(static_cast<int64_t>(id * sizeof(double)));
}

struct Gates {
  Next (*enter)(Machine& machine, const void* address);

  // These are jumped to, with a return address on top of the stack.
  const void* call;   // rax, rdx and the arguments, as for Callable::entry
  const void* leave;  // with the Next in eax

  // These call rax with the X registers as its arguments, and leave native code if its Result is no value. The first
  // keeps no register and gives x0; the others keep the general registers and give rax, and `helper` gives any Result.
  const void* builtin;
  const void* raising_helper;
  const void* helper;

  const void* leaf;        // calls rcx(rax, rdx), which neither allocates nor raises; keeps the general registers
  const void* reserve;     // makes room for rax words of heap; keeps the general registers
  const void* grow_stack;  // keeps the float registers too

  int32_t id_offset;  // of Context::id
};

// Made at first use. Null if there is no executable memory.
const Gates* gates();

}  // namespace clause::jit::x86
