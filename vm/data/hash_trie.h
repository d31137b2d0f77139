// vm/data/hash_trie.h: the form of a map of more than FlatMap::kMaxSize keys. Only the map code needs this.
//
// Each level of the trie sorts keys into 16 slots by the next four bits of their hash, from the top. A slot is empty,
// or holds one word (a child node) or two (a key and its value). A node stores the slots' words side by side, after a
// small that gives each slot's width in two bits:
//
//   hash_map   header, size, widths, words...     the root
//   map_node   header, widths, words...
//
// Invariants, which give equal maps equal shapes:
//   1. A child node holds at least two keys.
//   2. Keys whose whole hash is equal meet in a node at kLevels, whose widths are zero and whose keys are in order.
//
// Threads: the one that owns the heap.
#pragma once

#include "vm/data/maps.h"

namespace clause::trie {

inline constexpr unsigned kSlotBits = 4, kSlots = 1 << kSlotBits, kLevels = 64 / kSlotBits;
inline constexpr unsigned kChildWidth = 1, kEntryWidth = 2;
// The widths of a node that is all children; also the bits that only a child sets.
inline constexpr uint32_t kChildBits = 0x55555555;

struct Node {
  // Of a root or a map_node.
  static Node of(Term node) {
    const size_t prefix = node.kind() == Kind::hash_map ? 2 : 1;
    return {node.words() + prefix + 1, static_cast<uint32_t>(node.words()->header_size() - prefix),
            static_cast<uint32_t>(node.words()[prefix].as_small())};
  }

  unsigned width(unsigned slot) const { return widths >> 2 * slot & 3; }

  // The sum of the widths of the earlier slots.
  unsigned offset(unsigned slot) const {
    if (widths == kChildBits) return slot;
    uint32_t sums = widths & ((uint32_t{1} << 2 * slot) - 1);
    sums = (sums & 0x33333333) + (sums >> 2 & 0x33333333);
    return ((sums + (sums >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
  }

  const Term* words;
  uint32_t size;
  uint32_t widths;
};

Term get(Term map, Term key);

// With only_replace, a key that is absent gives none(). With only_add, one that is present keeps its value.
enum class Change : uint8_t { any, only_replace, only_add };
Term put(Heap& heap, Term map, Term key, Term value, Change change);

// These two may give a trie that is small enough to be flat, which the caller must then make it.
Term remove(Heap& heap, Term map, Term key, Term& removed);
Term build(Heap& heap, std::span<const Term> keys_and_values);

Term merge(Heap& heap, Term left, Term right);

}  // namespace clause::trie
