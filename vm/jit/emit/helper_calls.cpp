// vm/jit/emit/helper_calls.cpp: calls of C++ that keep every register. They are written in line, since a shared gate
// would have to save the registers that are not in use too.
#include "vm/jit/emit/emitter.h"

namespace clause::jit {
namespace {

using Receiver = NativeFunction::Receiver;

// Calls back with each register that holds a value and that C++ may change, and the place where it is kept meanwhile.
template <class Visit>
void each_endangered(const Placement& now, Register machine, Visit visit) {
  const uint64_t endangered = now.taken_registers() & ~uint64_t{kConvention.kept_by_cpp};
  if (endangered == 0) return;
  for (size_t index = 0; index < kConvention.general.size(); ++index) {
    const Register general = kConvention.general[index];
    if ((endangered >> location_of(general) & 1) != 0) visit(general, saved_general(machine, index));
  }
  for (size_t index = 0; endangered >> kFirstFloat != 0 && index < kConvention.floats.size(); ++index) {
    const FloatRegister floating = kConvention.floats[index];
    if ((endangered >> location_of(floating) & 1) != 0) visit(floating, saved_float(machine, index));
  }
}

}  // namespace

void Emitter::call_cpp(NativeFunction function, std::span<const Input> inputs, bool reads_stack) {
  const Register* const arguments = kConvention.cpp_arguments;
  const Register machine = scratch;
  code.load(machine, CLAUSE_IN_CONTEXT(machine));
  bool has_saved = false;
  each_endangered(allocator.now, machine, [&](auto held, const Address& place) {
    code.store(place, held);
    has_saved = true;
  });
  if (function.receiver == Receiver::builtin) {
    for (size_t index = 0; index < inputs.size(); ++index)
      store(x_register(machine, index), inputs[index], other_scratch);
    inputs = {};
  }
  Vector<Move> moves(&graph.arena);
  const size_t first = function.receiver == Receiver::nothing ? 0 : 1;
  for (const Input& input : inputs)
    moves.push_back({location_of(arguments[first + moves.size()]), input.location, input.bits});
  allocator.perform(std::move(moves), location_of(kConvention.float_scratch));

  // A frame starts with a return address, which leads to its Site.
  const Label after = reads_stack ? code.make_label() : Label();
  if (reads_stack) code.push_address(after);
  if (function.receiver == Receiver::builtin) code.address_of(arguments[1], x_register(machine, 0));
  if (function.receiver == Receiver::heap) code.address_of(arguments[0], CLAUSE_IN_CONTEXT(heap));
  if (function.may_charge()) code.move(arguments[0], kConvention.context);
  const bool hands_over_stack = reads_stack || kConvention.shares_stack_pointer;
  if (hands_over_stack) code.store(CLAUSE_IN_CONTEXT(stack.pointer), kConvention.stack);
  if (function.may_allocate()) code.store(CLAUSE_IN_CONTEXT(heap.top), kConvention.heap_top);
  if (function.may_charge()) code.store(CLAUSE_IN_CONTEXT(reductions), kConvention.reductions);
  switch_to_native_stack(code, machine);
  code.call_cpp(function.address);
  if (reads_stack) {
    code.bind(after);
    add_site();
  }

  if (hands_over_stack) code.load(kConvention.stack, CLAUSE_IN_CONTEXT(stack.pointer));
  if (reads_stack) code.operate(Alu::add, kConvention.stack, kConvention.stack, sizeof(Term));
  if (function.may_allocate()) code.load(kConvention.heap_top, CLAUSE_IN_CONTEXT(heap.top));
  if (function.may_charge()) code.load(kConvention.reductions, CLAUSE_IN_CONTEXT(reductions));
  if (has_saved) code.load(other_scratch, CLAUSE_IN_CONTEXT(machine));
  each_endangered(allocator.now, other_scratch, [&](auto held, const Address& place) { code.load(held, place); });
}

void Emitter::jump_as_call(const void* gate) {
  const Label after = code.make_label();
  code.push_address(after);
  code.jump(gate);
  code.bind(after);
}

void Emitter::call_plain(NativeFunction function, std::initializer_list<Input> inputs) {
  assert(!function.may_allocate());
  call_cpp(function, inputs, /*reads_stack=*/false);
}

void Emitter::call_helper(NativeFunction function, std::span<const Input> inputs, const Export* builtin,
                          bool reads_stack) {
  call_cpp(function, inputs, reads_stack);
  const bool raises = node_->raises;
  if (!raises && !function.may_allocate()) return;
  const Label unusual = code.make_label();
  const Label done = code.make_label();
  if (raises) code.branch_on_low_byte(true, scratch, Term::kMarkByte, unusual);
  if (function.may_allocate()) branch_if_collection_wanted(code, unusual);
  const auto write_unusual = [&] {
    if (raises) code.branch(Condition::equal, scratch, Term::none(), done);  // not an error: the caller tests for it
    if (!function.gives_term) code.move(scratch, Term::nil());
    if (raises && node_->unused && node_->is<op::Helper>()) {
      jump_as_call(gates.raise_or_collect);  // it is there only to raise
    } else {
      code.call(raises ? gates.raise_or_collect : gates.collect);
    }
    add_site(builtin);
  };
  if (code.part() == Part::stubs) {
    code.jump(done);
    code.bind(unusual);
    write_unusual();
  } else {
    out_of_line(unusual, [&] {
      write_unusual();
      code.jump(done);
    });
  }
  code.bind(done);
}

void emit(Emitter& emitter, const op::Helper& call) {
  const Vector<Input> inputs(call.arguments.begin(), call.arguments.end(), &emitter.graph.arena);
  emitter.call_helper(call.function, inputs, call.builtin, call.reads_stack);
  emitter.code.move(emitter.result(), emitter.scratch);
}

}  // namespace clause::jit
