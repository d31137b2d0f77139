// vm/jit/aarch64/control.cpp: branches, calls and frames, on 64-bit Arm.
#include <cstring>

#include "vm/jit/aarch64/aarch64.h"

namespace clause::jit {

using namespace asmjit::a64;  // NOLINT(google-build-using-namespace): this file is written in its terms
using aarch64::code;
using aarch64::kAddress;
using aarch64::kLiteralNumber;
using aarch64::native;

namespace {

constexpr uint32_t kBranch = 0x14000000, kBranchAndLink = 0x94000000, kDistanceMask = 0x03ffffff;
constexpr ptrdiff_t kInstructionBytes = 4;
constexpr int kNumberShift = 10, kNumberBits = 12;  // of an addition

// Whether one instruction can hold a frame's size.
bool has_short_frame(const CodeBuffer& buffer) {
  return aarch64::fits_addition(static_cast<int64_t>(buffer.most_frame_words * sizeof(Term)));
}

CondCode code_of(Condition condition) {
  constexpr CondCode kByCondition[] = {CondCode::kEQ, CondCode::kNE, CondCode::kLT, CondCode::kGE, CondCode::kGT,
                                       CondCode::kLE, CondCode::kLO, CondCode::kHS, CondCode::kHI, CondCode::kLS};
  return kByCondition[static_cast<size_t>(condition)];
}

void jump_if(asmjit::a64::Assembler& out, bool truth, CondCode condition, Label to) {
  out.b(truth ? condition : asmjit::arm::negateCond(condition), jit::native(to));
}

void add_bits(uint8_t* instruction, uint32_t bits) {
  uint32_t word = 0;
  std::memcpy(&word, instruction, sizeof word);
  word |= bits;
  std::memcpy(instruction, &word, sizeof word);
}

uint32_t distance_bits(ptrdiff_t bytes) { return static_cast<uint32_t>(bytes / kInstructionBytes) & kDistanceMask; }

void transfer(Assembler& assembler, const std::unique_ptr<CodeBuffer>& buffer, bool links,
              const Assembler::Destination& to) {
  if (to.label.exists()) {
    code(buffer).emit(links ? Inst::kIdBl : Inst::kIdB, jit::native(to.label));
  } else if (to.pointer) {
    // What the code refers to, such as its sites, was written before its address.
    code(buffer).ldar(native(kLiteralNumber), ptr(native(*to.pointer)));
    code(buffer).emit(links ? Inst::kIdBlr : Inst::kIdBr, native(kLiteralNumber));
  } else {
    if (code(buffer).hasLogger()) code(buffer).commentf("; %s %p", links ? "call" : "jump", to.address);
    code(buffer).embedUInt32(links ? kBranchAndLink : kBranch);
    buffer->transfers.emplace_back(assembler.spot(), to.address);
  }
}

// A long frame takes two instructions, of which the first has the upper bits of its size.
void adjust_stack(Assembler& assembler, const std::unique_ptr<CodeBuffer>& buffer, asmjit::InstId instruction) {
  const GpX stack = native(kConvention.stack);
  if (!has_short_frame(*buffer)) code(buffer).emit(instruction, stack, stack, asmjit::Imm(0));
  code(buffer).emit(instruction, stack, stack, asmjit::Imm(0));
  buffer->frame_sizes.push_back(assembler.spot());
}

}  // namespace

std::unique_ptr<asmjit::BaseAssembler> make_assembler(asmjit::CodeHolder& holder) {
  return std::make_unique<asmjit::a64::Assembler>(&holder);
}

void patch_frame_size(uint8_t* end, size_t bytes, const CodeBuffer& buffer) {
  constexpr uint32_t kShiftsNumber = 1 << 22;
  add_bits(end - kInstructionBytes, static_cast<uint32_t>(bytes % (1 << kNumberBits)) << kNumberShift);
  if (has_short_frame(buffer)) return;
  add_bits(end - 2 * kInstructionBytes, static_cast<uint32_t>(bytes >> kNumberBits) << kNumberShift | kShiftsNumber);
}

void patch_transfer(uint8_t* end, ptrdiff_t distance_from_end) {
  add_bits(end - kInstructionBytes, distance_bits(distance_from_end + kInstructionBytes));
}

void Assembler::branch(Condition condition, Register left, Operand right, Label to) {
  asmjit::a64::Assembler& out = code(buffer_);
  if (!right.in_register && right.value == 0 && condition <= Condition::not_equal) {
    out.emit(condition == Condition::equal ? Inst::kIdCbz : Inst::kIdCbnz, native(left), jit::native(to));
    return;
  }
  if (!right.in_register && aarch64::fits_addition(right.value)) {
    out.cmp(native(left), right.value);
  } else {
    out.cmp(native(left), aarch64::in_register(out, right));
  }
  jump_if(out, true, code_of(condition), to);
}

void Assembler::branch(Condition condition, const Address& left, Width width, Operand right, Label to) {
  load(kAddress, left, width);
  branch(condition, kAddress, right, to);
}

void Assembler::branch_on_bits(bool truth, Register value, uint64_t mask, Label to) {
  if (Utils::isLogicalImm(mask, 64)) {
    code(buffer_).tst(native(value), mask);
  } else {
    code(buffer_).tst(native(value), aarch64::in_register(code(buffer_), mask));
  }
  jump_if(code(buffer_), truth, CondCode::kNE, to);
}

void Assembler::branch_on_low_byte(bool truth, Register value, uint8_t byte, Label to) {
  branch_on_difference(truth, value, byte, UINT8_MAX, to);
}

void Assembler::branch_on_difference(bool truth, Register value, uint8_t subtracted, uint8_t mask, Label to) {
  if (subtracted != 0) operate(Alu::subtract, kAddress, value, subtracted);
  branch_on_bits(!truth, subtracted != 0 ? kAddress : value, mask, to);
}

void Assembler::branch_on_less(bool truth, FloatRegister left, FloatRegister right, Label to) {
  code(buffer_).fcmp(native(left), native(right));
  jump_if(code(buffer_), truth, CondCode::kMI, to);
}

// A float minus itself is not a number, unless it was finite.
void Assembler::branch_on_finite(bool truth, FloatRegister value, Label to) {
  const VecD difference = native(kConvention.float_scratch);
  code(buffer_).fsub(difference, native(value), native(value));
  code(buffer_).fcmp(difference, difference);
  jump_if(code(buffer_), truth, CondCode::kVC, to);
}

void Assembler::count_down(bool truth, Register counter, int32_t step, Label to) {
  code(buffer_).subs(native(counter), native(counter), step);
  jump_if(code(buffer_), truth, CondCode::kMI, to);
}

// The table is a row of branches.
void Assembler::jump_by_table(Register index, std::span<const Label> targets) {
  const Label table = make_label();
  code(buffer_).adr(native(kAddress), jit::native(table));
  address_of(index, {kAddress, 0, index, 2});
  jump(index);
  bind(table);
  for (const Label target : targets) jump(target);
}

void Assembler::jump(const Destination& to) { transfer(*this, buffer_, /*links=*/false, to); }
void Assembler::jump(Register address) { code(buffer_).br(native(address)); }

void Assembler::call(const Destination& to) {
  const Label after = make_label();
  push_address(after);
  transfer(*this, buffer_, /*links=*/true, to);
  bind(after);
}

void Assembler::ret() {
  code(buffer_).ldr(x30, ptr_post(native(kConvention.stack), sizeof(Term)));
  code(buffer_).ret(x30);
}

void Assembler::push_address(Label label) {
  code(buffer_).adr(x30, jit::native(label));
  code(buffer_).str(x30, ptr_pre(native(kConvention.stack), -static_cast<int32_t>(sizeof(Term))));
}

void Assembler::branch_if_pushed(Label address, Label to) {
  code(buffer_).adr(native(kConvention.spare), jit::native(address));
  branch(Condition::equal, Address{kConvention.stack}, Width::bits64, kConvention.spare, to);
}

void Assembler::call_cpp(const void* function) {
  move(kConvention.scratch[0], function);
  call_cpp();
}

void Assembler::trap() { code(buffer_).brk(0); }
void Assembler::push_frame() { adjust_stack(*this, buffer_, Inst::kIdSub); }
void Assembler::pop_frame() { adjust_stack(*this, buffer_, Inst::kIdAdd); }

// Only a few instructions may be changed while another processor runs them, such as a nop into a branch.
void Assembler::enter_function(Label entry, Label if_exhausted) {
  bind(entry);
  code(buffer_).nop();
  count_down(true, kConvention.reductions, 1, if_exhausted);
}

void Assembler::redirect(uint8_t* writable_entry, const void* entry, const void* other_entry) {
  const ptrdiff_t distance = static_cast<const uint8_t*>(other_entry) - static_cast<const uint8_t*>(entry);
  __atomic_store_n(reinterpret_cast<uint32_t*>(writable_entry), kBranch | distance_bits(distance), __ATOMIC_RELEASE);
}

}  // namespace clause::jit
