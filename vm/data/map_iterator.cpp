// vm/data/map_iterator.cpp: MapIterator, which maps.h declares.
#include "vm/data/hash_trie.h"

namespace clause {

MapIterator::MapIterator(Term map) {
  static_assert(kMaxDepth == trie::kLevels + 1);
  if (map.kind() != Kind::flat_map) {
    enter(map);
    advance_in_trie();
  } else if (auto& flat = map.as<FlatMap>(); flat.size() > 0) {
    key_ = flat.keys.words() + 1;
    value_offset_ = flat.values() - key_;
    flat_keys_left_ = static_cast<uint32_t>(flat.size() - 1);
  }
}

void MapIterator::enter(Term node) {
  const auto [words, size, widths] = trie::Node::of(node);
  path_[depth_++] = {words, words + size, widths};
}

void MapIterator::advance_in_trie() {
  while (depth_ > 0) {
    NodeRest& rest = path_[depth_ - 1];
    if (rest.next == rest.end) {
      --depth_;
      continue;
    }
    // Each slot in use has one bit set. A node of collisions has none.
    const bool is_child = (rest.widths & (0 - rest.widths) & trie::kChildBits) != 0;
    rest.widths &= rest.widths - 1;
    if (!is_child) {
      key_ = rest.next;
      rest.next += trie::kEntryWidth;
      return;
    }
    enter(*rest.next++);
  }
  key_ = nullptr;
}

}  // namespace clause
