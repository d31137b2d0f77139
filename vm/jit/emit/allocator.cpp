// vm/jit/emit/allocator.cpp: choosing registers, spilling, and the moves that make two paths agree.
#include "vm/jit/emit/allocator.h"

#include <ranges>

#include "vm/jit/emit/runtime_layout.h"

namespace clause::jit {
namespace {

Location preferred_register(const Node& value) {
  if (value.is_float || value.preferred_argument == kNoPreference) return kNowhere;
  return location_of(kConvention.general[value.preferred_argument]);
}

// Failing the preferred one, that which is least wanted for arguments.
Location free_register(const Placement& placement, const Node& value) {
  const uint64_t taken = placement.taken_registers();
  const auto first_free = [taken](const auto& candidates) {
    for (const auto candidate : candidates | std::views::reverse) {
      if ((taken >> location_of(candidate) & 1) == 0) return location_of(candidate);
    }
    return kNowhere;
  };
  const Location preferred = preferred_register(value);
  if (preferred != kNowhere && (taken >> preferred & 1) == 0) return preferred;
  return value.is_float ? first_free(kConvention.floats) : first_free(kConvention.general);
}

void put(Home& home, Location location) { (is_register(location) ? home.in_register : home.in_slot) = location; }

}  // namespace

Home* Placement::home_of(const Node* value) {
  const auto found = std::ranges::find(homes, value, &Home::value);
  return found == homes.end() ? nullptr : &*found;
}

Location Placement::find(const Node* value) const {
  const auto found = std::ranges::find(homes, value, &Home::value);
  assert(found != homes.end() || value->is_constant());
  return found == homes.end() ? kNowhere : found->best();
}

bool Placement::is_taken(Location location) const {
  return std::ranges::any_of(
      homes, [&](const Home& home) { return home.in_register == location || home.in_slot == location; });
}

uint64_t Placement::taken_registers() const {
  uint64_t taken = 0;
  for (const Home& home : homes) taken |= home.in_register != kNowhere ? uint64_t{1} << home.in_register : 0;
  return taken;
}

// Gaps are sought among 64 slots at a time.
Location Placement::free_slot() const {
  for (Location first = kFirstSlot;; first += 64) {
    uint64_t taken = 0;
    for (const Home& home : homes) taken |= home.in_slot - first < 64 ? uint64_t{1} << (home.in_slot - first) : 0;
    if (taken != ~uint64_t{0}) return first + static_cast<Location>(std::countr_one(taken));
  }
}

// Frees the register that was used longest ago, preferring one whose value is in the frame already.
Location Allocator::evict(const Node& value, std::span<Node* const> kept) {
  Home* victim = nullptr;
  const auto cost = [&](const Home& home) { return std::pair(home.in_slot == kNowhere, last_used_[home.in_register]); };
  for (Home& home : now.homes) {
    if (home.in_register == kNowhere || home.value->is_float != value.is_float || contains(kept, home.value)) continue;
    if (victim == nullptr || cost(home) < cost(*victim)) victim = &home;
  }
  spill(*victim);
  return std::exchange(victim->in_register, kNowhere);
}

void Allocator::load_inputs(const Node& node) {
  const size_t wanted =
      node.has(kInRegisters) ? node.inputs.size() : std::min<size_t>(node.register_inputs, node.inputs.size());
  for (size_t index = 0; index < wanted; ++index) {
    Node* input = node.inputs[index];
    if (input->is_constant() && index >= node.register_inputs) continue;
    Home* home = now.home_of(input);
    if (home == nullptr) home = &now.homes.emplace_back(Home{input});
    if (home->in_register == kNowhere) {
      Location location = free_register(now, *input);
      if (location == kNowhere) location = evict(*input, node.inputs.first(wanted));
      move({location, home->in_slot, input->is_constant() ? input->constant().bits() : 0});
      home->in_register = location;
    }
    last_used_[home->in_register] = ++clock_;
  }
}

Location Allocator::choose_result(const Node& node) {
  const Location preferred = preferred_register(node);
  Location chosen = preferred != kNowhere && !now.is_taken(preferred) ? preferred : kNowhere;
  for (const Home& home : now.homes) {
    if (home.in_register == kNowhere || home.value->is_float != node.is_float) continue;
    const bool dies = home.value->is_constant() || contains(node.last_uses, home.value);
    if (dies && (chosen == kNowhere || home.in_register == preferred)) chosen = home.in_register;
  }
  if (chosen == kNowhere) chosen = free_register(now, node);
  if (chosen == kNowhere) chosen = evict(node, {});
  last_used_[chosen] = ++clock_;
  return chosen;
}

void Allocator::release_inputs(const Node& node) {
  std::erase_if(now.homes,
                [&](const Home& home) { return home.value->is_constant() || contains(node.last_uses, home.value); });
}

void Allocator::release(std::span<Node* const> values) {
  if (!values.empty()) std::erase_if(now.homes, [&](const Home& home) { return contains(values, home.value); });
}

void Allocator::push_frame() {
  const auto [grow, again] = stack_checks_.emplace_back(code_.make_label(), code_.make_label());
  code_.bind(again);
  code_.push_frame();
  code_.branch(Condition::above, CLAUSE_IN_CONTEXT(stack.limit), Width::bits64, kConvention.stack, grow);
}

void Allocator::emit_stack_checks(const void* grow_stack) {
  for (const auto& [grow, again] : stack_checks_) {
    code_.bind(grow);
    code_.pop_frame();
    code_.call(grow_stack);
    code_.jump(again);
  }
}

void Allocator::require_frame() {
  if (!std::exchange(now.has_frame, true)) push_frame();
}

// Copies the value to the frame, unless it is there already. It stays in its register too.
void Allocator::spill(Home& home) {
  if (home.in_slot != kNowhere) return;
  require_frame();
  home.in_slot = now.free_slot();
  move({home.in_slot, home.in_register});
  frame_words = std::max<size_t>(frame_words, home.in_slot - kFirstSlot + 1);
}

void Allocator::spill_survivors(const Node& node) {
  // A slot whose value dies here is free for another, if the register will do for the last use.
  for (Home& home : now.homes) {
    if (home.in_register != kNowhere && contains(node.last_uses, home.value)) home.in_slot = kNowhere;
  }
  for (Home& home : now.homes) {
    if (!contains(node.last_uses, home.value)) spill(home);
  }
}

void Allocator::forget_registers() {
  for (Home& home : now.homes) home.in_register = kNowhere;
}

void Allocator::spill_for_handler(const Edge& edge) {
  const auto keep = [&](const Node* value) {
    if (Home* home = now.home_of(value)) spill(*home);
  };
  if (edge.target != nullptr) std::ranges::for_each(edge.target->live_in, keep);
  for (size_t index = 0; index < edge.arguments.size(); ++index) {
    if (edge.target == nullptr || edge.target->parameters[index]->needed) keep(edge.arguments[index]);
  }
}

Placement Allocator::placement_at_handler(const Edge& edge) const {
  Placement placement(&graph_.arena);
  placement.has_frame = now.has_frame;
  for (const Home& home : now.homes) {
    if (home.in_slot != kNowhere) placement.homes.push_back({home.value, kNowhere, home.in_slot});
  }
  for (size_t index = 0; index < edge.caught.size(); ++index) {
    placement.homes.push_back({edge.caught[index], location_of(kConvention.general[index])});
  }
  return placement;
}

Placement Allocator::settle(const Placement& from, const Edge& edge) const {
  const Block& block = *edge.target;
  Placement to(&graph_.arena);
  to.has_frame = from.has_frame;
  to.homes.reserve(block.live_in.size() + block.parameters.size());
  for (const Home& home : from.homes) {
    if (contains(block.live_in, home.value)) to.homes.push_back(home);
  }
  // A parameter takes over its argument's place, unless that value lives on.
  for (size_t index = 0; index < block.parameters.size(); ++index) {
    if (!block.parameters[index]->needed) continue;
    const Location location = from.find(edge.arguments[index]);
    const bool is_free = location != kNowhere && !to.is_taken(location);
    Home& home = to.homes.emplace_back(Home{block.parameters[index]});
    if (is_free) put(home, location);
  }
  // Paths that have no frame should not have to push one, only to join a path that has finished with its own.
  if (block.incoming.size() > 1 && !block.reaches_call && to.homes.size() < kConvention.general.size()) {
    for (Home& home : to.homes) home.in_slot = kNowhere;
    to.has_frame = false;
  }
  for (Home& home : to.homes) {
    if (home.best() != kNowhere) continue;
    const Location location = free_register(to, *home.value);
    put(home, location != kNowhere ? location : to.free_slot());
    to.has_frame = to.has_frame || location == kNowhere;
  }
  return to;
}

Vector<Move> Allocator::moves_between(const Placement& from, const Edge& edge, const Placement& to) const {
  Vector<Move> moves(&graph_.arena);
  for (const Home& wanted : to.homes) {
    Node* value = wanted.value;
    if (value->is<op::Parameter>() && value->as<op::Parameter>().block == edge.target) {
      value = edge.arguments[value->as<op::Parameter>().index];
    }
    const auto found = std::ranges::find(from.homes, value, &Home::value);
    const Home held = found != from.homes.end() ? *found : Home{value};
    assert(held.best() != kNowhere || value->is_constant());
    for (const Location location : {wanted.in_register, wanted.in_slot}) {
      if (location == kNowhere || location == held.in_register || location == held.in_slot) continue;
      moves.push_back({location, held.best(), value->is_constant() ? value->constant().bits() : 0});
    }
  }
  return moves;
}

void Allocator::conform(const Placement& from, Vector<Move> moves, const Placement& to) {
  for (const Home& home : to.homes) {
    if (home.in_slot != kNowhere) frame_words = std::max<size_t>(frame_words, home.in_slot - kFirstSlot + 1);
  }
  if (to.has_frame && !from.has_frame) push_frame();
  perform(std::move(moves));
  if (from.has_frame && !to.has_frame) code_.pop_frame();
}

void Allocator::perform(Vector<Move> moves, Location spare) {
  std::erase_if(moves, [](const Move& one) { return one.to == one.from; });
  // Constants come last, since they read nothing and may need the spare register.
  const auto constants = std::ranges::partition(moves, [](const Move& one) { return one.from != kNowhere; });
  for (std::span<Move> left(moves.begin(), constants.begin()); !left.empty();) {
    const auto is_ready = [&](const Move& one) { return std::ranges::find(left, one.to, &Move::from) == left.end(); };
    if (const auto ready = std::ranges::find_if(left, is_ready); ready != left.end()) {
      move(std::exchange(*ready, left.front()));
      left = left.subspan(1);
      continue;
    }
    // Only cycles are left. Setting one value aside opens its cycle.
    const Location blocked = left.front().to;
    move({spare, blocked});
    for (Move& one : left) {
      if (one.from == blocked) one.from = spare;
    }
  }
  for (const Move& one : constants) move(one);
}

void Allocator::move(const Move& move) {
  const auto [to, from, bits] = move;
  if (to == from) return;
  const Register scratch = kConvention.scratch[0];
  if (is_general(to)) {
    if (from == kNowhere) return code_.move(as_general(to), bits);
    if (is_general(from)) return code_.move(as_general(to), as_general(from));
    return is_register(from) ? code_.move(as_general(to), as_float(from)) : code_.load(as_general(to), as_slot(from));
  }
  if (is_register(to)) {
    if (from == kNowhere) code_.move(scratch, bits);
    if (from == kNowhere || is_general(from))
      return code_.move(as_float(to), from == kNowhere ? scratch : as_general(from));
    return is_register(from) ? code_.move(as_float(to), as_float(from)) : code_.load(as_float(to), as_slot(from));
  }
  if (from == kNowhere) return code_.store(as_slot(to), bits);
  if (is_general(from)) return code_.store(as_slot(to), as_general(from));
  if (is_register(from)) return code_.store(as_slot(to), as_float(from));
  code_.load(scratch, as_slot(from));
  code_.store(as_slot(to), scratch);
}

}  // namespace clause::jit
