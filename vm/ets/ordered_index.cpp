// vm/ets/ordered_index.cpp: the index of an ordered_set: a B+ tree that searches abbreviated keys (key_order.h) and
// compares terms only where those tie.
//
// No leaf is empty unless it is the root. Sparse leaves are merged; a branch goes when its last child does.
// Threads: any number of readers, or one writer.
#include <algorithm>
#include <vector>

#include "vm/data/compare.h"
#include "vm/ets/index.h"
#include "vm/ets/key_order.h"

namespace clause::ets {
namespace {

constexpr size_t kFanOut = 32;
// Every level takes over ten times as many insertions to split as the one below, so no table gets this tall.
constexpr int kMaxHeight = 20;

template <class Entry>
struct Node {
  void insert(size_t position, uint64_t code, Entry entry) {
    std::move_backward(codes + position, codes + size, codes + size + 1);
    std::move_backward(entries + position, entries + size, entries + size + 1);
    codes[position] = code;
    entries[position] = std::move(entry);
    ++size;
  }

  void remove(size_t position) {
    std::move(codes + position + 1, codes + size, codes + position);
    std::move(entries + position + 1, entries + size, entries + position);
    entries[--size] = Entry();
  }

  // Appends the entries from `first` on to the other node.
  void move_tail(size_t first, Node& other) {
    std::move(codes + first, codes + size, other.codes + other.size);
    std::move(entries + first, entries + size, other.entries + other.size);
    other.size += std::exchange(size, first) - first;
  }

  size_t size = 0;
  uint64_t codes[kFanOut];
  Entry entries[kFanOut];
};

struct Leaf : Node<Row*> {
  Leaf* previous = nullptr;
  Leaf* next = nullptr;
};

// No key under the child is less than `bound`, and every key under the previous child is. A first child's is unused.
struct Child {
  Parcel bound;  // a copy, since the row that it came from may go
  void* node = nullptr;
  size_t keys = 0;  // under it
};
using Branch = Node<Child>;

size_t keys_under(const Branch& branch) {
  size_t keys = 0;
  for (const Child& child : std::span(branch.entries, branch.size)) keys += child.keys;
  return keys;
}

// A point in the order of keys. Those whose codes lie in [low, high] are placed by `precedes`.
template <class Precedes>
struct Boundary {
  uint64_t low, high;
  Precedes precedes;

  // The first position from `first` on whose key does not precede the boundary.
  template <class Entry, class KeyOf>
  size_t search(const Node<Entry>& node, size_t first, KeyOf key_of) const {
    // Counting beats a binary search at this size: there is no branch to mispredict, and the loads overlap.
    size_t begin = first;
    for (size_t position = first; position < node.size; ++position) begin += node.codes[position] < low;
    size_t end = begin;
    while (end < node.size && node.codes[end] <= high) ++end;
    const auto entry_precedes = [&](const Entry& entry) { return precedes([&] { return key_of(entry); }); };
    return std::partition_point(node.entries + begin, node.entries + end, entry_precedes) - node.entries;
  }
};

// Just before the key, or just after it.
auto boundary_at(const Key& key, bool after) {
  const auto precedes = [&key, after](auto other) { return key.exact ? after : compare(other(), key.term) < after; };
  return Boundary<decltype(precedes)>{key.code, key.code, precedes};
}

auto boundary_at_pattern(Term pattern, bool after) {
  const auto precedes = [=](auto other) { return compare_with_range(other(), pattern) < after; };
  const CodeRange range = code_range(pattern);
  return Boundary<decltype(precedes)>{range.low, range.high, precedes};
}

struct Path {
  struct Step {
    Branch* branch;
    size_t position;
  };
  Step steps[kMaxHeight];  // from the root down
  Leaf* leaf;
  size_t position;
};

class OrderedIndex final : public Index {
public:
  explicit OrderedIndex(size_t key_index) : key_index_(key_index), first_(new Leaf), last_(first_), root_(first_) {}

  ~OrderedIndex() override {
    std::vector<void*> level = {root_};
    for (int depth = 0; depth < height_; ++depth) {
      std::vector<void*> below;
      for (void* node : level) {
        const std::unique_ptr<Branch> branch(static_cast<Branch*>(node));
        for (const Child& child : std::span(branch->entries, branch->size)) below.push_back(child.node);
      }
      level = std::move(below);
    }
    while (first_) {
      const std::unique_ptr<Leaf> leaf(std::exchange(first_, first_->next));
      std::for_each_n(leaf->entries, leaf->size, Row::destroy_ring);
    }
  }

  Row** find(const Key& key) override {
    Path path;
    return locate(key, path);
  }

  Row*& claim(const Key& key) override {
    Path path;
    if (Row** place = locate(key, path)) return *place;
    if (path.leaf->size == kFanOut) {
      split_leaf(path);
      locate(key, path);
    }
    path.leaf->insert(path.position, key.code, nullptr);
    count_along(path, 1);
    return path.leaf->entries[path.position];
  }

  Row* erase(const Key& key) override {
    Path path;
    Row** place = locate(key, path);
    if (!place) return nullptr;
    Row* ring = *place;
    path.leaf->remove(path.position - 1);
    count_along(path, -1);
    if (height_ > 0 && path.leaf->size < kFanOut / 4) merge_leaf(path);
    return ring;
  }

  size_t collect(const Start& start, std::span<Row*> rings) const override {
    Path path;
    seek(start, path);
    const Leaf* leaf = path.leaf;
    size_t position = path.position;
    size_t found = 0;
    while (leaf && found < rings.size()) {
      if (start.reverse ? position > 0 : position < leaf->size) {
        rings[found++] = leaf->entries[start.reverse ? --position : position++];
      } else {
        leaf = start.reverse ? leaf->previous : leaf->next;
        position = start.reverse && leaf ? leaf->size : 0;
      }
    }
    return found;
  }

  size_t words() const override {
    return (sizeof(OrderedIndex) + leaves_ * sizeof(Leaf) + branches_ * sizeof(Branch)) / sizeof(Term);
  }

private:
  template <class Precedes>
  void descend(const Boundary<Precedes>& boundary, Path& path) const {
    void* node = root_;
    for (int depth = 0; depth < height_; ++depth) {
      auto* branch = static_cast<Branch*>(node);
      const size_t position = boundary.search(*branch, 1, [](const Child& child) { return child.bound.term(); }) - 1;
      path.steps[depth] = {branch, position};
      node = branch->entries[position].node;
    }
    path.leaf = static_cast<Leaf*>(node);
    path.position = boundary.search(*path.leaf, 0, [this](const Row* row) { return row->key(key_index_); });
  }

  void count_along(const Path& path, int change) {
    keys_ += change;
    for (const auto [branch, position] : std::span(path.steps, height_)) branch->entries[position].keys += change;
  }

  // Leaves only the path's leaf and position set.
  void descend_to_rank(size_t rank, Path& path) const {
    void* node = root_;
    for (int depth = 0; depth < height_; ++depth) {
      const auto* branch = static_cast<Branch*>(node);
      const Child* child = branch->entries;
      for (; rank >= child->keys && child != &branch->entries[branch->size - 1]; ++child) rank -= child->keys;
      node = child->node;
    }
    path.leaf = static_cast<Leaf*>(node);
    path.position = rank;
  }

  // Leaves the path just after the key, or where the key would go.
  Row** locate(const Key& key, Path& path) const {
    descend(boundary_at(key, true), path);
    if (path.position == 0 || path.leaf->codes[path.position - 1] != key.code) return nullptr;
    Row** place = &path.leaf->entries[path.position - 1];
    return key.exact || equal((*place)->key(key_index_), key.term) ? place : nullptr;
  }

  void seek(const Start& start, Path& path) const {
    if (start.at == Start::At::after_key) {
      descend(boundary_at(start.key, !start.reverse), path);
    } else if (start.at == Start::At::pattern) {
      descend(boundary_at_pattern(start.key.term, start.reverse), path);
    } else if (start.at == Start::At::rank) {
      descend_to_rank(start.key.code, path);
    } else {
      path.leaf = start.reverse ? last_ : first_;
      path.position = start.reverse ? last_->size : 0;
    }
  }

  void split_leaf(const Path& path) {
    Leaf* left = path.leaf;
    auto* right = new Leaf;
    ++leaves_;
    // Keys often come in ascending order, and would otherwise leave every leaf half empty.
    const bool appending = left == last_ && path.position == kFanOut;
    left->move_tail(appending ? kFanOut - 1 : kFanOut / 2, *right);
    right->previous = left;
    right->next = std::exchange(left->next, right);
    (right->next ? right->next->previous : last_) = right;
    add_child(path, right->codes[0], {Parcel(right->entries[0]->key(key_index_)), right, right->size});
  }

  // Puts the child after the one that the path leads to, whose keys it has taken. Splits full branches on the way up.
  void add_child(const Path& path, uint64_t code, Child child) {
    for (int depth = height_ - 1; depth >= 0; --depth) {
      const auto [branch, position] = path.steps[depth];
      branch->entries[position].keys -= child.keys;
      if (branch->size < kFanOut) {
        branch->insert(position + 1, code, std::move(child));
        return;
      }
      constexpr size_t kHalf = kFanOut / 2;
      auto* right = new Branch;
      ++branches_;
      branch->move_tail(kHalf, *right);
      (position < kHalf ? branch : right)->insert(position % kHalf + 1, code, std::move(child));
      code = right->codes[0];
      child = {std::move(right->entries[0].bound), right, keys_under(*right)};
    }
    auto* root = new Branch;
    ++branches_;
    root->insert(0, 0, {Parcel(), root_, keys_ - child.keys});
    root->insert(1, code, std::move(child));
    root_ = root;
    ++height_;
  }

  void merge_leaf(Path& path) {
    auto& [parent, position] = path.steps[height_ - 1];
    Leaf* doomed = path.leaf;
    if (doomed->size > 0) {
      if (parent->size == 1) return;
      if (position == 0) doomed = static_cast<Leaf*>(parent->entries[++position].node);
      if (doomed->previous->size + doomed->size > kFanOut * 3 / 4) return;
      parent->entries[position - 1].keys += doomed->size;
      doomed->move_tail(0, *doomed->previous);
    }
    (doomed->previous ? doomed->previous->next : first_) = doomed->next;
    (doomed->next ? doomed->next->previous : last_) = doomed->previous;
    delete doomed;
    --leaves_;
    remove_child(path);
  }

  // The root has two children or more, so the removal of emptied branches stops below it.
  void remove_child(const Path& path) {
    int depth = height_ - 1;
    for (; path.steps[depth].branch->size == 1; --depth, --branches_) delete path.steps[depth].branch;
    path.steps[depth].branch->remove(path.steps[depth].position);
    for (; height_ > 0 && static_cast<Branch*>(root_)->size == 1; --height_, --branches_) {
      const std::unique_ptr<Branch> old_root(static_cast<Branch*>(root_));
      root_ = old_root->entries[0].node;
    }
  }

  const size_t key_index_;
  Leaf* first_;
  Leaf* last_;
  void* root_;
  int height_ = 0;  // levels of branches
  size_t keys_ = 0;
  size_t leaves_ = 1;
  size_t branches_ = 0;
};

}  // namespace

std::unique_ptr<Index> make_ordered_index(size_t key_index) { return std::make_unique<OrderedIndex>(key_index); }

}  // namespace clause::ets
