// vm/jit/emit/emitter.cpp: blocks, edges, sites and the finished code.
#include "vm/jit/emit/emitter.h"

#include <cstdio>

#include "vm/code/module.h"
#include "vm/execution/tiers.h"
#include "vm/jit/emit/emit.h"

namespace clause::jit {

Emitter::Emitter(Graph& source, const Gates& all_gates)
    : graph(source),
      gates(all_gates),
      compiled(std::make_unique<CompiledCode>(graph)),
      code(graph.most_live),
      allocator(graph, code),
      linear_calls(&graph.arena),
      plans_(&graph.arena),
      sites_(&graph.arena),
      exits_(graph),
      exit_stubs_(&graph.arena) {
  for (const Node* call : graph.linear_calls) {
    linear_calls.push_back({call, code.make_label(), code.make_label(), code.make_label()});
  }
  plans_.reserve(graph.blocks.size());
  while (plans_.size() < graph.blocks.size()) plans_.push_back({code.make_label(), {}, Vector<Jump>(&graph.arena)});
}

std::unique_ptr<CompiledCode> Emitter::run() {
  emit_entries();
  for (const Block* block : graph.blocks) {
    if (forward_jumps(*block)) continue;
    start_block(*block);
    for (Node* node : block->nodes) emit_node(*node);
  }
  for (const Part part : {Part::hot, Part::cold}) {
    code.switch_to(part);
    close_jump(nullptr);
  }
  for (BlockPlan& plan : plans_) bind_jumps(plan, /*is_here=*/false);  // the back edges of loops
  code.switch_to(Part::stubs);
  allocator.emit_stack_checks(gates.grow_stack);
  emit_exit_stubs();

  const CodeBlock block = compiled->block = code.finish(allocator.frame_words);
  if (block.writable == nullptr) return nullptr;
  compiled->entry = block.executable + code.offset_of(entry_);
  compiled->exits = exits_.finish(allocator.frame_words);
  fill_sites();
  if (settings.perf_map) name_for_perf(block.executable, block.bytes, name_of(graph.unit));
  if (settings.dump_assembly) {
    std::fprintf(stderr, "; %s at %p, with a frame of %zu words\n%s\n", name_of(graph.unit).c_str(),
                 static_cast<const void*>(block.executable), allocator.frame_words, code.listing().c_str());
  }
  return std::move(compiled);
}

// The code starts with the entry for a call through a fun, which loads the free variables and runs on into the ordinary
// entry. That counts a reduction.
void Emitter::emit_entries() {
  const Function& function = *graph.unit.function;
  const auto& lambdas = function.module.image.lambdas;
  const auto lambda = std::ranges::find(lambdas, function.index, &bytecode::Lambda::function);
  const uint32_t free_count = lambda != lambdas.end() ? lambda->free_count : 0;
  const Register machine = kConvention.general[kArgumentRegisters];
  if (free_count != 0 && function.arity > kArgumentRegisters) code.load(machine, CLAUSE_IN_CONTEXT(machine));
  for (uint32_t index = 0; index < free_count; ++index) {
    const size_t argument = function.arity - free_count + index;
    const Register to = argument < kArgumentRegisters ? kConvention.general[argument] : scratch;
    code.load(to, word_of(other_scratch, kFunEnvironment + index));
    if (argument >= kArgumentRegisters) code.store(x_register(machine, argument), to);
  }
  entry_ = code.make_label();
  const Label preempt = code.make_label();
  code.enter_function(entry_, preempt);
  out_of_line(preempt, [&] {
    code.move(scratch, static_cast<const void*>(&function));
    code.jump(gates.call);
  });
  Placement& placement = plans_[0].placement.emplace(&graph.arena);
  for (Node* parameter : graph.blocks[0]->parameters) {
    const Register argument = kConvention.general[parameter->as<op::Parameter>().index];
    if (parameter->needed) placement.homes.push_back({parameter, location_of(argument)});
  }
}

// A block that only jumps on needs no code: what jumps to it can jump further.
bool Emitter::forward_jumps(const Block& block) {
  BlockPlan& plan = plans_[block.id];
  const Node& first = *block.nodes.front();
  if (plan.placement || block.is_loop_head || !first.is<op::Goto>() || first.edge->target == nullptr) return false;
  if (std::ranges::any_of(block.parameters, &Node::needed)) return false;
  for (Jump& jump : plan.jumps)
    plans_[first.edge->target->id].jumps.push_back({jump.label, first.edge, std::move(jump.from)});
  plan.jumps.clear();
  return true;
}

// A Goto is written only now, when it is known whether its target comes next.
void Emitter::close_jump(const Block* next) {
  const Block* target = std::exchange(open_jump_[static_cast<size_t>(code.part())], nullptr);
  if (target != nullptr && target != next) code.jump(plans_[target->id].label);
}

void Emitter::start_block(const Block& block) {
  BlockPlan& plan = plans_[block.id];
  code.switch_to(block.cold ? Part::cold : Part::hot);
  close_jump(&block);
  if (!plan.placement) {
    // The first jump that is not cold chooses the placement, and so needs the fewest moves.
    auto first = std::ranges::find_if(plan.jumps, [](const Jump& jump) { return !jump.edge->cold; });
    if (first == plan.jumps.end()) first = plan.jumps.begin();
    plan.placement.emplace(allocator.settle(first->from, *first->edge));
    code.bind(first->label);
    allocator.conform(first->from, allocator.moves_between(first->from, *first->edge, *plan.placement),
                      *plan.placement);
    first->edge = nullptr;
  }
  code.bind(plan.label);
  if (settings.dump_assembly) code.comment("b" + std::to_string(block.id));
  bind_jumps(plan, /*is_here=*/true);
  allocator.now = *plan.placement;
}

// A jump that finds its values in place lands on the block, if that starts here. Any other goes by way of a stub.
void Emitter::bind_jumps(BlockPlan& plan, bool is_here) {
  for (const Jump& jump : plan.jumps) {
    if (jump.edge == nullptr) continue;
    Vector<Move> moves = allocator.moves_between(jump.from, *jump.edge, *plan.placement);
    if (is_here && moves.empty() && jump.from.has_frame == plan.placement->has_frame) {
      code.bind(jump.label);
      continue;
    }
    out_of_line(jump.label, [&] {
      allocator.conform(jump.from, std::move(moves), *plan.placement);
      code.jump(plan.label);
    });
  }
  plan.jumps.clear();
}

Label Emitter::label_for(const Edge& edge) {
  if (!edge.caught.empty()) return label_for(edge, allocator.placement_at_handler(edge));
  if (edge.target != nullptr) return label_for(edge, allocator.now);
  return exit_stubs_.emplace_back(code.make_label(), exits_.write(*edge.exit, allocator.now)).first;
}

Label Emitter::label_for(const Edge& edge, Placement from) {
  if (edge.target == nullptr) return exit_stubs_.emplace_back(code.make_label(), exits_.write(*edge.exit, from)).first;
  return plans_[edge.target->id].jumps.emplace_back(Jump{code.make_label(), &edge, std::move(from)}).label;
}

void Emitter::go_to(const Edge& edge) {
  if (edge.target == nullptr) return code.jump(label_for(edge));
  BlockPlan& plan = plans_[edge.target->id];
  if (!plan.placement && edge.target->cold != (code.part() == Part::cold)) return code.jump(label_for(edge));
  if (!plan.placement) plan.placement.emplace(allocator.settle(allocator.now, edge));
  allocator.conform(allocator.now, allocator.moves_between(allocator.now, edge, *plan.placement), *plan.placement);
  open_jump_[static_cast<size_t>(code.part())] = edge.target;
}

void Emitter::emit_node(Node& node) {
  node_ = &node;
  const bool is_call = node.has(kClobbers);
  // Whatever may call further must have checked the stack, even if it keeps nothing there.
  if (node.is<op::Call>()) allocator.require_frame();
  if (is_call) allocator.spill_survivors(node);
  if (node.raises && node.edge != nullptr) allocator.spill_for_handler(*node.edge);
  allocator.load_inputs(node);
  for (Node* input : node.inputs) input->location = allocator.now.find(input);
  if (node.has(kYields)) {
    const bool is_discarded = node.unused && node.is<op::Helper>();
    result_ = is_call        ? location_of(kConvention.general[0])
              : is_discarded ? location_of(scratch)
                             : allocator.choose_result(node);
  }
  allocator.release_inputs(node);
  if (is_call) allocator.forget_registers();
  failure_ = node.edge != nullptr && !node.is<op::Goto>() ? label_for(*node.edge) : Label();
  switch (node.op) {
#define CLAUSE_EMIT(name) \
  case Op::name: emit(*this, node.as<op::name>()); break;
    CLAUSE_EMITTED_OPERATIONS(CLAUSE_EMIT)
#undef CLAUSE_EMIT
    default: break;  // the others are in no block
  }
  allocator.release(node.last_edge_uses);
  if (node.has(kYields) && !node.unused) allocator.now.homes.push_back({&node, result_});
}

void Emitter::store(const Address& to, const Input& input, Register through) {
  if (input.location == kNowhere) return code.store(to, input.bits);
  if (!is_general(input.location)) allocator.move({location_of(through), input.location});
  code.store(to, is_general(input.location) ? as_general(input.location) : through);
}

void Emitter::add_site(const Export* builtin, bool is_tail_call) {
  const Placement& now = allocator.now;
  PendingSite& pending = sites_.emplace_back(PendingSite{code.spot()});
  Site& site = pending.site;
  site.frame_words = now.has_frame ? 1 : 0;  // the size comes later
  site.is_tail_call = is_tail_call;
  site.builtin = builtin;
  site.origin = node_->origin;
  const uint64_t taken = now.taken_registers();
  for (size_t index = 0; index < kConvention.general.size(); ++index) {
    site.registers |= static_cast<uint16_t>((taken >> location_of(kConvention.general[index]) & 1) << index);
  }
  if (graph.most_live > Site::kInlineSlots) pending.many_slots = graph.make_array<uint64_t>(graph.most_live / 64 + 1);
  for (const Home& home : now.homes) {
    if (home.in_slot == kNowhere || home.value->is_float) continue;
    const size_t index = home.in_slot - kFirstSlot;
    if (index < Site::kInlineSlots) site.slots |= uint64_t{1} << index;
    if (!pending.many_slots.empty()) pending.many_slots[index / 64] |= uint64_t{1} << index % 64;
  }
  if (node_->raises && node_->edge != nullptr) {
    pending.handler = failure_;
    site.untraced = node_->edge->untraced;
  }
}

// The part that they share comes first, so that the jumps to it are short.
void Emitter::emit_exit_stubs() {
  if (exit_stubs_.empty()) return;
  const Label shared = code.make_label();
  code.bind(shared);
  code.move(other_scratch, static_cast<const void*>(compiled.get()));
  code.jump(gates.side_exit);
  for (const auto& [label, number] : exit_stubs_) {
    code.bind(label);
    code.move(scratch, number);
    code.jump(shared);
  }
}

void Emitter::fill_sites() const {
  const auto frame_words = static_cast<uint32_t>(allocator.frame_words);
  const uint8_t* const start = compiled->block.executable;
  compiled->sites.reserve(sites_.size());
  for (const PendingSite& pending : sites_) {
    Site site = pending.site;
    if (site.frame_words != 0) site.frame_words = frame_words;
    if (site.frame_words > Site::kInlineSlots) {
      site.many_slots = compiled->slot_masks.emplace_front(pending.many_slots.begin(), pending.many_slots.end()).data();
    }
    if (pending.handler.exists()) site.handler = start + code.offset_of(pending.handler);
    compiled->sites.push_back({start + code.offset_of(pending.return_address), site});
  }
  compiled->publish_sites();
}

std::unique_ptr<CompiledCode> emit(Graph& graph) {
  const Gates* made = gates();
  return made == nullptr ? nullptr : Emitter(graph, *made).run();
}

void redirect(const CompiledCode& replaced, const CompiledCode& replacement) {
  {
    const WritingCode writing;
    Assembler::redirect(replaced.block.writable + (replaced.entry - replaced.block.executable), replaced.entry,
                        replacement.entry);
  }
  flush_code(replaced.entry, sizeof(uint64_t));
}

}  // namespace clause::jit
