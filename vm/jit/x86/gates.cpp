#include "vm/jit/x86/gates.h"

#include "vm/jit/backend.h"
#include "vm/jit/code_space.h"
#include "vm/jit/jit.h"

// Stacks and exports hold these two addresses from the start, long before any code has been generated.
extern "C" {
const void* clause_resume_gate_code = nullptr;
const void* clause_call_gate_code = nullptr;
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

class GateWriter {
public:
  GateWriter() {
    code_.init(asmjit::Environment::host());
    code_.attach(&a_);
    leave_ = a_.newLabel();
    act_ = a_.newLabel();
  }

  const Gates* write() {
    const size_t enter = write_enter();
    const size_t leave = write_leave();
    const size_t resume = write_resume();
    const size_t call = write_call();
    const size_t builtin = write_builtin();
    const size_t raising_helper = write_helper(true);
    const size_t helper = write_helper(false);
    const size_t leaf = write_leaf();
    const size_t reserve = write_reserve();
    const size_t grow = write_grow_stack();

    const CodeBlock block = allocate_code(code_.codeSize());
    if (block.writable == nullptr) return nullptr;
    code_.copyFlattenedData(block.writable, code_.codeSize());
    const uint8_t* start = block.executable;
    if (settings.perf_map) name_for_perf(start, code_.codeSize(), "clause gates");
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

  size_t begin() {
    a_.align(asmjit::AlignMode::kCode, 32);
    return a_.offset();
  }

  // Leaves the context in rdi, as the first argument of a C++ function.
  void switch_to_scheduler() {
    a_.mov(rdi, CLAUSE_IN_MACHINE(context));
    a_.mov(CLAUSE_IN_CONTEXT(stack.pointer), rsp);
    a_.mov(CLAUSE_IN_CONTEXT(heap.top), kHeapTop);
    a_.mov(CLAUSE_IN_CONTEXT(reductions), kReductions);
    switch_stack();
  }

  void switch_stack() {
    a_.mov(rsp, CLAUSE_IN_MACHINE(native_stack));
#ifdef __SANITIZE_THREAD__
    constexpr Gp kInUse[] = {rax, rcx, rdx, rdi};
    for (const Gp& kept : kInUse) a_.push(kept);
    a_.mov(rax, Imm(+[] { return publications.load(std::memory_order_acquire); }));
    a_.call(rax);
    for (size_t index = std::size(kInUse); index-- > 0;) a_.pop(kInUse[index]);
#endif
  }

  // With the context in rdi.
  void switch_to_process() {
    a_.mov(rsp, CLAUSE_IN_CONTEXT(stack.pointer));
    a_.mov(kHeapTop, CLAUSE_IN_CONTEXT(heap.top));
    a_.mov(kReductions, CLAUSE_IN_CONTEXT(reductions));
    a_.mov(rcx, CLAUSE_IN_CONTEXT(heap.limit));
    a_.mov(CLAUSE_IN_MACHINE(heap_limit), rcx);
    a_.mov(rcx, CLAUSE_IN_CONTEXT(stack.limit));
    a_.mov(CLAUSE_IN_MACHINE(stack_limit), rcx);
  }

  void save_registers() {
    for (const Location id : kGeneral) a_.mov(saved(id), gpq(id));
  }

  void return_to_slow_path() {
    a_.mov(rdi, CLAUSE_IN_MACHINE(context));
    switch_to_process();
    for (const Location id : kGeneral) a_.mov(gpq(id), saved(id));
    a_.ret();
  }

  void call_with_machine(const void* function) {
    a_.mov(rdi, kMachine);
    a_.mov(rax, Imm(function));
    a_.call(rax);
  }

  void act_if_stopped() {
    a_.cmp(rax, static_cast<int32_t>(Context::stop().value().bits()));
    a_.je(act_);
  }

  void test_wants_collection() {
    a_.mov(rdi, CLAUSE_IN_MACHINE(context));
    a_.cmp(byte_ptr(rdi, offsetof(Context, heap.wants_collection)), 0);
  }

  size_t write_enter() {
    const size_t start = begin();
    for (const Gp& kept : kCalleeSaved) a_.push(kept);
    a_.push(rax);  // aligns the stack for calls
    a_.mov(kMachine, rdi);
    a_.mov(rax, rsi);
    a_.mov(CLAUSE_IN_MACHINE(native_stack), rsp);
    a_.mov(rdi, CLAUSE_IN_MACHINE(context));
    switch_to_process();
    for (size_t index = 0; index < kArgumentRegisters; ++index) a_.mov(gpq(kArguments[index]), x_register(index));
    a_.jmp(rax);
    return start;
  }

  size_t write_leave() {
    const size_t start = begin();
    const Label finish = a_.newLabel();
    a_.bind(leave_);
    switch_to_scheduler();
    a_.bind(finish);
    a_.pop(rcx);
    for (size_t index = std::size(kCalleeSaved); index-- > 0;) a_.pop(kCalleeSaved[index]);
    a_.ret();

    a_.bind(act_);  // already on the scheduler's stack, with a Result in rax
    a_.mov(CLAUSE_IN_MACHINE(result), rax);
    a_.mov(eax, static_cast<uint32_t>(Next::act));
    a_.jmp(finish);
    return start;
  }

  void leave_to_resume() {
    a_.mov(x_register(0), gpq(kArguments[0]));
    a_.mov(eax, static_cast<uint32_t>(Next::resume));
    a_.jmp(leave_);
  }

  size_t write_resume() {
    const size_t start = begin();
    a_.sub(rsp, sizeof(Term));  // the address that led here is the start of the frame
    leave_to_resume();
    return start;
  }

  size_t write_call() {
    const size_t start = begin();
    a_.mov(CLAUSE_IN_MACHINE(target), rax);
    a_.mov(CLAUSE_IN_MACHINE(fun), rdx);
    for (size_t index = 0; index < kArgumentRegisters; ++index) a_.mov(x_register(index), gpq(kArguments[index]));
    a_.mov(eax, static_cast<uint32_t>(Next::call));
    a_.jmp(leave_);
    return start;
  }

  void call_builtin_function() {
    switch_to_scheduler();
    a_.lea(rsi, x_register(0));
    a_.call(rax);
  }

  size_t write_builtin() {
    const size_t start = begin();
    const Label collect = a_.newLabel();
    a_.dec(kReductions);
    call_builtin_function();
    a_.cmp(al, Term::kMarkByte);
    a_.je(act_);
    a_.mov(gpq(kArguments[0]), rax);
    test_wants_collection();
    switch_to_process();
    a_.jne(collect);
    a_.ret();
    a_.bind(collect);
    leave_to_resume();
    return start;
  }

  size_t write_helper(bool raises) {
    const size_t start = begin();
    const Label no_value = a_.newLabel();
    const Label proceed = a_.newLabel();
    const Label collect = a_.newLabel();
    const Label done = a_.newLabel();
    save_registers();
    call_builtin_function();
    if (raises) {
      a_.cmp(al, Term::kMarkByte);
      a_.je(no_value);
    }
    a_.bind(proceed);
    test_wants_collection();
    a_.jne(collect);
    a_.bind(done);
    return_to_slow_path();

    a_.bind(collect);
    a_.mov(rsi, rax);
    call_with_machine(reinterpret_cast<const void*>(&collect_in_slow_path));
    act_if_stopped();
    a_.jmp(done);

    a_.bind(no_value);
    a_.cmp(rax, Term::none().bits());
    a_.je(proceed);
    a_.jmp(act_);
    return start;
  }

  size_t write_leaf() {
    constexpr Gp kClobbered[] = {rsi, rdi, r8, r9, r10, r11, rsp};
    const size_t start = begin();
    for (const Gp& kept : kClobbered) a_.mov(saved(kept.id()), kept);
    switch_stack();
    a_.mov(rdi, rax);
    a_.mov(rsi, rdx);
    a_.call(rcx);
    for (const Gp& kept : kClobbered) a_.mov(kept, saved(kept.id()));
    a_.ret();
    return start;
  }

  size_t write_reserve() {
    const size_t start = begin();
    save_registers();
    switch_to_scheduler();
    a_.mov(rsi, rax);
    call_with_machine(reinterpret_cast<const void*>(&reserve_in_slow_path));
    act_if_stopped();
    return_to_slow_path();
    return start;
  }

  size_t write_grow_stack() {
    const size_t start = begin();
    save_registers();
    for (const Location location : kFloats) a_.vmovsd(saved_float(location - kFirstFloat), xmm(location - kFirstFloat));
    switch_to_scheduler();
    call_with_machine(reinterpret_cast<const void*>(&grow_stack));
    for (const Location location : kFloats) a_.vmovsd(xmm(location - kFirstFloat), saved_float(location - kFirstFloat));
    return_to_slow_path();
    return start;
  }

  asmjit::CodeHolder code_;
  Assembler a_;
  Label leave_;
  Label act_;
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
