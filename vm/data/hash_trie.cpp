// vm/data/hash_trie.cpp: finding, changing, building and merging hash tries. Recursion here is over the levels of one
// trie, of which there are at most kLevels.
#include "vm/data/hash_trie.h"

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "vm/data/compare.h"
#include "vm/data/hash.h"
#include "vm/support/short_copies.h"
#include "vm/term/shorthands.h"

namespace clause::trie {
namespace {

unsigned slot_of(uint64_t hash, unsigned level) { return hash >> (64 - kSlotBits * (level + 1)) & (kSlots - 1); }

// What a slot holds.
struct Content {
  static Content child(Term node) { return {{node, node}, kChildWidth}; }
  static Content entry(Term key, Term value) { return {{key, value}, kEntryWidth}; }
  static Content at(const Term* words, unsigned width) { return {{words[0], words[width - 1]}, width}; }

  Term words[2];
  unsigned width;
};

// Both give where the slots' words go, and the node in `node`.
[[gnu::always_inline]] inline Term* allocate_child(Heap& heap, uint32_t widths, size_t words, Term& node) {
  Term* object = heap.object(Kind::map_node, 1 + words);
  object[1] = Term::small(widths);
  node = Term::object(object);
  return object + 2;
}

[[gnu::always_inline]] inline Term* allocate_root(Heap& heap, uint32_t widths, size_t words, size_t keys, Term& node) {
  Term* object = heap.object(Kind::hash_map, 2 + words);
  object[1] = natural(keys);
  object[2] = Term::small(widths);
  node = Term::object(object);
  return object + 3;
}

// Collects a node's slots, in order.
class NodeBuilder {
public:
  void add(unsigned slot, const Content& content) {
    widths_ |= content.width << 2 * slot;
    words_[size_] = content.words[0];
    words_[size_ + 1] = content.words[1];
    size_ += content.width;
  }

  [[gnu::always_inline]] Content child(Heap& heap) const {
    Term node;
    copy_words(allocate_child(heap, widths_, size_, node), words_, size_);
    return Content::child(node);
  }

  Term root(Heap& heap, size_t keys) const {
    Term node;
    copy_words(allocate_root(heap, widths_, size_, keys, node), words_, size_);
    return node;
  }

private:
  Term words_[kSlots * kEntryWidth];
  uint32_t size_ = 0;
  uint32_t widths_ = 0;
};

struct Item {
  uint64_t hash;
  Term key;
  Term value;
};

// The slot at `level` for keys whose hashes are equal. Of keys that are the same, the last wins.
[[gnu::noinline]] Content build_collisions(Heap& heap, std::span<Item> items, unsigned level, size_t& keys) {
  const Item last = items.back();
  if (std::all_of(items.begin(), items.end(), [&](const Item& item) { return same(item.key, last.key); })) {
    ++keys;
    return Content::entry(last.key, last.value);
  }
  std::stable_sort(items.begin(), items.end(),
                   [](const Item& left, const Item& right) { return compare_keys(left.key, right.key) < 0; });
  std::vector<Term> words;
  for (const Item& item : items) {
    if (!words.empty() && same(words[words.size() - kEntryWidth], item.key)) words.resize(words.size() - kEntryWidth);
    words.insert(words.end(), {item.key, item.value});
  }
  keys += words.size() / kEntryWidth;
  Term node;
  copy_words(allocate_child(heap, 0, words.size(), node), words.data(), words.size());
  for (unsigned above = kLevels; above-- > level + 1;) {
    NodeBuilder parent;
    parent.add(slot_of(last.hash, above), Content::child(node));
    node = parent.child(heap).words[0];
  }
  return Content::child(node);
}

// The child, in a slot at `level`, for two different keys.
Term build_pair(Heap& heap, const Item& one, const Item& other, unsigned level) {
  if (one.hash == other.hash) {
    Item items[] = {one, other};
    size_t keys = 0;
    return build_collisions(heap, items, level, keys).words[0];
  }
  const Item& first = one.hash < other.hash ? one : other;
  const Item& second = one.hash < other.hash ? other : one;
  const unsigned first_slot = slot_of(first.hash, level + 1);
  const unsigned second_slot = slot_of(second.hash, level + 1);
  Term node;
  if (first_slot == second_slot) {
    const Term child = build_pair(heap, first, second, level + 1);
    *allocate_child(heap, kChildWidth << 2 * first_slot, kChildWidth, node) = child;
    return node;
  }
  const uint32_t widths = kEntryWidth << 2 * first_slot | kEntryWidth << 2 * second_slot;
  Term* words = allocate_child(heap, widths, size_t{2} * kEntryWidth, node);
  words[0] = first.key;
  words[1] = first.value;
  words[2] = second.key;
  words[3] = second.value;
  return node;
}

// Deals the items into slots, keeping their order. Items and `spare` change places at each level.
void build_node(Heap& heap, std::span<Item> items, Item* spare, unsigned level, NodeBuilder& node, size_t& keys) {
  std::array<uint32_t, kSlots> ends{};  // at first the counts, and then the starts
  uint32_t used = 0;
  for (const Item& item : items) {
    ++ends[slot_of(item.hash, level)];
    used |= 1U << slot_of(item.hash, level);
  }
  for (uint32_t start = 0; uint32_t& place : ends) start += std::exchange(place, start);
  for (const Item& item : items) spare[ends[slot_of(item.hash, level)]++] = item;

  for (size_t start = 0; used != 0; used &= used - 1) {
    const auto slot = static_cast<unsigned>(std::countr_zero(used));
    const std::span<Item> group(spare + start, spare + ends[slot]);
    if (group.size() == 1) {
      ++keys;
      node.add(slot, Content::entry(group[0].key, group[0].value));
    } else if (std::all_of(group.begin(), group.end(), [&](const Item& item) { return item.hash == group[0].hash; })) {
      node.add(slot, build_collisions(heap, group, level, keys));
    } else if (group.size() == 2) {
      keys += 2;
      node.add(slot, Content::child(build_pair(heap, group[0], group[1], level)));
    } else {
      NodeBuilder child;
      build_node(heap, group, items.data() + start, level + 1, child, keys);
      node.add(slot, child.child(heap));
    }
    start = ends[slot];
  }
}

// In a node at kLevels: where the key is, or would go.
unsigned collision_offset(const Node& node, Term key) {
  unsigned offset = 0;
  while (offset < node.size && compare_keys(node.words[offset], key) < 0) offset += kEntryWidth;
  return offset;
}

// The way from the root to where a key is, or would go.
class Path {
public:
  [[gnu::always_inline]] Path(Term map, Term key) : hash_(hash_term(key)) {
    for (Node node = Node::of(map);; ++level_) {
      Step& step = steps_[level_];
      step.node = node;
      if (level_ == kLevels) {
        step.offset = collision_offset(node, key);
        found_ = step.offset < node.size && same(node.words[step.offset], key);
        step.width = found_ ? kEntryWidth : 0;
        return;
      }
      const unsigned slot = slot_of(hash_, level_);
      step.offset = node.offset(slot);
      step.width = node.width(slot);
      if (step.width != kChildWidth) {
        found_ = step.width == kEntryWidth && same(node.words[step.offset], key);
        return;
      }
      node = Node::of(node.words[step.offset]);
    }
  }

  bool found() const { return found_; }
  Term key() const { return end()[0]; }
  Term value() const { return end()[1]; }

  // What the last slot holds once the key, which was not found, is added.
  [[gnu::always_inline]] Content with_new(Heap& heap, Term new_key, Term new_value) const {
    if (steps_[level_].width == 0) return Content::entry(new_key, new_value);
    return Content::child(build_pair(heap, {hash_term(key()), key(), value()}, {hash_, new_key, new_value}, level_));
  }

  // Copies the nodes on the way, with other content in the last slot.
  [[gnu::always_inline]] Term replace(Heap& heap, Content content, size_t keys) const {
    for (unsigned level = level_;; --level) {
      const auto& [node, offset, width] = steps_[level];
      const size_t size = node.size - width + content.width;
      uint32_t widths = node.widths;
      if (level < kLevels) widths ^= (width ^ content.width) << 2 * slot_of(hash_, level);

      // Two words are one entry or two children.
      if (size == kEntryWidth && (widths & kChildBits) == 0 && level > 0) {
        if (content.width == 0) content = Content::at(node.words + (offset == 0 ? width : 0), kEntryWidth);
        continue;
      }

      Term copy;
      Term* words =
          level == 0 ? allocate_root(heap, widths, size, keys, copy) : allocate_child(heap, widths, size, copy);
      if (content.width == width) {
        copy_words(words, node.words, size);
      } else {
        copy_words(words, node.words, offset);
        copy_words(words + offset + content.width, node.words + offset + width, node.size - offset - width);
      }
      if (content.width > 0) {
        words[offset] = content.words[0];
        words[offset + content.width - 1] = content.words[1];
      }
      if (level == 0) return copy;
      content = Content::child(copy);
    }
  }

private:
  struct Step {
    Node node;
    unsigned offset;
    unsigned width;
  };

  const Term* end() const { return steps_[level_].node.words + steps_[level_].offset; }

  uint64_t hash_;
  unsigned level_ = 0;
  bool found_ = false;
  Step steps_[kLevels + 1];
};

Item item_at(const Term* entry) { return {hash_term(entry[0]), entry[0], entry[1]}; }

// The content of a slot at `level`, seen as a node of the next level.
[[gnu::always_inline]] inline Node as_node(const Content& content, unsigned level) {
  if (content.width == kChildWidth) return Node::of(content.words[0]);
  if (level + 1 == kLevels) return {content.words, kEntryWidth, 0};
  return {content.words, kEntryWidth, kEntryWidth << 2 * slot_of(hash_term(content.words[0]), level + 1)};
}

[[gnu::noinline]] Content merge_collisions(Heap& heap, const Node& left, const Node& right, size_t& shared_keys) {
  std::vector<Item> items;
  for (const Node& node : {left, right}) {
    for (size_t at = 0; at < node.size; at += kEntryWidth) items.push_back({0, node.words[at], node.words[at + 1]});
  }
  size_t keys = 0;
  const Content merged = build_collisions(heap, items, kLevels - 1, keys);
  shared_keys += items.size() - keys;
  return merged;
}

// One of the two slots, at least, holds a child.
Term merge_children(Heap& heap, const Content& left, const Content& right, unsigned level, size_t& shared_keys);

[[gnu::always_inline]] inline void merge_nodes(Heap& heap, Node left, Node right, unsigned level, NodeBuilder& node,
                                               size_t& shared_keys) {
  for (uint32_t used = left.widths | right.widths; used != 0;) {
    const auto slot = static_cast<unsigned>(std::countr_zero(used)) / 2;
    used &= ~(uint32_t{3} << 2 * slot);
    const unsigned left_width = left.width(slot);
    const unsigned right_width = right.width(slot);
    const Term* one = std::exchange(left.words, left.words + left_width);
    const Term* other = std::exchange(right.words, right.words + right_width);
    if (left_width == 0 || right_width == 0) {
      node.add(slot, Content::at(left_width == 0 ? other : one, left_width | right_width));
    } else if (left_width == kChildWidth || right_width == kChildWidth) {
      const Term child =
          merge_children(heap, Content::at(one, left_width), Content::at(other, right_width), level, shared_keys);
      node.add(slot, Content::child(child));
    } else if (same(one[0], other[0])) {
      ++shared_keys;
      node.add(slot, Content::entry(other[0], other[1]));
    } else {
      node.add(slot, Content::child(build_pair(heap, item_at(one), item_at(other), level)));
    }
  }
}

Term merge_children(Heap& heap, const Content& left, const Content& right, unsigned level, size_t& shared_keys) {
  if (left.words[0].same_word(right.words[0])) {
    for (MapIterator entries(right.words[0]); !entries.done(); ++entries) ++shared_keys;
    return right.words[0];
  }
  if (level + 1 == kLevels) {
    return merge_collisions(heap, as_node(left, level), as_node(right, level), shared_keys).words[0];
  }
  NodeBuilder node;
  merge_nodes(heap, as_node(left, level), as_node(right, level), level + 1, node, shared_keys);
  return node.child(heap).words[0];
}

}  // namespace

Term get(Term map, Term key) {
  uint64_t hash = hash_term(key);
  Node node = Node::of(map);
  for (unsigned level = 0; level < kLevels; ++level, hash <<= kSlotBits) {
    const unsigned slot = slot_of(hash, 0);
    const unsigned width = node.width(slot);
    if (width == 0) return Term::none();
    const Term* words = node.words + node.offset(slot);
    if (width == kEntryWidth) return same(words[0], key) ? words[1] : Term::none();
    const Term* child = words[0].words();
    node = {child + 2, static_cast<uint32_t>(child[0].header_size() - 1), static_cast<uint32_t>(child[1].as_small())};
  }
  for (size_t offset = 0; offset < node.size; offset += kEntryWidth) {
    if (same(node.words[offset], key)) return node.words[offset + 1];
  }
  return Term::none();
}

Term put(Heap& heap, Term map, Term key, Term value, Change change) {
  const Path path(map, key);
  if (path.found()) {
    if (change == Change::only_add || path.value().same_word(value)) return map;
    return path.replace(heap, Content::entry(path.key(), value), map_size(map));
  }
  if (change == Change::only_replace) return Term::none();
  return path.replace(heap, path.with_new(heap, key, value), map_size(map) + 1);
}

Term remove(Heap& heap, Term map, Term key, Term& removed) {
  const Path path(map, key);
  removed = path.found() ? path.value() : Term::none();
  return path.found() ? path.replace(heap, {}, map_size(map) - 1) : map;
}

Term build(Heap& heap, std::span<const Term> keys_and_values) {
  const size_t count = keys_and_values.size() / 2;
  Item few[8 * FlatMap::kMaxSize];
  const auto many = 2 * count > std::size(few) ? std::make_unique_for_overwrite<Item[]>(2 * count) : nullptr;
  Item* const items = many ? many.get() : few;
  for (size_t index = 0; index < count; ++index) {
    const Term key = keys_and_values[2 * index];
    items[index] = {hash_term(key), key, keys_and_values[2 * index + 1]};
  }
  NodeBuilder root;
  size_t keys = 0;
  build_node(heap, {items, count}, items + count, 0, root, keys);
  return root.root(heap, keys);
}

Term merge(Heap& heap, Term left, Term right) {
  NodeBuilder root;
  size_t shared_keys = 0;
  merge_nodes(heap, Node::of(left), Node::of(right), 0, root, shared_keys);
  return root.root(heap, map_size(left) + map_size(right) - shared_keys);
}

}  // namespace clause::trie
