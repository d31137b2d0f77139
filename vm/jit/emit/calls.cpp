// vm/jit/emit/calls.cpp: passing control to other Erlang code, to a builtin, or to the scheduler.
#include "vm/code/module.h"
#include "vm/jit/emit/emitter.h"
#include "vm/jit/helpers.h"

namespace clause::jit {
namespace {

using Destination = Assembler::Destination;

// In a function this small, the branches to and from the gate are much of the work.
constexpr uint32_t kMostNodesForGateInLine = 60;

// Leaves the Machine in the second scratch register.
void pass_in_memory(Emitter& emitter, std::span<Node* const> arguments, size_t first) {
  emitter.code.load(emitter.other_scratch, CLAUSE_IN_CONTEXT(machine));
  for (size_t index = first; index < arguments.size(); ++index) {
    emitter.store(x_register(emitter.other_scratch, index), arguments[index], emitter.scratch);
  }
}

// A callee that is a value goes to the second scratch register.
void pass_arguments(Emitter& emitter, std::span<Node* const> arguments, const Node* callee = nullptr) {
  if (arguments.size() > kArgumentRegisters) pass_in_memory(emitter, arguments, kArgumentRegisters);
  Vector<Move> moves(&emitter.graph.arena);
  moves.reserve(kArgumentRegisters + 1);
  const auto pass = [&](Register to, const Input& from) {
    moves.push_back({location_of(to), from.location, from.bits});
  };
  for (size_t index = 0; index < std::min<size_t>(arguments.size(), kArgumentRegisters); ++index) {
    pass(kConvention.general[index], arguments[index]);
  }
  if (callee != nullptr) pass(emitter.other_scratch, callee);
  emitter.allocator.perform(std::move(moves));
}

// Puts in the first scratch register what holds the entry of a callee other than this code itself.
Destination entry_of(Emitter& emitter, const Callee& callee) {
  static_assert(offsetof(Callable, entry) == 0 && offsetof(FunLoop, entry) == 0);
  if (callee.kind == Callee::Kind::fun) {
    emitter.code.load(emitter.scratch, word_of(emitter.other_scratch, kFunTarget));
  } else if (callee.kind == Callee::Kind::through) {
    emitter.code.move(emitter.scratch, emitter.other_scratch);
  } else {
    emitter.code.move(emitter.scratch, static_cast<const void*>(callee.callable));
  }
  return Destination::through(emitter.scratch);
}

// Directly if the callee's code is known; otherwise through its entry.
Destination destination_of(Emitter& emitter, const Callee& callee) {
  if (callee.kind == Callee::Kind::self) return emitter.entry();
  if (callee.kind == Callee::Kind::known && callee.callable->type == Callable::Type::function) {
    const auto& function = static_cast<const Function&>(*callee.callable);
    const void* native = function.module.awaits_library ? nullptr : function.native.load(std::memory_order_acquire);
    if (native != nullptr) return native;
  }
  return entry_of(emitter, callee);
}

void leave_frame(Emitter& emitter) {
  if (std::exchange(emitter.allocator.now.has_frame, false)) emitter.code.pop_frame();
  emitter.allocator.now.homes.clear();
}

void drop_return_address(Assembler& code) {
  code.operate(Alu::add, kConvention.stack, kConvention.stack, sizeof(Term));
}

void return_to_caller(Emitter& emitter) {
  for (const auto& linear : emitter.linear_calls)
    emitter.code.branch_if_pushed(linear.return_address, linear.on_return);
  emitter.code.ret();
}

// The frame is as after any call, but the processor has not seen one, and must not see a return either. So if the
// recursion ends in a tail call of another function, that is made from here as a real call.
void recurse_by_jump(Emitter& emitter, const Emitter::LinearCall& linear) {
  Assembler& code = emitter.code;
  code.push_address(linear.return_address);
  code.jump(emitter.entry());
  emitter.out_of_line(linear.on_tail_call, [&] {
    drop_return_address(code);
    code.call(Destination::through(emitter.scratch));
    emitter.add_site();
    code.jump(linear.return_address);
  });
  code.bind(linear.on_return);
  drop_return_address(code);
  code.bind(linear.return_address);
}

const void* function_of(const Export& builtin) { return reinterpret_cast<const void*>(builtin.builtin->function); }

bool is_foreign(const op::CallBuiltin& call) {
  return call.builtin->builtin->effects == Effects::foreign && call.arguments[0]->is_constant();
}

// In place of write_call_of_builtin(), which it falls back on; see vm/context/foreign_calls.h.
void call_foreign_function(Emitter& emitter, const op::CallBuiltin& call, Label no_value) {
  Assembler& code = emitter.code;
  const ForeignFunction& function = *call.arguments[0]->constant().as_pointer<const ForeignFunction>();
  const Register first = emitter.scratch;
  const Register machine = emitter.other_scratch;
  const Label by_builtin = code.make_label();
  const Label unusual = code.make_label();
  const Label done = code.make_label();
  code.move(first, function.library_slot);
  code.load(first, {first});
  code.branch(Condition::not_equal, CLAUSE_IN_MACHINE(machine, foreign.library), Width::bits64, first, by_builtin);
  for (size_t index = 1; index < call.arguments.size(); ++index) {
    code.branch(Condition::equal, x_register(machine, index), Width::bits64, 0, by_builtin);
  }

  code.load(first, CLAUSE_IN_MACHINE(machine, foreign.state));
  code.store({first, offsetof(ForeignState, function)}, static_cast<const void*>(&function));
  code.address_of(kConvention.cpp_arguments[2], x_register(machine, 1));
  code.move(kConvention.cpp_arguments[1], call.arguments.size() - 1);
  code.move(kConvention.cpp_arguments[0], first);
  code.call_cpp(function.address);

  const Register state = machine;
  code.load(machine, CLAUSE_IN_CONTEXT(machine));
  code.load(state, CLAUSE_IN_MACHINE(machine, foreign.state));
  code.branch_on_low_byte(true, first, Term::kMarkByte, unusual);
  code.branch(Condition::equal, first, kForeignZero, unusual);
  code.branch(Condition::not_equal, {state, offsetof(ForeignState, exception)}, Width::bits64, Term::none(), unusual);
  code.store({state, offsetof(ForeignState, function)}, 0);
  code.bind(done);

  emitter.out_of_line(by_builtin, [&] {
    write_call_of_builtin(code, function_of(*call.builtin), no_value);
    code.jump(done);
  });
  emitter.out_of_line(unusual, [&] {
    code.move(kConvention.cpp_arguments[1], first);
    code.move(kConvention.cpp_arguments[0], kConvention.context);
    code.call_cpp(reinterpret_cast<const void*>(function.finish));
    code.branch_on_low_byte(true, first, Term::kMarkByte, no_value);
    code.jump(done);
  });
}

void call_builtin_in_line(Emitter& emitter, const op::CallBuiltin& call) {
  Assembler& code = emitter.code;
  const Label after = code.make_label();
  const Label no_value = code.make_label();
  const Label wants_collection = code.make_label();
  code.push_address(after);
  write_start_of_builtin(code);
  if (is_foreign(call)) {
    call_foreign_function(emitter, call, no_value);
  } else {
    write_call_of_builtin(code, function_of(*call.builtin), no_value);
  }
  write_end_of_builtin(code, wants_collection);
  emitter.out_of_line(no_value, [&] { code.jump(emitter.gates.builtin_gave_no_value); });
  emitter.out_of_line(wants_collection, [&] { code.jump(emitter.gates.builtin_wants_collection); });
  drop_return_address(code);
  code.bind(after);
}

}  // namespace

void emit(Emitter& emitter, const op::Call& call) {
  pass_arguments(emitter, call.arguments, call.callee.value);
  const auto linear = std::ranges::find(emitter.linear_calls, &emitter.node(), &Emitter::LinearCall::call);
  if (linear != emitter.linear_calls.end()) {
    recurse_by_jump(emitter, *linear);
  } else {
    emitter.code.call(destination_of(emitter, call.callee));
  }
  emitter.add_site();
}

void emit(Emitter& emitter, const op::TailCall& call) {
  pass_arguments(emitter, call.arguments, call.callee.value);
  leave_frame(emitter);
  if (emitter.linear_calls.empty() || call.callee.kind == Callee::Kind::self) {
    return emitter.code.jump(destination_of(emitter, call.callee));
  }
  const Destination destination = entry_of(emitter, call.callee);
  for (const auto& linear : emitter.linear_calls)
    emitter.code.branch_if_pushed(linear.return_address, linear.on_tail_call);
  emitter.code.jump(destination);
}

void emit(Emitter& emitter, const op::CallBuiltin& call) {
  pass_in_memory(emitter, call.arguments, 0);
  // erlang:apply hands over to another function, whose return the processor expects only after a real call.
  const bool hands_over = call.builtin->name.same_word("apply"_atom);
  if (is_foreign(call) || (emitter.graph.node_count <= kMostNodesForGateInLine && !hands_over)) {
    call_builtin_in_line(emitter, call);
  } else {
    emitter.code.move(emitter.scratch, function_of(*call.builtin));
    emitter.code.call(emitter.gates.builtin);
  }
  emitter.add_site(call.builtin);
}

// A call, not a jump, so that this function has a site to show in the trace of an error.
void emit(Emitter& emitter, const op::TailBuiltin& call) {
  Assembler& code = emitter.code;
  pass_in_memory(emitter, call.arguments, 0);
  leave_frame(emitter);
  code.move(emitter.scratch, function_of(*call.builtin));
  code.call(emitter.gates.last_builtin);
  emitter.add_site(call.builtin, /*is_tail_call=*/true);
  const Label calls_on = code.make_label();
  code.branch(Condition::equal, kConvention.general[0], Term::none(), calls_on);
  return_to_caller(emitter);
  code.bind(calls_on);
  code.jump(emitter.gates.forward);
}

void emit(Emitter& emitter, const op::Suspend& suspension) {
  emitter.code.move(emitter.scratch, static_cast<uint8_t>(suspension.waits ? Leaving::wait : Leaving::preempt));
  emitter.jump_as_call(emitter.gates.leave);
  emitter.add_site();
}

void emit(Emitter& emitter, const op::Return& /*operation*/) {
  pass_arguments(emitter, emitter.node().inputs);
  leave_frame(emitter);
  return_to_caller(emitter);
}

void emit(Emitter& emitter, const op::Goto& /*operation*/) { emitter.go_to(*emitter.node().edge); }

void emit(Emitter& emitter, const op::Unreachable& /*operation*/) { emitter.code.trap(); }

void emit(Emitter& emitter, const op::Argument& argument) {
  emitter.code.load(emitter.result(), CLAUSE_IN_CONTEXT(machine));
  emitter.code.load(emitter.result(), x_register(emitter.result(), argument.index));
}

void emit(Emitter& emitter, const op::FindExport& search) {
  using Cache = helpers::ExportCache;
  Assembler& code = emitter.code;
  const Register found = emitter.scratch;
  const Register module = Emitter::in(search.module);
  const Operand name = Emitter::operand(search.name);
  if (name.in_register) {
    code.operate(Alu::multiply, found, *name.in_register, Cache::kNameFactor);
    code.operate(Alu::add, found, found, module);
  }
  const uint64_t fixed = static_cast<uint64_t>(name.value) * Cache::kNameFactor + Cache::arity_term(search.arity);
  code.operate(Alu::add, found, name.in_register ? found : module, fixed % sizeof Cache::slots);
  code.operate(Alu::bit_and, found, found, Cache::kMask);
  code.move(emitter.other_scratch, static_cast<const void*>(Cache::slots));
  code.load(found, {emitter.other_scratch, 0, found});

  const Label missed = code.make_label();
  const Label done = code.make_label();
  code.branch(Condition::equal, found, 0, missed);
  code.branch(Condition::not_equal, {found, offsetof(Callable, module_name)}, Width::bits64, module, missed);
  code.branch(Condition::not_equal, {found, offsetof(Callable, name)}, Width::bits64, name, missed);
  code.branch(Condition::not_equal, {found, offsetof(Callable, arity)}, Width::bits32, search.arity, missed);
  code.bind(done);
  code.move(emitter.result(), found);
  emitter.out_of_line(missed, [&] {
    emitter.call_plain(helpers::find_export, {search.module, search.name, Input(search.arity)});
    code.branch(Condition::not_equal, found, Term::none(), done);
    code.jump(emitter.failure());
  });
}

}  // namespace clause::jit
