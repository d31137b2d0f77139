// vm/jit/x86/control.cpp: branches, calls and frames, on x86-64.
#include <cstring>

#include "vm/jit/x86/x86.h"

asm(R"(
  .text
  .globl clause_resume_gate, clause_call_gate
  .p2align 4
clause_resume_gate:
  jmp *clause_standing_gates(%rip)
  .p2align 4
clause_call_gate:
  jmp *clause_standing_gates+8(%rip)
)");

namespace clause::jit {

using namespace asmjit::x86;  // NOLINT(google-build-using-namespace): this file is written in its terms
using x86::code;
using x86::native;

namespace {

constexpr uint8_t kCallOpcode = 0xe8, kJumpOpcode = 0xe9;
constexpr size_t kTransferBytes = 5;
constexpr size_t kDecrementBytes = 3;  // at a function's entry

// Whether a frame's size fits a signed byte.
bool has_short_frame(const CodeBuffer& buffer) { return buffer.most_frame_words * sizeof(Term) <= INT8_MAX; }

CondCode code_of(Condition condition) {
  constexpr CondCode kByCondition[] = {CondCode::kE,  CondCode::kNE, CondCode::kL,  CondCode::kGE, CondCode::kG,
                                       CondCode::kLE, CondCode::kB,  CondCode::kAE, CondCode::kA,  CondCode::kBE};
  return kByCondition[static_cast<size_t>(condition)];
}

void jump_if(asmjit::x86::Assembler& out, bool truth, CondCode condition, Label to) {
  out.j(truth ? condition : negateCond(condition), jit::native(to));
}

void transfer(Assembler& assembler, const std::unique_ptr<CodeBuffer>& buffer, bool is_call,
              const Assembler::Destination& to) {
  const asmjit::InstId instruction = is_call ? Inst::kIdCall : Inst::kIdJmp;
  if (to.label.exists()) {
    code(buffer).emit(instruction, jit::native(to.label));
  } else if (to.pointer) {
    code(buffer).emit(instruction, native(Address{*to.pointer}));
  } else {
    const uint8_t bytes[kTransferBytes] = {is_call ? kCallOpcode : kJumpOpcode};
    if (code(buffer).hasLogger()) code(buffer).commentf("; %s %p", is_call ? "call" : "jmp", to.address);
    code(buffer).embed(bytes, sizeof bytes);
    buffer->transfers.emplace_back(assembler.spot(), to.address);
  }
}

// Of a direct call from anywhere in the code space.
bool is_within_reach([[maybe_unused]] const void* function) {
#ifdef __SANITIZE_THREAD__
  return false;  // every call goes by way of `publications` (jit.h)
#else
  const auto distance = [&](const void* from) {
    return reinterpret_cast<intptr_t>(function) - reinterpret_cast<intptr_t>(from);
  };
  const std::span<const uint8_t> range = code_range();
  return x86::fits_instruction(distance(range.data())) && x86::fits_instruction(distance(range.data() + range.size()));
#endif
}

// The stand-in chooses the length of the instruction.
void adjust_stack(Assembler& assembler, const std::unique_ptr<CodeBuffer>& buffer, asmjit::InstId instruction) {
  code(buffer).emit(instruction, rsp, asmjit::Imm(has_short_frame(*buffer) ? INT8_MAX : INT32_MAX));
  buffer->frame_sizes.push_back(assembler.spot());
}

}  // namespace

std::unique_ptr<asmjit::BaseAssembler> make_assembler(asmjit::CodeHolder& holder) {
  auto assembler = std::make_unique<asmjit::x86::Assembler>(&holder);
  assembler->addEncodingOptions(asmjit::EncodingOptions::kOptimizeForSize | asmjit::EncodingOptions::kOptimizedAlign);
  return assembler;
}

void patch_frame_size(uint8_t* end, size_t bytes, const CodeBuffer& buffer) {
  const size_t length = has_short_frame(buffer) ? 1 : 4;
  std::memcpy(end - length, &bytes, length);
}

void patch_transfer(uint8_t* end, ptrdiff_t distance_from_end) {
  std::memcpy(end - sizeof(int32_t), &distance_from_end, sizeof(int32_t));
}

void Assembler::branch(Condition condition, Register left, Operand right, Label to) {
  if (!right.in_register && right.value == 0) {
    code(buffer_).test(native(left), native(left));  // which sets the same flags
  } else {
    code(buffer_).emit(Inst::kIdCmp, native(left), native(code(buffer_), right));
  }
  jump_if(code(buffer_), true, code_of(condition), to);
}

void Assembler::branch(Condition condition, const Address& left, Width width, Operand right, Label to) {
  if (width == Width::bits16) {
    load(x86::kRcx, left, width);  // an instruction with a 16-bit number is slow to decode
    return branch(condition, x86::kRcx, right, to);
  }
  code(buffer_).emit(Inst::kIdCmp, native(left, x86::bytes_of(width)), native(code(buffer_), right));
  jump_if(code(buffer_), true, code_of(condition), to);
}

void Assembler::branch_on_bits(bool truth, Register value, uint64_t mask, Label to) {
  if (mask <= UINT32_MAX) {
    code(buffer_).test(mask <= UINT8_MAX ? Gp(native(value).r8()) : Gp(native(value).r32()), mask);
  } else {
    code(buffer_).emit(Inst::kIdTest, native(value), native(code(buffer_), mask));
  }
  jump_if(code(buffer_), truth, CondCode::kNZ, to);
}

void Assembler::branch_on_low_byte(bool truth, Register value, uint8_t byte, Label to) {
  code(buffer_).cmp(native(value).r8(), byte);
  jump_if(code(buffer_), truth, CondCode::kE, to);
}

void Assembler::branch_on_difference(bool truth, Register value, uint8_t subtracted, uint8_t mask, Label to) {
  if (subtracted != 0) code(buffer_).lea(ecx, ptr(native(value), -int32_t{subtracted}));
  branch_on_bits(!truth, subtracted != 0 ? x86::kRcx : value, mask, to);
}

void Assembler::branch_on_less(bool truth, FloatRegister left, FloatRegister right, Label to) {
  code(buffer_).ucomisd(native(left), native(right));
  jump_if(code(buffer_), truth, CondCode::kB, to);
}

// With its sign shifted out, a float that is not finite starts with eleven ones.
void Assembler::branch_on_finite(bool truth, FloatRegister value, Label to) {
  code(buffer_).pextrw(ecx, native(value), 3);
  code(buffer_).not_(ecx);
  branch_on_bits(truth, x86::kRcx, 0x7ff0, to);
}

void Assembler::count_down(bool truth, Register counter, int32_t step, Label to) {
  code(buffer_).sub(native(counter), step);
  jump_if(code(buffer_), truth, CondCode::kL, to);
}

// Each entry is four bytes: its label's distance from the table.
void Assembler::jump_by_table(Register index, std::span<const Label> targets) {
  asmjit::x86::Assembler& out = code(buffer_);
  const asmjit::Label table = out.newLabel();
  out.lea(rcx, ptr(table));
  out.movsxd(native(index), dword_ptr(rcx, native(index), 2));
  out.add(rcx, native(index));
  out.jmp(rcx);
  const Part resumed = part();
  switch_to(Part::stubs);
  out.bind(table);
  for (const Label target : targets) out.embedLabelDelta(jit::native(target), table, sizeof(int32_t));
  switch_to(resumed);
}

void Assembler::jump(const Destination& to) { transfer(*this, buffer_, /*is_call=*/false, to); }
void Assembler::jump(Register address) { code(buffer_).jmp(native(address)); }
void Assembler::call(const Destination& to) { transfer(*this, buffer_, /*is_call=*/true, to); }
void Assembler::ret() { code(buffer_).ret(); }
void Assembler::trap() { code(buffer_).ud2(); }
void Assembler::call_cpp(const void* function) {
  if (is_within_reach(function)) return call(function);
  move(x86::kRax, function);
  call_cpp();
}

void Assembler::push_frame() { adjust_stack(*this, buffer_, Inst::kIdSub); }
void Assembler::pop_frame() { adjust_stack(*this, buffer_, Inst::kIdAdd); }

void Assembler::push_address(Label label) {
  code(buffer_).lea(rcx, ptr(jit::native(label)));
  code(buffer_).push(rcx);
}

void Assembler::branch_if_pushed(Label address, Label to) {
  code(buffer_).lea(rcx, ptr(jit::native(address)));
  branch(Condition::equal, Address{kConvention.stack}, Width::bits64, x86::kRcx, to);
}

// The decrement, and enough of the branch to hold a jump, lie in one aligned word.
void Assembler::enter_function(Label entry, Label if_exhausted) {
  code(buffer_).align(asmjit::AlignMode::kCode, sizeof(uint64_t));
  bind(entry);
  code(buffer_).dec(native(kConvention.reductions));
  code(buffer_).long_().js(jit::native(if_exhausted));
}

// The branch becomes a jump to the other's branch, which finds the flags as its own decrement would leave them.
void Assembler::redirect(uint8_t* writable_entry, const void* entry, const void* other_entry) {
  uint8_t bytes[kDecrementBytes + kTransferBytes];
  std::memcpy(bytes, entry, kDecrementBytes);
  bytes[kDecrementBytes] = kJumpOpcode;
  const ptrdiff_t distance = static_cast<const uint8_t*>(other_entry) - static_cast<const uint8_t*>(entry);
  patch_transfer(std::end(bytes), distance - static_cast<ptrdiff_t>(kTransferBytes));
  __atomic_store_n(reinterpret_cast<uint64_t*>(writable_entry), std::bit_cast<uint64_t>(bytes), __ATOMIC_RELEASE);
}

}  // namespace clause::jit
