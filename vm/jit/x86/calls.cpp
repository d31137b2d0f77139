// vm/jit/x86/calls.cpp: reading a node's inputs, and every way of passing control to other code.
#include "vm/code/module.h"
#include "vm/jit/x86/emitter.h"

namespace clause::jit::x86 {

void Emitter::load(const Gp& to, size_t index) {
  if (is_constant(index)) {
    load_constant(to.id(), static_cast<uint64_t>(constant(index)));
  } else {
    move(to.id(), inputs_[index]);
  }
}

Gp Emitter::input(size_t index, const Gp& scratch) {
  if (is_register(inputs_[index])) return gpq(inputs_[index]);
  load(scratch, index);
  return scratch;
}

asmjit::Operand Emitter::operand(size_t index, const Gp& scratch) {
  return is_immediate(index) ? asmjit::Operand(Imm(constant(index))) : input(index, scratch);
}

Xmm Emitter::float_input(size_t index, const Xmm& scratch) {
  if (!is_constant(index)) return xmm(inputs_[index] - kFirstFloat);
  load_constant(kFirstFloat + scratch.id(), static_cast<uint64_t>(constant(index)));
  return scratch;
}

void Emitter::store(const Mem& to, size_t index) { asm_.emit(Inst::kIdMov, to, operand(index, rax)); }

void Emitter::compare(const asmjit::Operand& left, int64_t right) {
  if (right == static_cast<int32_t>(right)) {
    asm_.emit(Inst::kIdCmp, left, Imm(right));
  } else {
    asm_.mov(rdx, right);
    asm_.emit(Inst::kIdCmp, left, rdx);
  }
}

// Sets the zero flag if the value has the tag.
void Emitter::test_tag(const Gp& value, uint64_t tag) {
  if (tag != 0) asm_.lea(eax, ptr(value, -static_cast<int32_t>(tag)));
  asm_.test((tag != 0 ? Gp(rax) : value).r8(), Term::kTagMask);
}

// Tests those of the first two inputs that may not be small; if both, their tags at once.
void Emitter::require_smalls(Label otherwise) {
  Gp unknown[2];
  size_t count = 0;
  for (size_t index = 0; index < 2; ++index) {
    if (is_constant(index) && !node_->inputs[index]->constant().is_small()) {
      asm_.jmp(otherwise);
      return;
    }
    if (!is_constant(index) && !within(node_->known[index], kSmall)) unknown[count++] = gpq(inputs_[index]);
  }
  if (count == 0) return;
  if (count == 2) {
    asm_.mov(eax, unknown[0].r32());
    asm_.or_(eax, unknown[1].r32());
  }
  test_tag(count == 2 ? Gp(rax) : unknown[0], Term::kSmallTag);
  asm_.jnz(otherwise);
}

// All code lies within reach of a 32-bit displacement, which is filled in once this code has its address.
void Emitter::transfer(uint8_t opcode, const void* address) {
  const uint8_t bytes[] = {opcode, 0, 0, 0, 0};
  if (asm_.hasLogger()) asm_.commentf("; %s %p", opcode == kCallOpcode ? "call" : "jmp", address);
  asm_.embed(bytes, sizeof bytes);
  transfers_.emplace_back(spot(), address);
}

// Describes the return address that has just been passed: which registers and slots hold terms, and who handles errors.
void Emitter::add_site(const Node& node) {
  const Placement& now = allocator_.now;
  PendingSite& pending = sites_.emplace_back(PendingSite{spot()});
  Site& site = pending.site;
  site.frame_words = now.has_frame ? 1 : 0;  // the size comes later
  site.is_tail_call = node.op == Op::TailBuiltin;
  site.builtin = node.builtin;
  site.origin = node.origin;
  for (const Location location : kGeneral) {
    if (now.registers[location] != nullptr) site.registers |= static_cast<uint16_t>(1U << location);
  }
  for (size_t index = 0; index < now.slots.size(); ++index) {
    if (now.slots[index] == nullptr || now.slots[index]->is_float) continue;
    const uint64_t bit = uint64_t{1} << index % 64;
    if (index < Site::kInlineSlots) {
      site.slots |= bit;
    } else {
      pending.many_slots.resize(index / 64);
      pending.many_slots.back() |= bit;
    }
  }
  if (node.raises) pending.handler = exit_;
}

// The gates keep only the general registers, since few slow paths have a float in use.
void Emitter::save_floats() {
  for (const Location location : kFloats) {
    const Xmm value = xmm(location - kFirstFloat);
    if (allocator_.now.registers[location] != nullptr) asm_.vmovsd(saved_float(value.id()), value);
  }
}

void Emitter::restore_floats() {
  for (const Location location : kFloats) {
    const Xmm value = xmm(location - kFirstFloat);
    if (allocator_.now.registers[location] != nullptr) asm_.vmovsd(value, saved_float(value.id()));
  }
}

// Its arguments are in the X registers; its result comes in rax.
void Emitter::call_helper(BuiltinFunction function) {
  save_floats();
  asm_.mov(rax, Imm(function));
  call_address(node_->raises ? gates_.raising_helper : gates_.helper);
  add_site(*node_);
  restore_floats();
}

// With the node's first two inputs.
void Emitter::call_leaf(const void* function) {
  save_floats();
  load(rax, 0);
  load(rdx, 1);
  asm_.mov(rcx, Imm(function));
  call_address(gates_.leaf);
  restore_floats();
}

void Emitter::pass_in_memory(size_t first, size_t end) {
  for (size_t index = first; index < end; ++index) store(x_register(index), index);
}

void Emitter::pass_arguments(const Node& node) {
  const bool ends_with_callee = node.op != Op::Return && node.callee == nullptr;
  const size_t count = node.inputs.size() - (ends_with_callee ? 1 : 0);
  pass_in_memory(kArgumentRegisters, count);
  std::vector<Move> moves;
  for (size_t index = 0; index < std::min<size_t>(count, kArgumentRegisters); ++index) {
    moves.push_back({kArguments[index], inputs_[index], node.inputs[index]});
  }
  if (ends_with_callee) moves.push_back({Gp::kIdDx, inputs_[count], node.inputs[count]});
  allocator_.perform(std::move(moves));
}

// Directly if the callee's code is known; otherwise through its Callable, which pass_arguments() may have put in rdx.
void Emitter::call_callee(const Node& node, bool is_tail_call) {
  const asmjit::InstId instruction = is_tail_call ? Inst::kIdJmp : Inst::kIdCall;
  const bool is_function = node.callee != nullptr && node.callee->type == Callable::Type::function;
  const auto* function = is_function ? static_cast<const Function*>(node.callee) : nullptr;
  if (function != nullptr && !function->module.awaits_library) {
    if (function == &graph_.function) {
      asm_.emit(instruction, entry_);
      return;
    }
    if (const void* native = function->native.load(std::memory_order_acquire)) {
      return is_tail_call ? jump_address(native) : call_address(native);
    }
  }
  if (node.callee != nullptr) {
    asm_.mov(rax, Imm(node.callee));
  } else if (node.immediate != 0) {
    asm_.mov(rax, rdx);  // the Callable itself
  } else {
    asm_.mov(rax, word_of(rdx, kFunTarget));
  }
  static_assert(offsetof(Callable, entry) == 0);
  asm_.emit(instruction, qword_ptr(rax));
}

void Emitter::emit_call(Node& node) {
  // Whatever may call further must have checked the stack, even if it keeps nothing there.
  if (node.op == Op::Call) allocator_.require_frame();
  allocator_.spill_survivors(node);
  inputs_.clear();
  for (const Node* input : node.inputs) inputs_.push_back(allocator_.now.find(input));
  if (node.op == Op::Call) {
    pass_arguments(node);
  } else {
    pass_in_memory(0, node.inputs.size());
  }
  allocator_.release(node.last_uses);
  allocator_.now.registers = {};
  exit_ = node.edge != nullptr ? label_for(*node.edge) : Label();
  if (node.op == Op::Call) {
    call_callee(node, /*is_tail_call=*/false);
  } else if (node.op == Op::CallBuiltin) {
    asm_.mov(rax, Imm(node.helper));
    call_address(gates_.builtin);
  } else {
    // Not a call, which would never return and so upset the prediction of the scheduler's own returns.
    const Label resume = asm_.newLabel();
    asm_.lea(rax, ptr(resume));
    asm_.push(rax);
    asm_.mov(eax, node.immediate);
    jump_address(gates_.leave);
    asm_.bind(resume);
  }
  add_site(node);
  allocator_.release(node.last_edge_uses);
  if (node.has(kYields) && !node.unused) allocator_.now.at(kArguments[0]) = &node;
}

void Emitter::emit_exit(const Node& node) {
  if (node.op == Op::TailBuiltin) {
    pass_in_memory(0, node.inputs.size());
  } else {
    pass_arguments(node);
  }
  if (allocator_.now.has_frame) pop_frame();
  if (node.op == Op::TailCall) return call_callee(node, /*is_tail_call=*/true);
  if (node.op == Op::TailBuiltin) {
    // A call, not a jump, so that this function has a site to show in the trace of an error.
    allocator_.now = {};
    asm_.mov(rax, Imm(node.helper));
    call_address(gates_.builtin);
    add_site(node);
  }
  asm_.ret();
}

}  // namespace clause::jit::x86
