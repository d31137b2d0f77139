// vm/jit/x86/emitter.cpp: blocks, edges, frames and the finished code.
#include "vm/jit/x86/emitter.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "vm/code/module.h"
#include "vm/jit/jit.h"

namespace clause::jit {
namespace x86 {
namespace {

constexpr Target::Registers kRegisters{kGeneral, kFloats, kArguments, Gp::kIdCx};
constexpr size_t kLongestShortFrame = 15;  // words whose size fits a signed byte

class Abort final : public asmjit::ErrorHandler {
  void handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) override {
    std::fprintf(stderr, "clause-vm: internal error in the JIT: %s\n", message);
    std::abort();
  }
} abort_on_error;

}  // namespace

Emitter::Emitter(const Graph& graph, const Gates& gates)
    : graph_(graph),
      gates_(gates),
      allocator_(*this, kRegisters),
      plans_(graph.blocks.size()),
      has_short_frame_(graph.most_live < kLongestShortFrame) {
  code_.init(asmjit::Environment::host());
  code_.setErrorHandler(&abort_on_error);
  if (settings.dump_assembly) code_.setLogger(&logger_);
  code_.attach(&asm_);
  asm_.addEncodingOptions(asmjit::EncodingOptions::kOptimizeForSize);
  sections_[kHot] = code_.textSection();
  code_.newSection(&sections_[kCold], ".cold", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1, kCold);
  code_.newSection(&sections_[kStubs], ".stubs", SIZE_MAX, asmjit::SectionFlags::kExecutable, 1, kStubs);
  for (BlockPlan& plan : plans_) plan.label = asm_.newLabel();
}

NativeCode Emitter::emit() {
  emit_entries();
  for (const Block* block : graph_.blocks) {
    if (forward_jumps(*block)) continue;
    start_block(*block);
    for (Node* node : block->nodes) emit_node(*node);
  }
  for (const Part part : {kHot, kCold}) {
    switch_to(part);
    close_jump(nullptr);
  }
  for (BlockPlan& plan : plans_) bind_jumps(plan, /*is_here=*/false);  // the back edges of loops
  emit_stack_checks();
  return finish();
}

void Emitter::switch_to(Part part) {
  if (part != part_) asm_.section(sections_[part]);
  part_ = part;
}

void Emitter::move(Location to, Location from) {
  const auto is_float = [](Location location) { return location >= kFirstFloat && location < kFirstSlot; };
  const auto as_operand = [&](Location location) -> asmjit::Operand {
    if (is_float(location)) return xmm(location - kFirstFloat);
    return is_register(location) ? asmjit::Operand(gpq(location)) : slot(location);
  };
  if (to == from) return;
  if (!is_register(to) && !is_register(from)) {
    asm_.mov(rax, slot(from));
    from = Gp::kIdAx;
  }
  const asmjit::InstId between_floats = is_float(to) && is_float(from) ? Inst::kIdVmovaps : Inst::kIdVmovq;
  asm_.emit(is_float(to) || is_float(from) ? between_floats : Inst::kIdMov, as_operand(to), as_operand(from));
}

void Emitter::load_constant(Location to, uint64_t bits) {
  const auto number = static_cast<int64_t>(bits);
  if (to < kFirstFloat) {
    asm_.mov(gpq(to), number);
  } else if (!is_register(to) && number == static_cast<int32_t>(number)) {
    asm_.mov(slot(to), number);
  } else {
    asm_.mov(rax, number);
    move(to, Gp::kIdAx);
  }
}

// The frame's size is known only at the end; these stand-ins choose the length of the instruction.
void Emitter::adjust_stack(uint32_t instruction) {
  asm_.emit(instruction, rsp, Imm(has_short_frame_ ? INT8_MAX : INT32_MAX));
  frame_sizes_.push_back(spot());
}

void Emitter::push_frame() {
  const auto [grow, again] = stack_checks_.emplace_back(asm_.newLabel(), asm_.newLabel());
  asm_.bind(again);
  adjust_stack(Inst::kIdSub);
  asm_.cmp(rsp, CLAUSE_IN_MACHINE(stack_limit));
  asm_.jb(grow);
}

void Emitter::pop_frame() { adjust_stack(Inst::kIdAdd); }

void Emitter::emit_stack_checks() {
  switch_to(kStubs);
  for (const auto& [grow, again] : stack_checks_) {
    asm_.bind(grow);
    pop_frame();
    call_address(gates_.grow_stack);
    asm_.jmp(again);
  }
}

// The code starts with the entry for a call through a fun, which loads the free variables and runs on into the ordinary
// entry. That counts a reduction.
void Emitter::emit_entries() {
  const Function& function = graph_.function;
  const auto& lambdas = function.module.image.lambdas;
  const auto lambda = std::ranges::find(lambdas, function.index, &bytecode::Lambda::function);
  for (uint32_t index = 0; lambda != lambdas.end() && index < lambda->free_count; ++index) {
    const size_t argument = function.arity - lambda->free_count + index;
    asm_.mov(argument < kArgumentRegisters ? gpq(kArguments[argument]) : rax, word_of(rdx, kFunEnvironment + index));
    if (argument >= kArgumentRegisters) asm_.mov(x_register(argument), rax);
  }
  entry_ = asm_.newLabel();
  asm_.bind(entry_);
  const Label preempt = asm_.newLabel();
  asm_.dec(kReductions);
  asm_.js(preempt);
  in_stubs(preempt, [&] {
    asm_.mov(rax, Imm(&function));
    jump_address(gates_.call);
  });
  Placement& placement = plans_[0].placement.emplace();
  for (Node* parameter : graph_.blocks[0]->parameters) {
    if (parameter->needed) placement.at(kArguments[parameter->immediate]) = parameter;
  }
}

// A block that only jumps on needs no code: what jumps to it can jump further.
bool Emitter::forward_jumps(const Block& block) {
  BlockPlan& plan = plans_[block.id];
  const bool takes_values =
      std::ranges::any_of(block.parameters, [](const Node* parameter) { return parameter->needed; });
  if (plan.placement || takes_values || block.nodes.front()->op != Op::Goto || graph_.has_loop) return false;
  const Edge* edge = block.nodes.front()->edge;
  for (Jump& jump : std::exchange(plan.jumps, {})) {
    plans_[edge->target->id].jumps.push_back({jump.label, edge, std::move(jump.from)});
  }
  return true;
}

// A Goto is written only now, when it is known whether its target comes next.
void Emitter::close_jump(const Block* next) {
  const Block* target = std::exchange(open_jump_[part_], nullptr);
  if (target != nullptr && target != next) asm_.jmp(plans_[target->id].label);
}

void Emitter::start_block(const Block& block) {
  BlockPlan& plan = plans_[block.id];
  switch_to(block.cold ? kCold : kHot);
  close_jump(&block);
  if (!plan.placement) {
    // The first jump that is not cold chooses the placement, and so needs the fewest moves.
    auto first = std::ranges::find_if(plan.jumps, [](const Jump& jump) { return !jump.edge->cold; });
    if (first == plan.jumps.end()) first = plan.jumps.begin();
    plan.placement = allocator_.settle(first->from, *first->edge);
    asm_.bind(first->label);
    allocator_.conform(first->from, Allocator::moves_between(first->from, *first->edge, *plan.placement),
                       *plan.placement);
    plan.jumps.erase(first);
  }
  asm_.bind(plan.label);
  if (settings.dump_assembly) asm_.commentf("; b%u", block.id);
  bind_jumps(plan, /*is_here=*/true);
  allocator_.now = *plan.placement;
}

// A jump that finds its values in place lands on the block, if that starts here. Any other goes by way of a stub.
void Emitter::bind_jumps(BlockPlan& plan, bool is_here) {
  for (const Jump& jump : std::exchange(plan.jumps, {})) {
    std::vector<Move> moves = Allocator::moves_between(jump.from, *jump.edge, *plan.placement);
    if (is_here && moves.empty() && jump.from.has_frame == plan.placement->has_frame) {
      asm_.bind(jump.label);
      continue;
    }
    in_stubs(jump.label, [&] {
      allocator_.conform(jump.from, std::move(moves), *plan.placement);
      asm_.jmp(plan.label);
    });
  }
}

// Notes where the values are now; the moves are added once the target's placement is known.
Label Emitter::label_for(const Edge& edge) {
  Placement from = edge.caught.empty() ? allocator_.now : allocator_.placement_at_handler(edge);
  return plans_[edge.target->id].jumps.emplace_back(Jump{asm_.newLabel(), &edge, std::move(from)}).label;
}

void Emitter::go_to(const Edge& edge) {
  BlockPlan& plan = plans_[edge.target->id];
  if (!plan.placement && edge.target->cold != (part_ == kCold)) {
    asm_.jmp(label_for(edge));
    return;
  }
  if (!plan.placement) plan.placement = allocator_.settle(allocator_.now, edge);
  allocator_.conform(allocator_.now, Allocator::moves_between(allocator_.now, edge, *plan.placement), *plan.placement);
  open_jump_[part_] = edge.target;
}

void Emitter::emit_node(Node& node) {
  node_ = &node;
  if (node.op == Op::Goto) return go_to(*node.edge);
  if (node.has(kClobbers)) return emit_call(node);
  if (node.raises && node.edge != nullptr) allocator_.spill_for_handler(*node.edge);
  if (node.has(kInRegisters) || node.op == Op::Rebuild) allocator_.load_inputs(node);
  inputs_.clear();
  for (const Node* input : node.inputs) inputs_.push_back(input == nullptr ? kNowhere : allocator_.now.find(input));
  if (node.has(kYields)) {
    const bool is_discarded = node.unused && node.op == Op::Helper;
    result_ = is_discarded ? Location{Gp::kIdAx} : allocator_.choose_result(node);
  }
  allocator_.release(node.last_uses);
  exit_ = node.edge != nullptr ? label_for(*node.edge) : Label();
  emit_operation(node);
  allocator_.release(node.last_edge_uses);
  if (node.has(kYields) && !node.unused) allocator_.now.at(result_) = &node;
}

void Emitter::emit_operation(const Node& node) {
  const auto offset = static_cast<int32_t>(node.immediate);
  switch (node.op) {
    case Op::Argument: asm_.mov(result(), x_register(static_cast<size_t>(node.immediate))); break;
    case Op::Self:
      asm_.mov(rax, CLAUSE_IN_MACHINE(context));
      asm_.mov(result(), qword_ptr(rax, gates_.id_offset));
      break;
    case Op::Load: asm_.mov(result(), qword_ptr(input(0, rcx), offset)); break;
    case Op::LoadAt: asm_.mov(result(), indexed(node)); break;
    case Op::Store: store(qword_ptr(input(0, rcx), offset), 1); break;
    case Op::StoreAt: store(indexed(node), 2); break;
    case Op::ObjectSize:
    case Op::BitSize:
    case Op::MapSize: emit_size(node); break;
    case Op::Reserve: emit_reserve(node); break;
    case Op::Build:
    case Op::Rebuild: emit_build(node); break;
    case Op::Clone: emit_clone(); break;
    case Op::Unbox: emit_unbox(node); break;
    case Op::Box: emit_box(); break;
    case Op::ReadBits: emit_read_bits(node); break;
    case Op::AimContext: emit_aim_context(); break;
    case Op::ExtendSlice: emit_extend_slice(node); break;
    case Op::WriteBits: emit_write_bits(node); break;
    case Op::MapGet: emit_map_get(node); break;
    case Op::MapPosition: emit_map_position(node); break;
    case Op::Test: emit_test(node); break;
    case Op::Switch: emit_switch(node); break;
    case Op::Helper:
    case Op::PureHelper:
      pass_in_memory(0, node.inputs.size());
      call_helper(node.helper);
      move(result_, Gp::kIdAx);
      break;
    case Op::TailCall:
    case Op::TailBuiltin:
    case Op::Return: emit_exit(node); break;
    case Op::Unreachable: asm_.ud2(); break;
    default: return node.is_float ? emit_float_operation(node) : emit_arithmetic(node);
  }
}

NativeCode Emitter::finish() {
  code_.flatten();
  code_.resolveUnresolvedLinks();
  const size_t size = code_.codeSize();
  const CodeBlock block = allocate_code(size);
  if (block.writable == nullptr) return {};
  code_.relocateToBase(reinterpret_cast<uint64_t>(block.executable));
  code_.copyFlattenedData(block.writable, size);
  patch_code(block);
  publish_sites(block);

  if (settings.perf_map) name_for_perf(block.executable, size, name_of(graph_.function));
  if (settings.dump_assembly) {
    std::fprintf(stderr, "; %s at %p, with a frame of %zu words\n%s\n", name_of(graph_.function).c_str(),
                 static_cast<const void*>(block.executable), allocator_.frame_words, logger_.data());
  }
  return {block.executable + code_.labelOffsetFromBase(entry_), block.executable};
}

// Fills in what was not known while the code was being written: the frame's size, and the distances to other code.
void Emitter::patch_code(const CodeBlock& block) {
  const auto patch = [&](Spot end, int64_t value, size_t bytes) {
    std::memcpy(block.writable + offset_of(end) - bytes, &value, bytes);
  };
  const auto frame_words = static_cast<uint32_t>(allocator_.frame_words);
  assert(!has_short_frame_ || frame_words <= kLongestShortFrame);
  for (const Spot end : frame_sizes_) patch(end, frame_words * int64_t{sizeof(Term)}, has_short_frame_ ? 1 : 4);
  for (const auto& [end, target] : transfers_) {
    patch(end, static_cast<const uint8_t*>(target) - (block.executable + offset_of(end)), 4);
  }
}

void Emitter::publish_sites(const CodeBlock& block) {
  const auto frame_words = static_cast<uint32_t>(allocator_.frame_words);
  auto compiled = std::make_unique<CompiledFunction>();
  compiled->block = block;
  compiled->modules = graph_.modules;
  compiled->sites.reserve(sites_.size());
  for (PendingSite& pending : sites_) {
    Site& site = pending.site;
    if (site.frame_words != 0) site.frame_words = frame_words;
    if (site.frame_words > Site::kInlineSlots) {
      std::vector<uint64_t>& masks = compiled->slot_masks.emplace_front((frame_words + 63) / 64);
      masks[0] = site.slots;
      std::copy(pending.many_slots.begin(), pending.many_slots.end(), masks.begin() + 1);
      site.many_slots = masks.data();
    }
    if (pending.handler.isValid()) site.handler = block.executable + code_.labelOffsetFromBase(pending.handler);
    compiled->sites.push_back({block.executable + offset_of(pending.return_address), site});
  }
  keep_compiled(graph_.function.module, std::move(compiled));
}

}  // namespace x86

NativeCode emit(const Graph& graph) {
  const x86::Gates* gates = x86::gates();
  return gates == nullptr ? NativeCode() : x86::Emitter(graph, *gates).emit();
}

}  // namespace clause::jit
