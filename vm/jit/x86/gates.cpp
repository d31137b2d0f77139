// vm/jit/x86/gates.cpp: writes the gates, once. Each moves between native code and C++: it changes stacks, and
// copies the heap's top and the reductions between their registers and the Context.
#include "vm/jit/x86/gates.h"

#include "vm/jit/backend.h"
#include "vm/jit/code_space.h"
#include "vm/jit/jit.h"

// Stacks and exports hold these two addresses from the start, long before any code has been generated.
extern "C" {
const void* clause_resume_gate_code = nullptr;
const void* clause_call_gate_code = nullptr;

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the unwinder's, which has no header
void __register_frame(void* table);
}
asm(R"(
  .pushsection .text
  .globl clause_resume_gate, clause_call_gate
  .p2align 4
clause_resume_gate:
  jmp *clause_resume_gate_code(%rip)
  .p2align 4
clause_call_gate:
  jmp *clause_call_gate_code(%rip)
  .popsection
)");

namespace clause::jit {
namespace x86 {
namespace {

#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // Context has virtual functions, but no virtual base
#define CLAUSE_IN_CONTEXT(field) qword_ptr(rdi, offsetof(Context, field))

constexpr Gp kCalleeSaved[] = {rbx, rbp, r12, r13, r14, r15};

const Gates* generated = nullptr;

// A refusal (vm/support/refusal.h) is thrown through the gates. Whichever of them called C++, the scheduler's stack
// holds what write_enter() pushed, so one description in DWARF's call frame format serves them all.
struct [[gnu::packed]] UnwindTable {
  uint32_t common_size = offsetof(UnwindTable, range_size) - sizeof common_size;
  uint32_t common_mark = 0;
  // Version 1, no augmentation, code in bytes, the stack in words going down, the return address as register 16.
  uint8_t format[5] = {1, 0, 1, 0x78, 16};
  uint8_t frame[3] = {0x0c, 7, 64};  // it starts 64 bytes above rsp
  // Pairs of 0x80 plus a register, and its distance from that start: the return address, then kCalleeSaved.
  uint8_t saved[16] = {0x90, 1, 0x83, 2, 0x86, 3, 0x8c, 4, 0x8d, 5, 0x8e, 6, 0x8f, 7};
  uint32_t range_size = offsetof(UnwindTable, end_mark) - offsetof(UnwindTable, distance_to_common);
  uint32_t distance_to_common = offsetof(UnwindTable, distance_to_common);
  const void* code;
  uint64_t code_bytes;
  uint32_t end_mark = 0;
};

class GateWriter {
public:
  GateWriter() {
    code_.init(asmjit::Environment::host());
    code_.attach(&asm_);
    leave_ = asm_.newLabel();
    act_ = asm_.newLabel();
  }

  const Gates* write() {
    const size_t enter = write_enter();
    const size_t leave = write_leave();
    const size_t resume = write_resume();
    const size_t call = write_call();
    const size_t builtin = write_builtin();
    const size_t raising_helper = write_helper(/*raises=*/true);
    const size_t helper = write_helper(/*raises=*/false);
    const size_t leaf = write_leaf();
    const size_t reserve = write_reserve();
    const size_t grow = write_grow_stack();

    const CodeBlock block = allocate_code(code_.codeSize());
    if (block.writable == nullptr) return nullptr;
    code_.copyFlattenedData(block.writable, code_.codeSize());
    const uint8_t* start = block.executable;
    if (settings.perf_map) name_for_perf(start, code_.codeSize(), "clause gates");
    __register_frame(new UnwindTable{.code = start, .code_bytes = code_.codeSize()});
    clause_resume_gate_code = start + resume;
    clause_call_gate_code = start + call;
    return new Gates{reinterpret_cast<decltype(Gates::enter)>(const_cast<uint8_t*>(start + enter)),
                     start + call,
                     start + leave,
                     start + builtin,
                     start + raising_helper,
                     start + helper,
                     start + leaf,
                     start + reserve,
                     start + grow,
                     offsetof(Context, id)};
  }

private:
  static Mem saved(size_t id) {
    return CLAUSE_IN_MACHINE(saved).cloneAdjusted(static_cast<int64_t>(id * sizeof(Term)));
  }

  // Gives the offset of the gate that starts here.
  size_t begin() {
    asm_.align(asmjit::AlignMode::kCode, 32);
    return asm_.offset();
  }

  // Leaves the context in rdi, as the first argument of a C++ function.
  void switch_to_scheduler() {
    asm_.mov(rdi, CLAUSE_IN_MACHINE(context));
    asm_.mov(CLAUSE_IN_CONTEXT(stack.pointer), rsp);
    asm_.mov(CLAUSE_IN_CONTEXT(heap.top), kHeapTop);
    asm_.mov(CLAUSE_IN_CONTEXT(reductions), kReductions);
    switch_stack();
  }

  void switch_stack() {
    asm_.mov(rsp, CLAUSE_IN_MACHINE(native_stack));
#ifdef __SANITIZE_THREAD__
    // See `publications` in backend.h.
    constexpr Gp kInUse[] = {rax, rcx, rdx, rdi};
    for (const Gp& kept : kInUse) asm_.push(kept);
    asm_.mov(rax, Imm(+[] { return publications.load(std::memory_order_acquire); }));
    asm_.call(rax);
    for (size_t index = std::size(kInUse); index-- > 0;) asm_.pop(kInUse[index]);
#endif
  }

  // With the context in rdi.
  void switch_to_process() {
    asm_.mov(rsp, CLAUSE_IN_CONTEXT(stack.pointer));
    asm_.mov(kHeapTop, CLAUSE_IN_CONTEXT(heap.top));
    asm_.mov(kReductions, CLAUSE_IN_CONTEXT(reductions));
    asm_.mov(rcx, CLAUSE_IN_CONTEXT(heap.limit));
    asm_.mov(CLAUSE_IN_MACHINE(heap_limit), rcx);
    asm_.mov(rcx, CLAUSE_IN_CONTEXT(stack.limit));
    asm_.mov(CLAUSE_IN_MACHINE(stack_limit), rcx);
  }

  void save_registers() {
    for (const Location id : kGeneral) asm_.mov(saved(id), gpq(id));
  }

  void return_to_slow_path() {
    asm_.mov(rdi, CLAUSE_IN_MACHINE(context));
    switch_to_process();
    for (const Location id : kGeneral) asm_.mov(gpq(id), saved(id));
    asm_.ret();
  }

  void call_with_machine(const void* function) {
    asm_.mov(rdi, kMachine);
    asm_.mov(rax, Imm(function));
    asm_.call(rax);
  }

  void act_if_stopped() {
    asm_.cmp(rax, static_cast<int32_t>(Context::stop().value().bits()));
    asm_.je(act_);
  }

  void test_wants_collection() {
    asm_.mov(rdi, CLAUSE_IN_MACHINE(context));
    asm_.cmp(byte_ptr(rdi, offsetof(Context, heap.wants_collection)), 0);
  }

  size_t write_enter() {
    const size_t start = begin();
    for (const Gp& kept : kCalleeSaved) asm_.push(kept);
    asm_.push(rax);  // aligns the stack for calls
    asm_.mov(kMachine, rdi);
    asm_.mov(rax, rsi);
    asm_.mov(CLAUSE_IN_MACHINE(native_stack), rsp);
    asm_.mov(rdi, CLAUSE_IN_MACHINE(context));
    switch_to_process();
    for (size_t index = 0; index < kArgumentRegisters; ++index) asm_.mov(gpq(kArguments[index]), x_register(index));
    asm_.jmp(rax);
    return start;
  }

  size_t write_leave() {
    const size_t start = begin();
    const Label finish = asm_.newLabel();
    asm_.bind(leave_);
    switch_to_scheduler();
    asm_.bind(finish);
    asm_.pop(rcx);
    for (size_t index = std::size(kCalleeSaved); index-- > 0;) asm_.pop(kCalleeSaved[index]);
    asm_.ret();

    asm_.bind(act_);  // already on the scheduler's stack, with a Result in rax
    asm_.mov(CLAUSE_IN_MACHINE(result), rax);
    asm_.mov(eax, static_cast<uint32_t>(Next::act));
    asm_.jmp(finish);
    return start;
  }

  void leave_to_resume() {
    asm_.mov(x_register(0), gpq(kArguments[0]));
    asm_.mov(eax, static_cast<uint32_t>(Next::resume));
    asm_.jmp(leave_);
  }

  // Native code returns here when the frame below it is not native.
  size_t write_resume() {
    const size_t start = begin();
    asm_.sub(rsp, sizeof(Term));  // the address that led here is the start of the frame
    leave_to_resume();
    return start;
  }

  // Hands a call to the dispatcher: of a function without native code, or with no reductions left.
  size_t write_call() {
    const size_t start = begin();
    asm_.mov(CLAUSE_IN_MACHINE(target), rax);
    asm_.mov(CLAUSE_IN_MACHINE(fun), rdx);
    for (size_t index = 0; index < kArgumentRegisters; ++index) asm_.mov(x_register(index), gpq(kArguments[index]));
    asm_.mov(eax, static_cast<uint32_t>(Next::call));
    asm_.jmp(leave_);
    return start;
  }

  void call_builtin_function() {
    switch_to_scheduler();
    asm_.lea(rsi, x_register(0));
    asm_.call(rax);
  }

  size_t write_builtin() {
    const size_t start = begin();
    const Label collect = asm_.newLabel();
    asm_.dec(kReductions);
    call_builtin_function();
    asm_.cmp(al, Term::kMarkByte);
    asm_.je(act_);
    asm_.mov(gpq(kArguments[0]), rax);
    test_wants_collection();
    switch_to_process();  // only moves, which keep the flags
    asm_.jne(collect);
    asm_.ret();
    asm_.bind(collect);
    leave_to_resume();
    return start;
  }

  size_t write_helper(bool raises) {
    const size_t start = begin();
    const Label no_value = asm_.newLabel();
    const Label proceed = asm_.newLabel();
    const Label collect = asm_.newLabel();
    const Label done = asm_.newLabel();
    save_registers();
    call_builtin_function();
    if (raises) {
      asm_.cmp(al, Term::kMarkByte);
      asm_.je(no_value);
    }
    asm_.bind(proceed);
    test_wants_collection();
    asm_.jne(collect);
    asm_.bind(done);
    return_to_slow_path();

    asm_.bind(collect);
    asm_.mov(rsi, rax);
    call_with_machine(reinterpret_cast<const void*>(&collect_in_slow_path));
    act_if_stopped();
    asm_.jmp(done);

    asm_.bind(no_value);
    asm_.cmp(rax, Term::none().bits());  // not an error: the caller tests for it
    asm_.je(proceed);
    asm_.jmp(act_);
    return start;
  }

  size_t write_leaf() {
    constexpr Gp kClobbered[] = {rsi, rdi, r8, r9, r10, r11, rsp};
    const size_t start = begin();
    for (const Gp& kept : kClobbered) asm_.mov(saved(kept.id()), kept);
    switch_stack();
    asm_.mov(rdi, rax);
    asm_.mov(rsi, rdx);
    asm_.call(rcx);
    for (const Gp& kept : kClobbered) asm_.mov(kept, saved(kept.id()));
    asm_.ret();
    return start;
  }

  size_t write_reserve() {
    const size_t start = begin();
    save_registers();
    switch_to_scheduler();
    asm_.mov(rsi, rax);
    call_with_machine(reinterpret_cast<const void*>(&reserve_in_slow_path));
    act_if_stopped();
    return_to_slow_path();
    return start;
  }

  size_t write_grow_stack() {
    const size_t start = begin();
    save_registers();
    for (const Location location : kFloats) {
      asm_.vmovsd(saved_float(location - kFirstFloat), xmm(location - kFirstFloat));
    }
    switch_to_scheduler();
    call_with_machine(reinterpret_cast<const void*>(&grow_stack));
    for (const Location location : kFloats) {
      asm_.vmovsd(xmm(location - kFirstFloat), saved_float(location - kFirstFloat));
    }
    return_to_slow_path();
    return start;
  }

  asmjit::CodeHolder code_;
  Assembler asm_;
  Label leave_;  // returns from Gates::enter, with the Next in eax
  Label act_;    // the same with Next::act, for a Result in rax
};

}  // namespace

const Gates* gates() {
  static const Gates* const made = generated = GateWriter().write();
  return made;
}

}  // namespace x86

bool is_supported() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");  // any such processor has movbe too
}

Next enter_native_code(Machine& machine, const void* address) { return x86::generated->enter(machine, address); }

}  // namespace clause::jit
