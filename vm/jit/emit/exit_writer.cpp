// vm/jit/emit/exit_writer.cpp: says where each value of an exit is, or how to make it.
#include "vm/jit/emit/exit_writer.h"

namespace clause::jit {
namespace {

template <class Registers, class One>
size_t index_in(Registers all, One one) {
  return static_cast<size_t>(std::ranges::find(all, one) - all.begin());
}

}  // namespace

ExitWriter::ExitWriter(Graph& graph) : instructions_(&graph.arena), constants_(&graph.arena) {
  instructions_.reserve(4 * size_t{graph.node_count});
  constants_.reserve(graph.node_count);
}

uint32_t ExitWriter::write(const SideExit& exit, const Placement& placement) {
  constexpr Does kSetters[] = {Does::set_x, Does::set_y, Does::set_float};  // by SideExit::Bank
  const auto number = static_cast<uint32_t>(instructions_.size());
  if (placement.has_frame) add(Does::pop_native_frame);
  for (const auto& [routine, step, registers] : exit.frames) {
    add(Does::push_frame, constant(Term::from_pointer(routine)));
    constant(Term::from_pointer(step));
    for (const auto& [bank, index, value] : registers) {
      push(value, placement);
      add(kSetters[static_cast<size_t>(bank)], index);
    }
  }
  add(Does::end, exit.is_wrong_guess ? 1 : 0);
  return number;
}

ExitTable ExitWriter::finish(size_t frame_words) const {
  return {{instructions_.begin(), instructions_.end()},
          {constants_.begin(), constants_.end()},
          static_cast<uint32_t>(frame_words)};
}

size_t ExitWriter::constant(Term word) {
  constants_.push_back(word.bits());
  return constants_.size() - 1;
}

// An unboxed float is boxed on the way.
void ExitWriter::push(const Node* value, const Placement& placement) {
  if (value == nullptr) return add(Does::constant, constant(Term::none()));
  if (value->is_constant())
    return add(value->is_float ? Does::float_constant : Does::constant, constant(value->constant()));
  if (!value->needed) return push_remade(*value, placement);
  const Location location = placement.find(value);
  if (is_general(location)) return add(Does::saved, index_in(kConvention.general, as_general(location)));
  if (is_register(location)) return add(Does::saved_float, index_in(kConvention.floats, as_float(location)));
  add(value->is_float ? Does::float_slot : Does::slot, location - kFirstSlot);
}

void ExitWriter::push_remade(const Node& value, const Placement& placement) {
  if (value.is<op::Box>()) return push(value.as<op::Box>().number, placement);
  const bool is_copy = value.is<op::Rebuild>();
  const std::span<Node*> words = is_copy ? value.as<op::Rebuild>().words : value.as<op::Build>().words;
  if (is_copy) push(value.as<op::Rebuild>().original, placement);
  for (const Node* word : words) push(word, placement);
  add(is_copy ? Does::rebuild : value.as<op::Build>().tag == Term::kConsTag ? Does::cons : Does::object, words.size());
}

}  // namespace clause::jit
