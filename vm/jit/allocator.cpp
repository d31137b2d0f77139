// vm/jit/allocator.cpp: choosing registers, spilling, and the moves that make two paths agree.
#include "vm/jit/allocator.h"

#include <algorithm>

namespace clause::jit {
namespace {

// Calls back with each location that holds a value, and the value.
template <class AnyPlacement, class Visit>
void each_occupied(AnyPlacement& placement, Visit visit) {
  for (Location location = 0; location < kFirstSlot; ++location) {
    if (placement.registers[location] != nullptr) visit(location, placement.registers[location]);
  }
  for (Location slot = 0; slot < placement.slots.size(); ++slot) {
    if (placement.slots[slot] != nullptr) visit(kFirstSlot + slot, placement.slots[slot]);
  }
}

}  // namespace

Node*& Placement::at(Location location) {
  if (is_register(location)) return registers[location];
  if (slots.size() <= location - kFirstSlot) slots.resize(location - kFirstSlot + 1);
  return slots[location - kFirstSlot];
}

Location Placement::register_of(const Node* value) const {
  const auto* const first = registers.data() + (value->is_float ? kFirstFloat : 0);
  const auto* const found = std::find(first, first + kFirstFloat, value);
  return found == first + kFirstFloat ? kNowhere : static_cast<Location>(found - registers.data());
}

Location Placement::slot_of(const Node* value) const {
  const auto found = std::ranges::find(slots, value);
  return found == slots.end() ? kNowhere : kFirstSlot + static_cast<Location>(found - slots.begin());
}

Location Placement::find(const Node* value) const {
  if (value->is_constant()) return kNowhere;
  const Location location = register_of(value);
  assert(location != kNowhere || slot_of(value) != kNowhere);
  return location != kNowhere ? location : slot_of(value);
}

Location Placement::free_slot() const {
  return kFirstSlot + static_cast<Location>(std::ranges::find(slots, nullptr) - slots.begin());
}

Location Allocator::free_register(const Placement& placement, const Node& value) const {
  if (!value.is_float && value.preferred_argument != kNoPreference) {
    const Location preferred = registers_.arguments[value.preferred_argument];
    if (placement.registers[preferred] == nullptr) return preferred;
  }
  for (const Location location : value.is_float ? registers_.floats : registers_.general) {
    if (placement.registers[location] == nullptr) return location;
  }
  return kNowhere;
}

// Frees the register that was used longest ago, preferring one whose value is in the frame already.
Location Allocator::evict(const Node& value, std::span<Node* const> kept) {
  Location victim = kNowhere;
  std::pair<bool, uint32_t> least;
  for (const Location location : value.is_float ? registers_.floats : registers_.general) {
    const Node* holder = now.registers[location];
    if (contains(kept, holder)) continue;
    const std::pair cost(now.slot_of(holder) == kNowhere, last_used_[location]);
    if (victim == kNowhere || cost < least) std::tie(victim, least) = std::pair(location, cost);
  }
  spill(now.registers[victim]);
  now.registers[victim] = nullptr;
  return victim;
}

void Allocator::load_inputs(const Node& node) {
  // Of a Rebuild, only the object that it copies from.
  const std::span<Node*> inputs = node.op == Op::Rebuild ? node.inputs.first(1) : node.inputs;
  for (Node* input : inputs) {
    if (input->is_constant()) continue;
    Location location = now.register_of(input);
    if (location == kNowhere) {
      location = free_register(now, *input);
      if (location == kNowhere) location = evict(*input, inputs);
      target_.move(location, now.slot_of(input));
      now.registers[location] = input;
    }
    last_used_[location] = ++clock_;
  }
}

Location Allocator::choose_result(const Node& node) {
  const auto is_available = [&](Location location) {
    return now.registers[location] == nullptr || contains(node.last_uses, now.registers[location]);
  };
  Location chosen = kNowhere;
  if (!node.is_float && node.preferred_argument != kNoPreference &&
      is_available(registers_.arguments[node.preferred_argument])) {
    chosen = registers_.arguments[node.preferred_argument];
  }
  for (const Node* dying : node.last_uses) {
    if (chosen == kNowhere && dying->is_float == node.is_float) chosen = now.register_of(dying);
  }
  if (chosen == kNowhere) chosen = free_register(now, node);
  if (chosen == kNowhere) chosen = evict(node, {});
  last_used_[chosen] = ++clock_;
  return chosen;
}

void Allocator::release(std::span<Node* const> values) {
  for (const Node* value : values) {
    for (const Location location : {now.register_of(value), now.slot_of(value)}) {
      if (location != kNowhere) now.at(location) = nullptr;
    }
  }
}

void Allocator::require_frame() {
  if (!std::exchange(now.has_frame, true)) target_.push_frame();
}

void Allocator::spill(Node* value) {
  if (value->is_constant() || now.slot_of(value) != kNowhere) return;
  require_frame();
  const Location slot = now.free_slot();
  target_.move(slot, now.register_of(value));
  now.at(slot) = value;
  frame_words = std::max(frame_words, now.slots.size());
}

void Allocator::spill_survivors(const Node& node) {
  // A slot whose value dies here is free for another, if the register will do for the last use.
  for (const Node* dying : node.last_uses) {
    const Location slot = now.slot_of(dying);
    if (slot != kNowhere && now.register_of(dying) != kNowhere) now.at(slot) = nullptr;
  }
  for (Node* value : now.registers) {
    if (value != nullptr && !contains(node.last_uses, value)) spill(value);
  }
}

void Allocator::spill_for_handler(const Edge& edge) {
  const auto keep = [&](Node* value) {
    if (!contains(edge.caught, value)) spill(value);
  };
  for (Node* value : edge.target->live_in) keep(value);
  for (size_t index = 0; index < edge.arguments.size(); ++index) {
    if (edge.target->parameters[index]->needed) keep(edge.arguments[index]);
  }
}

Placement Allocator::placement_at_handler(const Edge& edge) const {
  Placement placement{.slots = now.slots, .has_frame = now.has_frame};
  for (size_t index = 0; index < edge.caught.size(); ++index) {
    placement.at(registers_.arguments[index]) = edge.caught[index];
  }
  return placement;
}

Placement Allocator::settle(const Placement& from, const Edge& edge) const {
  const Block& block = *edge.target;
  Placement to{.has_frame = from.has_frame};
  each_occupied(from, [&](Location location, Node* value) {
    if (contains(block.live_in, value)) to.at(location) = value;
  });
  // A parameter takes over its argument's place, unless that value lives on.
  std::vector<Node*> homeless;
  for (size_t index = 0; index < block.parameters.size(); ++index) {
    Node* parameter = block.parameters[index];
    if (!parameter->needed) continue;
    const Location location = from.find(edge.arguments[index]);
    if (location != kNowhere && to.at(location) == nullptr) {
      to.at(location) = parameter;
    } else {
      homeless.push_back(parameter);
    }
  }
  // Paths that have no frame should not have to push one, only to join a path that has finished with its own.
  const bool drops_frame = block.incoming.size() > 1 && !block.reaches_call &&
                           block.live_in.size() + block.parameters.size() < registers_.general.size();
  if (drops_frame) {
    for (Node* value : std::exchange(to.slots, {})) {
      if (value != nullptr && to.register_of(value) == kNowhere) homeless.push_back(value);
    }
    to.has_frame = false;
  }
  for (Node* value : homeless) {
    const Location location = free_register(to, *value);
    to.at(location != kNowhere ? location : to.free_slot()) = value;
    to.has_frame = to.has_frame || location == kNowhere;
  }
  return to;
}

std::vector<Move> Allocator::moves_between(const Placement& from, const Edge& edge, const Placement& to) {
  std::vector<Move> moves;
  each_occupied(to, [&](Location location, const Node* value) {
    if (value->op == Op::Parameter && value->owner == edge.target) {
      value = edge.arguments[static_cast<size_t>(value->immediate)];
    }
    const size_t slot = location - kFirstSlot;
    const bool is_there = is_register(location) ? from.registers[location] == value
                                                : slot < from.slots.size() && from.slots[slot] == value;
    if (!is_there) moves.push_back({location, from.find(value), value});
  });
  return moves;
}

void Allocator::conform(const Placement& from, std::vector<Move> moves, const Placement& to) {
  frame_words = std::max(frame_words, to.slots.size());
  if (to.has_frame && !from.has_frame) target_.push_frame();
  perform(std::move(moves));
  if (from.has_frame && !to.has_frame) target_.pop_frame();
}

void Allocator::perform(std::vector<Move> moves) {
  std::erase_if(moves, [](const Move& move) { return move.to == move.from; });
  while (!moves.empty()) {
    const auto is_read = [&](Location location) {
      return std::ranges::any_of(moves, [&](const Move& other) { return other.from == location; });
    };
    const auto ready = std::ranges::find_if(moves, [&](const Move& move) { return !is_read(move.to); });
    if (ready == moves.end()) {
      // Only cycles are left. Setting one value aside opens its cycle.
      const Location blocked = moves.front().to;
      target_.move(registers_.spare, blocked);
      for (Move& move : moves) {
        if (move.from == blocked) move.from = registers_.spare;
      }
    } else if (ready->from == kNowhere) {
      target_.load_constant(ready->to, static_cast<uint64_t>(ready->value->immediate));
      moves.erase(ready);
    } else {
      target_.move(ready->to, ready->from);
      moves.erase(ready);
    }
  }
}

}  // namespace clause::jit
