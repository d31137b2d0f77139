// vm/data/map_walk.h: a walk over a map that can stop, and go on later from a small integer.
//
// That position is the way to a slot of the trie, so it is found again in a few steps however the keys are spread.
// Threads: any that may read the map.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>

#include "vm/data/hash_trie.h"

namespace clause {

// Forwards is the order of MapIterator.
enum class MapOrder : uint8_t { forwards, backwards };

namespace detail {

template <MapOrder Order, class Visit>
class MapWalk {
public:
  MapWalk(size_t count, Visit visit) : left_(static_cast<int64_t>(count)), visit_(visit) {}

  [[gnu::always_inline]] void visit_row(const Term* keys, const Term* values, size_t count, size_t stride) {
    const auto entry = [=](size_t done) {
      const size_t offset = stride * (Order == MapOrder::forwards ? done : count - 1 - done);
      return MapEntry{keys[offset], values[offset]};
    };
    if constexpr (std::invocable<Visit, MapEntry>) {
      for (size_t done = 0; done < count; ++done) visit_(entry(done));
    } else {
      visit_(count, entry);
    }
    left_ -= static_cast<int64_t>(count);
  }

  // `position` is that of the first slot to visit. Gives the position of the first that is left, or zero.
  uint64_t visit_node(const trie::Node& node, unsigned level, uint64_t position) {
    constexpr bool kForwards = Order == MapOrder::forwards;
    const unsigned shift = 64 - trie::kSlotBits * (level + 1);
    uint32_t used = slots_from(node, position >> shift & (trie::kSlots - 1));
    if (used == 0) return 0;
    const auto next_bit = [&used] { return kForwards ? std::countr_zero(used) : std::bit_width(used) - 1; };
    const unsigned first_slot = next_bit() / 2;
    // Going backwards, this is the end of the next slot's words.
    const Term* words = node.words + node.offset(first_slot) + (kForwards ? 0 : node.width(first_slot));
    while (used != 0) {
      const unsigned bit = next_bit();
      used ^= uint32_t{1} << bit;
      const bool is_entry = bit % 2 != 0;
      const bool stops = left_ <= 0 && shift > 0;
      if (is_entry && !stops) {
        if (!kForwards) words -= trie::kEntryWidth;
        visit_row(words, words + 1, 1, 0);
        if (kForwards) words += trie::kEntryWidth;
        continue;
      }
      const uint64_t node_position = position >> shift >> trie::kSlotBits << trie::kSlotBits << shift;
      const unsigned turn = kForwards ? bit / 2 : trie::kSlots - 1 - bit / 2;
      const uint64_t slot_position = std::max(position, node_position | uint64_t{turn} << shift);
      if (stops) return slot_position;
      if (const uint64_t rest = visit_child(kForwards ? *words++ : *--words, level + 1, slot_position)) return rest;
    }
    return 0;
  }

private:
  // Most children hold only a few entries, and are visited whole.
  [[gnu::always_inline]] uint64_t visit_child(Term child, unsigned level, uint64_t position) {
    const trie::Node node = trie::Node::of(child);
    const bool is_at_start = level == trie::kLevels || position << trie::kSlotBits * level == 0;
    if (!is_at_start || (node.widths & trie::kChildBits) != 0) return visit_node(node, level, position);
    visit_row(node.words, node.words + 1, node.size / trie::kEntryWidth, trie::kEntryWidth);
    return 0;
  }

  // The widths of the slots whose turn is that one or later. Each slot in use has one bit set.
  static uint32_t slots_from(const trie::Node& node, unsigned turn) {
    return node.widths & (Order == MapOrder::forwards ? UINT32_MAX << 2 * turn : UINT32_MAX >> 2 * turn);
  }

  int64_t left_;
  Visit visit_;
};

}  // namespace detail

// Visits about `count` entries, at least one, from a position on; or all of a flat map. Positions start at zero, and
// fit a small integer. Gives the next, or zero at the end.
//
// `visit` takes an entry. To allocate for several at once, it may instead take a count and a function from 0, 1 and so
// on to the entries.
template <MapOrder Order, class Visit>
size_t walk_map(Term map, size_t position, size_t count, Visit visit) {
  detail::MapWalk<Order, Visit> walk(count, visit);
  if (map.kind() != Kind::flat_map) {
    // A walk never stops in the last level, so its bits are left out.
    return walk.visit_node(trie::Node::of(map), 0, uint64_t{position} << trie::kSlotBits) >> trie::kSlotBits;
  }
  auto& flat = map.as<FlatMap>();
  walk.visit_row(flat.keys.words() + 1, flat.values(), flat.size(), 1);
  return 0;
}

}  // namespace clause
