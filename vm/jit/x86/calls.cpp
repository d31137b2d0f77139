// Reading a node's inputs, and every way of passing control to other code.
#include "vm/jit/x86/emitter.h"
#include "vm/term/callable.h"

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

void Emitter::store(const Mem& to, size_t index) { a_.emit(Inst::kIdMov, to, operand(index, rax)); }

void Emitter::compare(const asmjit::Operand& left, int64_t right) {
  if (right == static_cast<int32_t>(right)) {
    a_.emit(Inst::kIdCmp, left, Imm(right));
  } else {
    a_.mov(rdx, right);
    a_.emit(Inst::kIdCmp, left, rdx);
  }
}

// Sets the zero flag if the value has the tag.
void Emitter::test_tag(const Gp& value, uint64_t tag) {
  if (tag != 0) a_.lea(eax, ptr(value, -static_cast<int32_t>(tag)));
  a_.test((tag != 0 ? Gp(rax) : value).r8(), Term::kTagMask);
}

void Emitter::require_smalls(Label otherwise) {
  Gp unknown[2];
  size_t count = 0;
  for (size_t index = 0; index < 2; ++index) {
    if (is_constant(index) && !node_->inputs[index]->constant().is_small()) {
      a_.jmp(otherwise);
      return;
    }
    if (!is_constant(index) && !within(node_->known[index], kSmall)) unknown[count++] = gpq(inputs_[index]);
  }
  if (count == 0) return;
  if (count == 2) {
    a_.mov(eax, unknown[0].r32());
    a_.or_(eax, unknown[1].r32());
  }
  test_tag(count == 2 ? Gp(rax) : unknown[0], Term::kSmallTag);
  a_.jnz(otherwise);
}

// All code lies within reach of a 32-bit displacement, which is filled in once this code has its address.
void Emitter::transfer(uint8_t opcode, const void* address) {
  const uint8_t bytes[] = {opcode, 0, 0, 0, 0};
  if (a_.hasLogger()) a_.commentf("; %s %p", opcode == 0xe8 ? "call" : "jmp", address);
  a_.embed(bytes, sizeof bytes);
  transfers_.emplace_back(spot(), address);
}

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
    if (index >= Site::kInlineSlots) pending.many_slots.resize(index / 64);
    (index < Site::kInlineSlots ? site.slots : pending.many_slots.back()) |= uint64_t{1} << index % 64;
  }
  if (node.raises) pending.handler = exit_;
}

void Emitter::keep_floats(bool restores) {
  for (const Location location : kFloats) {
    if (allocator_.now.registers[location] == nullptr) continue;
    const Xmm value = xmm(location - kFirstFloat);
    restores ? a_.vmovsd(value, saved_float(value.id())) : a_.vmovsd(saved_float(value.id()), value);
  }
}

// Its arguments are in the X registers; its result comes in rax.
void Emitter::call_helper(BuiltinFunction function) {
  keep_floats(false);
  a_.mov(rax, Imm(function));
  call_address(node_->raises ? gates_.raising_helper : gates_.helper);
  add_site(*node_);
  keep_floats(true);
}

// With the node's first two inputs.
void Emitter::call_leaf(const void* function) {
  keep_floats(false);
  load(rax, 0);
  load(rdx, 1);
  a_.mov(rcx, Imm(function));
  call_address(gates_.leaf);
  keep_floats(true);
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

void Emitter::call_callee(const Node& node, bool is_tail_call) {
  const asmjit::InstId instruction = is_tail_call ? Inst::kIdJmp : Inst::kIdCall;
  if (node.callee == &graph_.function) {
    a_.emit(instruction, entry_);
    return;
  }
  if (node.callee != nullptr && node.callee->type == Callable::Type::function) {
    if (const void* native = static_cast<const Function*>(node.callee)->native.load(std::memory_order_acquire)) {
      return is_tail_call ? jump_address(native) : call_address(native);
    }
  }
  if (node.callee != nullptr) {
    a_.mov(rax, Imm(node.callee));
  } else if (node.immediate != 0) {
    a_.mov(rax, rdx);
  } else {
    a_.mov(rax, word_of(rdx, kFunTarget));
  }
  static_assert(offsetof(Callable, entry) == 0);
  a_.emit(instruction, qword_ptr(rax));
}

void Emitter::emit_call(Node& node) {
  // Whatever may call further must have checked the stack, even if it keeps nothing there.
  if (node.op == Op::Call) allocator_.require_frame();
  allocator_.spill_survivors(node);
  inputs_.clear();
  for (const Node* input : node.inputs) inputs_.push_back(allocator_.now.find(input));
  node.op == Op::Call ? pass_arguments(node) : pass_in_memory(0, node.inputs.size());
  allocator_.release(node.last_uses);
  allocator_.now.registers = {};
  exit_ = node.edge != nullptr ? label_for(*node.edge) : Label();
  if (node.op == Op::Call) {
    call_callee(node, false);
  } else if (node.op == Op::CallBuiltin) {
    a_.mov(rax, Imm(node.helper));
    call_address(gates_.builtin);
  } else {
    // Not a call, which would never return and so upset the prediction of the scheduler's own returns.
    const Label resume = a_.newLabel();
    a_.lea(rax, ptr(resume));
    a_.push(rax);
    a_.mov(eax, node.immediate);
    jump_address(gates_.leave);
    a_.bind(resume);
  }
  add_site(node);
  allocator_.release(node.last_edge_uses);
  if (node.has(kYields) && !node.unused) allocator_.now.at(kArguments[0]) = &node;
}

void Emitter::emit_exit(const Node& node) {
  node.op == Op::TailBuiltin ? pass_in_memory(0, node.inputs.size()) : pass_arguments(node);
  if (allocator_.now.has_frame) pop_frame();
  if (node.op == Op::TailCall) return call_callee(node, true);
  if (node.op == Op::TailBuiltin) {
    allocator_.now = {};
    a_.mov(rax, Imm(node.helper));
    call_address(gates_.builtin);
    add_site(node);
  }
  a_.ret();
}

}  // namespace clause::jit::x86
