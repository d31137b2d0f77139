// vm/jit/aarch64/convention.cpp: calls to and from C++, which are the same on Linux and macOS.
//
// The frame on the scheduler's stack, going up: the address of clause_standing_gates, a spare word, and x19 to x30.
#include "vm/jit/aarch64/aarch64.h"
#include "vm/jit/emit/posix/dwarf_frames.h"

#define CLAUSE_TEXT(prefix) #prefix
#define CLAUSE_SYMBOL(prefix, name) CLAUSE_TEXT(prefix) #name
#define CLAUSE_STANDING_GATE(name, offset) \
  asm(".text\n"                                                  \
      ".p2align 4\n"                                             \
      ".globl " CLAUSE_SYMBOL(__USER_LABEL_PREFIX__, name) "\n"  \
      CLAUSE_SYMBOL(__USER_LABEL_PREFIX__, name) ":\n"           \
      "  ldr x16, [sp]\n"                                        \
      "  ldr x16, [x16, " #offset "]\n"                          \
      "  br x16\n")
CLAUSE_STANDING_GATE(clause_resume_gate, 0);
CLAUSE_STANDING_GATE(clause_call_gate, 8);

namespace clause::jit {

using aarch64::code;
using aarch64::native;
using asmjit::a64::ptr;
using asmjit::a64::sp;
using asmjit::a64::x;

namespace {

template <class Kind, uint8_t... Numbers>
constexpr Kind kRegisters[] = {Kind{Numbers}...};

constexpr uint32_t kFirstKept = 19, kLink = 30;
constexpr uint8_t kFrameWords = 14;

int32_t offset_of_kept(uint32_t number) { return static_cast<int32_t>((number - kFirstKept + 2) * sizeof(Term)); }

}  // namespace

constinit const Convention kConvention{
    .general = kRegisters<Register, 23, 24, 25, 26, 27, 28, 9, 10, 11, 12, 13, 14>,
    .floats = kRegisters<FloatRegister, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29>,
    .kept_by_cpp = ~uint32_t{0} << kFirstKept,
    .context = Register{19},
    .stack = Register{20},
    .heap_top = Register{21},
    .reductions = Register{22},
    .scratch = {Register{6}, Register{7}},
    .float_scratch = FloatRegister{31},
    .spare = Register{15},
    .cpp_arguments = {Register{0}, Register{1}, Register{2}, Register{3}},
    .shares_stack_pointer = false,
};

void Assembler::enter_from_cpp() {
  asmjit::a64::Assembler& out = code(buffer_);
  out.sub(sp, sp, kFrameWords * sizeof(Term));
  for (uint32_t number = kFirstKept; number < kLink; number += 2)
    out.stp(x(number), x(number + 1), ptr(sp, offset_of_kept(number)));
  out.str(aarch64::in_register(out, static_cast<const void*>(&clause_standing_gates)), ptr(sp));
  move(kConvention.context, kConvention.cpp_arguments[0]);
  move(kConvention.scratch[0], kConvention.cpp_arguments[1]);
}

void Assembler::return_to_cpp() {
  asmjit::a64::Assembler& out = code(buffer_);
  move(kConvention.cpp_arguments[0], kConvention.scratch[0]);
  for (uint32_t number = kFirstKept; number < kLink; number += 2)
    out.ldp(x(number), x(number + 1), ptr(sp, offset_of_kept(number)));
  out.add(sp, sp, kFrameWords * sizeof(Term));
  out.ret(x(kLink));
}

void Assembler::call_cpp() {
  code(buffer_).blr(native(kConvention.scratch[0]));
  move(kConvention.scratch[0], kConvention.cpp_arguments[0]);
}

void describe_frames(const void* start, size_t bytes) {
  static constexpr uint8_t kSaved[] = {30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19};
  register_frame({.stack_pointer = 31, .return_address = kLink, .words = kFrameWords, .saved = kSaved}, start, bytes);
}

}  // namespace clause::jit
