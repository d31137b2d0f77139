// vm/jit/emit/gates.cpp: writes the gates, once. Each moves between native code and C++: it changes stacks, and copies
// the stack pointer, the heap's top and the reductions between their registers and the Context.
#include "vm/jit/emit/gates.h"

#include "vm/execution/tiers.h"
#include "vm/jit/emit/runtime_layout.h"
#include "vm/jit/slow_paths.h"

namespace clause::jit {
namespace {

void switch_to_scheduler(Assembler& code, Register machine) {
  code.store(CLAUSE_IN_CONTEXT(stack.pointer), kConvention.stack);
  code.store(CLAUSE_IN_CONTEXT(heap.top), kConvention.heap_top);
  code.store(CLAUSE_IN_CONTEXT(reductions), kConvention.reductions);
  switch_to_native_stack(code, machine);
}

void switch_to_process(Assembler& code) {
  code.load(kConvention.stack, CLAUSE_IN_CONTEXT(stack.pointer));
  code.load(kConvention.heap_top, CLAUSE_IN_CONTEXT(heap.top));
  code.load(kConvention.reductions, CLAUSE_IN_CONTEXT(reductions));
}

class GateWriter {
public:
  const Gates* write() {
    const Label enter = write_enter();
    write_leave();
    write_act();
    const Label resume = write_resume();
    const Label call = write_call();
    const Label side_exit = write_side_exit();
    write_forward();
    const Label no_value = code_.make_label();
    const Label builtin = write_builtin(/*is_last=*/false, no_value);
    const Label last_builtin = write_builtin(/*is_last=*/true, code_.make_label());
    const Label raise_or_collect = write_raise();
    const Label collect = write_slow_path(reinterpret_cast<const void*>(&collect_in_slow_path));
    const Label reserve = write_slow_path(reinterpret_cast<const void*>(&reserve_in_slow_path));
    const Label grow = write_slow_path(reinterpret_cast<const void*>(&grow_stack));

    const CodeBlock block = code_.finish(0);
    if (block.writable == nullptr) return nullptr;
    if (settings.perf_map) name_for_perf(block.executable, block.bytes, "clause gates");
    describe_frames(code_range().data(), code_range().size());
    const auto at = [&](Label label) { return block.executable + code_.offset_of(label); };
    clause_standing_gates = {at(resume), at(call)};
    return new Gates{.enter = reinterpret_cast<decltype(Gates::enter)>(const_cast<uint8_t*>(at(enter))),
                     .call = at(call),
                     .leave = at(leave_),
                     .side_exit = at(side_exit),
                     .forward = at(forward_),
                     .builtin = at(builtin),
                     .last_builtin = at(last_builtin),
                     .builtin_gave_no_value = at(no_value),
                     .builtin_wants_collection = at(leave_with_value_),
                     .collect = at(collect),
                     .raise_or_collect = at(raise_or_collect),
                     .reserve = at(reserve),
                     .grow_stack = at(grow)};
  }

private:
  Label begin() {
    const Label start = code_.make_label();
    code_.bind(start);
    return start;
  }

  void load_machine() { code_.load(machine_, CLAUSE_IN_CONTEXT(machine)); }

  void load_arguments() {
    for (size_t index = 0; index < kArgumentRegisters; ++index)
      code_.load(kConvention.general[index], x_register(machine_, index));
  }

  void save_registers() {
    for (size_t index = 0; index < kConvention.general.size(); ++index)
      code_.store(saved_general(machine_, index), kConvention.general[index]);
    for (size_t index = 0; index < kConvention.floats.size(); ++index)
      code_.store(saved_float(machine_, index), kConvention.floats[index]);
  }

  void restore_registers() {
    for (size_t index = 0; index < kConvention.general.size(); ++index)
      code_.load(kConvention.general[index], saved_general(machine_, index));
    for (size_t index = 0; index < kConvention.floats.size(); ++index)
      code_.load(kConvention.floats[index], saved_float(machine_, index));
  }

  void leave(Leaving why) {
    code_.move(first_, static_cast<uint8_t>(why));
    code_.jump(leave_);
  }

  Label write_enter() {
    const Label start = begin();
    code_.enter_from_cpp();
    load_machine();
    if (kConvention.shares_stack_pointer) code_.store(CLAUSE_IN_MACHINE(machine_, native_stack), kConvention.stack);
    code_.bind(run_);
    load_machine();
    switch_to_process(code_);
    load_arguments();
    code_.jump(first_);
    return start;
  }

  void write_leave() {
    code_.bind(leave_);
    load_machine();
    switch_to_scheduler(code_, machine_);
    code_.return_to_cpp();
  }

  // Already on the scheduler's stack, with a Result in the first scratch register.
  void write_act() {
    code_.bind(act_);
    code_.move(kConvention.cpp_arguments[1], first_);
    code_.move(kConvention.cpp_arguments[0], kConvention.context);
    code_.call_cpp(reinterpret_cast<const void*>(&catch_in_native_code));
    code_.branch(Condition::not_equal, first_, 0, run_);
    code_.move(first_, static_cast<uint8_t>(Leaving::act_at_site));
    code_.return_to_cpp();
  }

  // Native code returns here when the frame below it is not native.
  Label write_resume() {
    const Label start = begin();
    code_.operate(Alu::subtract, kConvention.stack, kConvention.stack, sizeof(Term));  // that address starts the frame
    code_.bind(leave_with_value_);
    load_machine();
    code_.store(x_register(machine_, 0), kConvention.general[0]);
    leave(Leaving::resume);
    return start;
  }

  // Calls the first scratch register, with the Machine loaded. Returns its value, if it gives one.
  void call_builtin(Label no_value) {
    write_start_of_builtin(code_);
    write_call_of_builtin(code_, nullptr, no_value);
    write_end_of_builtin(code_, leave_with_value_);
    code_.ret();
  }

  // Runs a builtin itself. It hands any other call to the dispatcher: of a function that has no native code, or with
  // no reductions left.
  Label write_call() {
    const Label start = begin();
    const Label to_dispatcher = code_.make_label();
    const Label no_value = code_.make_label();
    const Register machine = kConvention.general[kArgumentRegisters];  // which carries nothing in a call
    code_.load(machine, CLAUSE_IN_CONTEXT(machine));
    code_.store(CLAUSE_IN_MACHINE(machine, target), first_);
    code_.store(CLAUSE_IN_MACHINE(machine, fun), kConvention.scratch[1]);
    for (size_t index = 0; index < kArgumentRegisters; ++index)
      code_.store(x_register(machine, index), kConvention.general[index]);
    const auto exported = static_cast<uint8_t>(Callable::Type::exported);
    code_.branch(Condition::not_equal, {first_, offsetof(Callable, type)}, Width::bits8, exported, to_dispatcher);
    code_.branch(Condition::not_greater, kConvention.reductions, 0, to_dispatcher);
    code_.store(CLAUSE_IN_MACHINE(machine, builtin), first_);
    code_.load(first_, {first_, offsetof(Export, builtin)});
    code_.branch(Condition::equal, first_, 0, to_dispatcher);
    code_.load(first_, {first_, offsetof(Builtin, function)});
    code_.move(machine_, machine);
    call_builtin(no_value);
    code_.bind(no_value);
    load_machine();
    code_.store(CLAUSE_IN_MACHINE(machine_, result), first_);
    code_.move(first_, static_cast<uint8_t>(Leaving::act_for_builtin));
    code_.return_to_cpp();
    code_.bind(to_dispatcher);
    leave(Leaving::call);
    return start;
  }

  Label write_side_exit() {
    const Label start = begin();
    code_.move(kConvention.float_scratch, kConvention.scratch[1]);
    load_machine();
    save_registers();
    code_.store(CLAUSE_IN_MACHINE(machine_, target), kConvention.float_scratch);
    code_.store(CLAUSE_IN_MACHINE(machine_, result), first_);
    leave(Leaving::side_exit);
    return start;
  }

  void write_forward() {
    code_.bind(forward_);
    load_machine();
    load_arguments();
    code_.load(first_, CLAUSE_IN_MACHINE(machine_, target));
    code_.load(kConvention.scratch[1], CLAUSE_IN_MACHINE(machine_, fun));
    code_.jump(Assembler::Destination::through(first_));
  }

  Label write_builtin(bool is_last, Label no_value) {
    const Label start = begin();
    call_builtin(no_value);
    // A call is made from here, unless the dispatcher has something to do first.
    code_.bind(no_value);
    code_.branch(Condition::not_equal, first_, Result::action(Result::Action::tail_call).value(), act_);
    code_.branch(Condition::not_greater, CLAUSE_IN_CONTEXT(reductions), Width::bits64, 0, act_);
    branch_if_collection_wanted(code_, act_);
    code_.load(machine_, CLAUSE_IN_CONTEXT(stack.pointer));
    code_.branch(Condition::above, CLAUSE_IN_CONTEXT(stack.limit), Width::bits64, machine_, act_);
    switch_to_process(code_);
    if (is_last) {
      code_.move(kConvention.general[0], Term::none());
      code_.ret();
    } else {
      code_.jump(forward_);
    }
    return start;
  }

  // Runs on into the next gate if the Result is a value.
  Label write_raise() {
    const Label start = begin();
    const Label is_value = code_.make_label();
    code_.branch_on_low_byte(false, first_, Term::kMarkByte, is_value);
    load_machine();
    switch_to_scheduler(code_, machine_);
    code_.jump(act_);
    code_.bind(is_value);
    return start;
  }

  Label write_slow_path(const void* function) {
    const Label start = begin();
    load_machine();
    save_registers();
    switch_to_scheduler(code_, machine_);
    code_.move(kConvention.cpp_arguments[1], first_);
    code_.move(kConvention.cpp_arguments[0], kConvention.context);
    code_.move(first_, function);
    code_.call_cpp();
    code_.branch(Condition::equal, first_, Context::stop().value(), act_);
    switch_to_process(code_);
    load_machine();
    restore_registers();
    code_.ret();
    return start;
  }

  Assembler code_{0};
  const Register first_ = kConvention.scratch[0];
  const Register machine_ = kConvention.scratch[1];
  const Label leave_ = code_.make_label();
  const Label leave_with_value_ = code_.make_label();  // in x0, for the frame on top of the stack
  const Label run_ = code_.make_label();  // at the address in the first scratch register, with the X registers
  const Label act_ = code_.make_label();
  const Label forward_ = code_.make_label();
};

}  // namespace

void write_start_of_builtin(Assembler& code) {
  code.operate(Alu::subtract, kConvention.reductions, kConvention.reductions, 1);
  switch_to_scheduler(code, kConvention.scratch[1]);
}

void write_call_of_builtin(Assembler& code, const void* function, Label no_value) {
  const auto [first, machine] = kConvention.scratch;
  code.address_of(kConvention.cpp_arguments[1], x_register(machine, 0));
  code.move(kConvention.cpp_arguments[0], kConvention.context);
  function != nullptr ? code.call_cpp(function) : code.call_cpp();
  code.branch_on_low_byte(true, first, Term::kMarkByte, no_value);
}

void write_end_of_builtin(Assembler& code, Label wants_collection) {
  code.move(kConvention.general[0], kConvention.scratch[0]);
  switch_to_process(code);
  branch_if_collection_wanted(code, wants_collection);
}

const Gates* gates() {
  static const Gates* const made = GateWriter().write();
  return made;
}

}  // namespace clause::jit
