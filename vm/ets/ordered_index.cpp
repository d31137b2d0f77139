// vm/ets/ordered_index.cpp: the index of an ordered_set: a B+ tree of the nodes in ordered_node.h.
//
// No leaf is empty unless it is the root. Sparse leaves are merged; a branch goes when its last child does.
// Threads: any number of readers, or one writer.
#include <algorithm>
#include <atomic>
#include <vector>

#include "vm/data/compare.h"
#include "vm/ets/index.h"
#include "vm/ets/key_order.h"
#include "vm/ets/ordered_node.h"
#include "vm/support/refusal.h"

namespace clause::ets {
namespace {

// Every level takes over ten times as many insertions to split as the one below, so no table gets this tall.
constexpr int kMaxHeight = 20;

struct Leaf : Node<Row*, 0> {
  Leaf* previous = nullptr;
  Leaf* next = nullptr;
};

// No key under the child is less than `bound`, and every key under the previous child is. A first child's is unused.
struct Child {
  Parcel bound;  // a copy, since the row that it came from may go
  void* node = nullptr;
  size_t keys = 0;  // under it
};
using Branch = Node<Child, 1>;

Term bound_of(const Child& child) { return child.bound.term(); }

size_t keys_under(const Branch& branch) {
  size_t keys = 0;
  for (const Child& child : std::span(branch.entries, branch.size)) keys += child.keys;
  return keys;
}

// An entry is wanted as soon as the codes have come, so all are fetched at once.
template <class AnyNode>
[[gnu::always_inline]] inline void prefetch_entries(const AnyNode& node) {
  constexpr size_t kCacheLine = 64;
#pragma GCC unroll 16
  for (size_t offset = 0; offset < sizeof node.entries; offset += kCacheLine) {
    __builtin_prefetch(reinterpret_cast<const char*>(node.entries) + offset);
  }
}

// A point in the order of keys: just before a key or the range of a pattern, or just after it.
template <bool kIsPattern>
struct Boundary {
  Term term;
  const SortKey& low;
  const SortKey& high;
  bool after;
  bool met_equal = false;  // in the latest search

  // The first position whose key does not precede the boundary.
  template <class Entry, size_t kFirstKeyed, class KeyOf>
  [[gnu::always_inline]] size_t search(const Node<Entry, kFirstKeyed>& node, KeyOf key_of) {
    auto [begin, end] = node.candidates(low, high);
    met_equal = begin < end && !kIsPattern && node.settles(low);
    if (met_equal) return after ? end : begin;
    // Keys often come in ascending order, so the last is tried first.
    for (size_t middle = end - 1; begin < end; middle = (begin + end) / 2) {
      const Term key = key_of(node.entries[middle]);
      const int order = kIsPattern ? compare_with_range(key, term) : compare(key, term);
      if (order == 0 && !kIsPattern) {
        met_equal = true;
        return after ? middle + 1 : middle;
      }
      const bool precedes = order < 0 || (order == 0 && after);
      begin = precedes ? middle + 1 : begin;
      end = precedes ? end : middle;
    }
    return begin;
  }
};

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
    free_branches();
    while (first_) {
      const std::unique_ptr<Leaf> leaf(std::exchange(first_, first_->next));
      __builtin_prefetch(first_);
      for (const Row* row : std::span(leaf->entries, leaf->size)) __builtin_prefetch(row);
      std::for_each_n(leaf->entries, leaf->size, Row::destroy_ring);
    }
  }

  Row** find(Key key) override {
    Path path;
    return locate(key.term, path);
  }

  Row*& claim(Key key) override {
    const SortKey bytes(key.term);
    Path path;
    if (Row** place = locate(key.term, bytes, path)) return *place;
    if (path.leaf->size == kFanOut) {
      split_leaf(path);
      locate(key.term, bytes, path);
    }
    path.leaf->insert(path.position, bytes, nullptr);
    count_along(path, 1);
    return path.leaf->entries[path.position];
  }

  Row* erase(Key key) override {
    Path path;
    Row** place = locate(key.term, path);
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
    Leaf* leaf = path.leaf;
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
    if (leaf != nullptr && found > 0)
      last_step = {number_, leaves_lost_, leaf, start.reverse ? position : position - 1};
    return found;
  }

  size_t words() const override {
    return (sizeof(OrderedIndex) + leaves_ * sizeof(Leaf) + branches_ * sizeof(Branch)) / sizeof(Term);
  }

  size_t keys() const { return keys_; }

  // Leaves the index empty.
  void give_up_leaves(std::vector<Leaf*>& leaves) {
    if (keys_ == 0) return;
    free_branches();
    ++leaves_lost_;
    for (Leaf* leaf = first_; leaf != nullptr; leaf = leaf->next) leaves.push_back(leaf);
    root_ = first_ = last_ = new Leaf;
    height_ = 0;
    keys_ = 0;
    leaves_ = 1;
    branches_ = 0;
  }

  // Its keys follow all that the index has.
  void append_leaf(Leaf* leaf) {
    leaf->previous = leaf->next = nullptr;
    if (keys_ == 0) {
      ++leaves_lost_;
      delete first_;
      root_ = first_ = last_ = leaf;
      keys_ = leaf->size;
      return;
    }
    Path path;
    descend_to_rank(keys_, path);
    count_along(path, static_cast<ptrdiff_t>(leaf->size));
    add_leaf(path, leaf);
  }

private:
  auto key_of_row() const {
    return [this](const Row* row) { return row->key(key_index_); };
  }

  void free_branches() {
    std::vector<void*> level;
    if (height_ > 0) level.push_back(root_);
    for (int depth = 0; depth < height_; ++depth) {
      std::vector<void*> below;
      for (void* node : level) {
        const std::unique_ptr<Branch> branch(static_cast<Branch*>(node));
        for (const Child& child : std::span(branch->entries, branch->size)) below.push_back(child.node);
      }
      level = std::move(below);
    }
  }

  // Gives true if the leaf has the boundary's key.
  template <bool kIsPattern>
  [[gnu::always_inline]] bool descend(Boundary<kIsPattern> boundary, Path& path) const {
    void* node = root_;
    for (int depth = 0; depth < height_; ++depth) {
      auto* branch = static_cast<Branch*>(node);
      if (depth > 1) prefetch_entries(*branch);  // the first levels stay in the cache
      const size_t position = boundary.search(*branch, bound_of) - 1;
      path.steps[depth] = {branch, position};
      node = branch->entries[position].node;
    }
    path.leaf = static_cast<Leaf*>(node);
    prefetch_entries(*path.leaf);
    path.position = boundary.search(*path.leaf, key_of_row());
    return boundary.met_equal;
  }

  void count_along(const Path& path, ptrdiff_t change) {
    keys_ += change;
    for (const auto [branch, position] : std::span(path.steps, height_)) branch->entries[position].keys += change;
  }

  void descend_to_rank(size_t rank, Path& path) const {
    void* node = root_;
    for (int depth = 0; depth < height_; ++depth) {
      auto* branch = static_cast<Branch*>(node);
      size_t position = 0;
      for (; rank >= branch->entries[position].keys && position + 1 < branch->size; ++position) {
        rank -= branch->entries[position].keys;
      }
      path.steps[depth] = {branch, position};
      node = branch->entries[position].node;
    }
    path.leaf = static_cast<Leaf*>(node);
    path.position = rank;
  }

  // Leaves the path just after the key, or where the key would go.
  Row** locate(Term key, const SortKey& bytes, Path& path) const {
    return descend<false>({key, bytes, bytes, true}, path) ? &path.leaf->entries[path.position - 1] : nullptr;
  }

  // So few keys are compared sooner than one is spelled. Tables of locks or pending requests seldom have more.
  bool has_few_keys() const { return height_ == 0 && keys_ <= 3; }

  // Passes the keys that `precedes` holds for, which come first.
  template <class Precedes>
  [[gnu::always_inline]] void pass_few_keys(Path& path, Precedes precedes) const {
    path.leaf = first_;
    path.position = 0;
    while (path.position < first_->size && precedes(key_of_row()(first_->entries[path.position]))) ++path.position;
  }

  Row** locate(Term key, Path& path) const {
    if (!has_few_keys()) return locate(key, SortKey(key), path);
    bool is_found = false;
    pass_few_keys(path, [&](Term other) {
      const int order = is_found ? 1 : compare(other, key);
      is_found = is_found || order == 0;
      return order <= 0;
    });
    return is_found ? &first_->entries[path.position - 1] : nullptr;
  }

  // A walk from key to key asks for the key that it was just given. Any place that still holds that key will do, so the
  // place needs no care but that its leaf is still there.
  struct LastStep {
    uint64_t index_number;
    uint64_t leaves_lost;
    Leaf* leaf;
    size_t position;
  };
  static inline constinit thread_local LastStep last_step{};

  // Most walks go forwards.
  static void prefetch_ahead(const Leaf& leaf, size_t position) {
    constexpr size_t kRowsAhead = 6;
    if (position + kRowsAhead < leaf.size) {
      leaf.entries[position + kRowsAhead]->prefetch();
    } else if (leaf.next != nullptr) {
      leaf.next->entries[std::min(position + kRowsAhead - leaf.size, leaf.next->size - 1)]->prefetch();
    }
  }

  bool is_at_last_step(Term key, Path& path) const {
    const auto [index_number, leaves_lost, leaf, position] = last_step;
    if (index_number != number_ || leaves_lost != leaves_lost_) return false;
    if (position >= leaf->size || !same(key_of_row()(leaf->entries[position]), key)) return false;
    path.leaf = leaf;
    path.position = position + 1;
    prefetch_ahead(*leaf, position);
    return true;
  }

  void seek(const Start& start, Path& path) const {
    const Term term = start.key.term;
    if (start.at == Start::At::after_key) {
      if ((is_at_last_step(term, path) || locate(term, path)) && start.reverse) --path.position;
    } else if (start.at == Start::At::pattern && has_few_keys()) {
      pass_few_keys(path, [&](Term key) { return compare_with_range(key, term) < (start.reverse ? 1 : 0); });
    } else if (start.at == Start::At::pattern) {
      descend<true>({term, SortKey::lowest_for(term), SortKey::highest_for(term), start.reverse}, path);
    } else if (start.at == Start::At::rank) {
      descend_to_rank(start.key.code, path);
    } else {
      path.leaf = start.reverse ? last_ : first_;
      path.position = start.reverse ? last_->size : 0;
    }
  }

  void split_leaf(const Path& path) {
    const RefusalScope scope(Refusals::forbidden);  // stopping halfway would lose rows
    Leaf* left = path.leaf;
    auto* right = new Leaf;
    // Keys often come in ascending order, and would otherwise leave every leaf half empty.
    const bool appending = left == last_ && path.position == kFanOut;
    left->move_tail(appending ? kFanOut - 1 : kFanOut / 2, *right);
    left->sharpen(key_of_row());
    right->sharpen(key_of_row());
    add_leaf(path, right);
  }

  // Puts the leaf after the one that the path leads to. Its keys have been counted as that one's.
  void add_leaf(const Path& path, Leaf* leaf) {
    ++leaves_;
    leaf->previous = path.leaf;
    leaf->next = std::exchange(path.leaf->next, leaf);
    (leaf->next ? leaf->next->previous : last_) = leaf;
    add_child(path, {Parcel(leaf->entries[0]->key(key_index_)), leaf, leaf->size});
  }

  static void insert_child(Branch& branch, size_t position, Child child) {
    const SortKey bytes(bound_of(child));
    branch.insert(position, bytes, std::move(child));
    branch.sharpen(bound_of);
  }

  // Splits full branches on the way up.
  void add_child(const Path& path, Child child) {
    for (int depth = height_ - 1; depth >= 0; --depth) {
      const auto [branch, position] = path.steps[depth];
      branch->entries[position].keys -= child.keys;
      if (branch->size < kFanOut) return insert_child(*branch, position + 1, std::move(child));
      constexpr size_t kHalf = kFanOut / 2;
      auto* right = new Branch;
      ++branches_;
      branch->move_tail(kHalf, *right);
      insert_child(position < kHalf ? *branch : *right, position % kHalf + 1, std::move(child));
      (position < kHalf ? right : branch)->sharpen(bound_of);
      child = {std::move(right->entries[0].bound), right, keys_under(*right)};
    }
    auto* root = new Branch;
    ++branches_;
    root->insert(0, SortKey(Term::nil()), {Parcel(), root_, keys_ - child.keys});
    insert_child(*root, 1, std::move(child));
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
    ++leaves_lost_;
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

  static inline constinit std::atomic<uint64_t> latest_number{0};
  const uint64_t number_ = ++latest_number;  // unlike an address, never that of an earlier index
  uint64_t leaves_lost_ = 0;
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

std::vector<size_t> deal_evenly(std::span<Index* const> indexes) {
  std::vector<Leaf*> leaves;
  for (Index* index : indexes) static_cast<OrderedIndex*>(index)->give_up_leaves(leaves);
  const size_t takers = std::min(indexes.size(), leaves.size());
  for (size_t number = 0; number < leaves.size(); ++number) {
    static_cast<OrderedIndex*>(indexes[number * takers / leaves.size()])->append_leaf(leaves[number]);
  }
  std::vector<size_t> sizes(indexes.size());
  std::ranges::transform(indexes, sizes.begin(),
                         [](Index* index) { return static_cast<OrderedIndex*>(index)->keys(); });
  return sizes;
}

}  // namespace clause::ets
