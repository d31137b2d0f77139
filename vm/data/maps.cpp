// vm/data/maps.cpp: flat maps, the change between them and tries, and iteration.
#include "vm/data/maps.h"

#include <algorithm>
#include <vector>

#include "vm/data/bitstrings.h"
#include "vm/data/compare.h"
#include "vm/data/hash_trie.h"
#include "vm/term/atoms.h"

namespace clause {
namespace {

constexpr size_t kAbsent = SIZE_MAX;

bool is_flat(Term map) { return map.kind() == Kind::flat_map; }

std::span<const Term> keys_of(const FlatMap& map) { return {map.keys.words() + 1, map.size()}; }

// Where the key is, or would go.
size_t position_of(std::span<const Term> keys, Term key) {
  const auto is_before = [key](Term other) {
    if (other.is_atom() && key.is_atom()) return compare_atoms(other, key) < 0;
    return compare_keys(other, key) < 0;
  };
  return static_cast<size_t>(std::partition_point(keys.begin(), keys.end(), is_before) - keys.begin());
}

// Of immediates alone, so that it is the same as another only word for word.
bool is_plain_tuple(Term term) {
  if (!term.is_tuple()) return false;
  const std::span<const Term> elements = Tuple(term).elements();
  return std::all_of(elements.begin(), elements.end(), [](Term element) { return element.is_immediate(); });
}

size_t find_plain_tuple(std::span<const Term> keys, Term key) {
  const Term* wanted = key.words();
  for (size_t index = 0; index < keys.size(); ++index) {
    if (!keys[index].is_object() || !keys[index].words()->same_word(*wanted)) continue;
    // From the end, since a tag at the front is usually common to all.
    size_t word = wanted->header_size();
    while (word > 0 && keys[index].words()[word].same_word(wanted[word])) --word;
    if (word == 0) return index;
  }
  return kAbsent;
}

size_t find_object_key(std::span<const Term> keys, Term key) {
  if (key.is_bitstring()) {
    const size_t bits = BitView::of(key).size;
    for (size_t index = 0; index < keys.size(); ++index) {
      const Term other = keys[index];
      if (other.is_bitstring() && BitView::of(other).size == bits && same(other, key)) return index;
    }
    return kAbsent;
  }
  if (is_plain_tuple(key)) return find_plain_tuple(keys, key);
  const size_t position = position_of(keys, key);
  return position < keys.size() && same(keys[position], key) ? position : kAbsent;
}

inline size_t find_key(std::span<const Term> keys, Term key) {
  if (!key.is_immediate()) return find_object_key(keys, key);
  for (size_t index = 0; index < keys.size(); ++index) {
    if (keys[index].same_word(key)) return index;
  }
  return kAbsent;
}

// A map whose keys and values the caller fills in.
struct NewFlatMap {
  NewFlatMap(Heap& heap, size_t size) {
    Term* words = heap.allocate(2 * size + 3);
    words[0] = Term::header(Kind::flat_map, size + 1);
    values = words + 2;
    Term* tuple = values + size;
    tuple[0] = Term::header(Kind::tuple, size);
    keys = tuple + 1;
    words[1] = Term::object(tuple);
    term = Term::object(words);
  }

  Term term;
  Term* keys;
  Term* values;
};

// The copy shares the keys.
Term copy_flat(Heap& heap, Term map) {
  const size_t words = map.words()->header_size() + 1;
  Term* copy = heap.allocate(words);
  std::copy_n(map.words(), words, copy);
  return Term::object(copy);
}

// A flat map in the making.
class SortedEntries {
public:
  SortedEntries() {}
  explicit SortedEntries(FlatMap& map) : size_(map.size()) {
    std::copy_n(keys_of(map).data(), size_, keys_);
    std::copy_n(map.values(), size_, values_);
  }

  // Gives false, and does nothing, if there is no room for another key.
  bool put(Term key, Term value) {
    // Keys often come in order.
    const bool is_last = size_ == 0 || compare_keys(keys_[size_ - 1], key) < 0;
    const size_t position = is_last ? size_ : position_of({keys_, size_ - 1}, key);
    if (is_last || !same(keys_[position], key)) {
      if (size_ == FlatMap::kMaxSize) return false;
      for (size_t index = size_++; index > position; --index) {
        keys_[index] = keys_[index - 1];
        values_[index] = values_[index - 1];
      }
      keys_[position] = key;
    }
    values_[position] = value;
    return true;
  }

  // The map of these entries and then those given.
  Term finish(Heap& heap, std::span<const Term> keys_and_values = {}) {
    for (; !keys_and_values.empty(); keys_and_values = keys_and_values.subspan(2)) {
      if (!put(keys_and_values[0], keys_and_values[1])) return overflow(heap, keys_and_values);
    }
    const NewFlatMap map(heap, size_);
    std::copy_n(keys_, size_, map.keys);
    std::copy_n(values_, size_, map.values);
    return map.term;
  }

private:
  Term overflow(Heap& heap, std::span<const Term> keys_and_values) const {
    std::vector<Term> all;
    all.reserve(2 * size_ + keys_and_values.size());
    for (size_t index = 0; index < size_; ++index) all.insert(all.end(), {keys_[index], values_[index]});
    all.insert(all.end(), keys_and_values.begin(), keys_and_values.end());
    return trie::build(heap, all);
  }

  Term keys_[FlatMap::kMaxSize];
  Term values_[FlatMap::kMaxSize];
  size_t size_ = 0;
};

Term flatten_if_small(Heap& heap, Term map) {
  if (map_size(map) > FlatMap::kMaxSize) return map;
  SortedEntries entries;
  for (const auto [key, value] : Map(map)) entries.put(key, value);
  return entries.finish(heap);
}

Term with_value(Heap& heap, Term map, size_t index, Term value) {
  if (map.as<FlatMap>().values()[index].same_word(value)) return map;
  const Term copy = copy_flat(heap, map);
  copy.as<FlatMap>().values()[index] = value;
  return copy;
}

void copy_inserting(const Term* source, size_t size, Term* target, size_t position, Term inserted) {
  for (size_t index = 0; index < size; ++index) target[index + (index >= position ? 1 : 0)] = source[index];
  target[position] = inserted;
}

void copy_omitting(const Term* source, size_t size, Term* target, size_t position) {
  for (size_t index = 0; index + 1 < size; ++index) target[index] = source[index + (index >= position ? 1 : 0)];
}

// Gives none() if a key is absent, and that key in `missing`.
Term update_flat(Heap& heap, Term map, std::span<const Term> keys_and_values, Term& missing) {
  const std::span<const Term> keys = keys_of(map.as<FlatMap>());
  const Term copy = copy_flat(heap, map);
  for (size_t at = 0; at < keys_and_values.size(); at += 2) {
    const size_t index = find_key(keys, keys_and_values[at]);
    if (index == kAbsent) {
      heap.retract(copy.words());
      missing = keys_and_values[at];
      return Term::none();
    }
    copy.as<FlatMap>().values()[index] = keys_and_values[at + 1];
  }
  return copy;
}

Term merge_flat(Heap& heap, FlatMap& left, FlatMap& right) {
  const std::span<const Term> left_keys = keys_of(left);
  const std::span<const Term> right_keys = keys_of(right);
  Term merged[4 * FlatMap::kMaxSize];
  size_t size = 0;
  for (size_t one = 0, other = 0; one < left_keys.size() || other < right_keys.size(); ++size) {
    int order = one == left_keys.size() ? 1 : -1;
    if (one < left_keys.size() && other < right_keys.size()) {
      order = left_keys[one].same_word(right_keys[other]) ? 0 : compare_keys(left_keys[one], right_keys[other]);
    }
    merged[2 * size] = order < 0 ? left_keys[one] : right_keys[other];
    merged[2 * size + 1] = order < 0 ? left.values()[one] : right.values()[other];
    if (order <= 0) ++one;
    if (order >= 0) ++other;
  }
  if (size == right.size()) return Term::object(&right);
  if (size > FlatMap::kMaxSize) return trie::build(heap, {merged, 2 * size});
  if (size == left.size()) {
    const Term copy = copy_flat(heap, Term::object(&left));
    for (size_t index = 0; index < size; ++index) copy.as<FlatMap>().values()[index] = merged[2 * index + 1];
    return copy;
  }
  const NewFlatMap map(heap, size);
  for (size_t index = 0; index < size; ++index) {
    map.keys[index] = merged[2 * index];
    map.values[index] = merged[2 * index + 1];
  }
  return map.term;
}

// For merging only: the result may be too small to be a map.
Term as_trie(Heap& heap, Term map) {
  if (!is_flat(map)) return map;
  Term keys_and_values[2 * FlatMap::kMaxSize];
  size_t size = 0;
  for (const auto [key, value] : Map(map)) {
    keys_and_values[size++] = key;
    keys_and_values[size++] = value;
  }
  return trie::build(heap, {keys_and_values, size});
}

}  // namespace

Term map_get_slow(Term map, Term key) {
  if (!is_flat(map)) return trie::get(map, key);
  const size_t index = find_key(keys_of(map.as<FlatMap>()), key);
  return index == kAbsent ? Term::none() : map.as<FlatMap>().values()[index];
}

Term empty_map(Heap& heap) { return NewFlatMap(heap, 0).term; }

Term map_put(Heap& heap, Term map, Term key, Term value) {
  if (!is_flat(map)) return trie::put(heap, map, key, value, trie::NewKey::add);
  auto& flat = map.as<FlatMap>();
  const std::span<const Term> keys = keys_of(flat);
  if (const size_t index = find_key(keys, key); index != kAbsent) return with_value(heap, map, index, value);
  if (keys.size() == FlatMap::kMaxSize) {
    const Term entry[] = {key, value};
    return SortedEntries(flat).finish(heap, entry);
  }
  const size_t position = position_of(keys, key);
  const NewFlatMap larger(heap, keys.size() + 1);
  copy_inserting(keys.data(), keys.size(), larger.keys, position, key);
  copy_inserting(flat.values(), keys.size(), larger.values, position, value);
  return larger.term;
}

Term map_update(Heap& heap, Term map, Term key, Term value) {
  if (!is_flat(map)) return trie::put(heap, map, key, value, trie::NewKey::refuse);
  const size_t index = find_key(keys_of(map.as<FlatMap>()), key);
  return index == kAbsent ? Term::none() : with_value(heap, map, index, value);
}

Term map_remove(Heap& heap, Term map, Term key, Term* removed) {
  Term ignored;
  if (removed == nullptr) removed = &ignored;
  if (!is_flat(map)) return flatten_if_small(heap, trie::remove(heap, map, key, *removed));
  auto& flat = map.as<FlatMap>();
  const size_t index = find_key(keys_of(flat), key);
  *removed = index == kAbsent ? Term::none() : flat.values()[index];
  if (index == kAbsent) return map;
  const NewFlatMap smaller(heap, flat.size() - 1);
  copy_omitting(keys_of(flat).data(), flat.size(), smaller.keys, index);
  copy_omitting(flat.values(), flat.size(), smaller.values, index);
  return smaller.term;
}

Term map_put_many(Heap& heap, Term map, std::span<const Term> keys_and_values) {
  if (keys_and_values.size() == 2 || !is_flat(map)) {
    for (size_t at = 0; at < keys_and_values.size(); at += 2) {
      map = map_put(heap, map, keys_and_values[at], keys_and_values[at + 1]);
    }
    return map;
  }
  if (keys_and_values.size() <= 2 * map_size(map)) {
    Term missing;
    const Term updated = update_flat(heap, map, keys_and_values, missing);
    if (!updated.is_none()) return updated;
  }
  return SortedEntries(map.as<FlatMap>()).finish(heap, keys_and_values);
}

Term map_from_pairs(Heap& heap, std::span<const Term> keys_and_values) {
  if (keys_and_values.size() <= 2 * FlatMap::kMaxSize) return SortedEntries().finish(heap, keys_and_values);
  return flatten_if_small(heap, trie::build(heap, keys_and_values));
}

Term map_update_many(Heap& heap, Term map, std::span<const Term> keys_and_values, Term* missing) {
  Term ignored;
  if (missing == nullptr) missing = &ignored;
  if (is_flat(map)) return update_flat(heap, map, keys_and_values, *missing);
  for (size_t at = 0; at < keys_and_values.size() && !map.is_none(); at += 2) {
    map = trie::put(heap, map, keys_and_values[at], keys_and_values[at + 1], trie::NewKey::refuse);
    if (map.is_none()) *missing = keys_and_values[at];
  }
  return map;
}

Term map_merge(Heap& heap, Term left, Term right) {
  if (map_size(left) == 0 || left.same_word(right)) return right;
  if (map_size(right) == 0) return left;
  if (is_flat(left) && is_flat(right)) return merge_flat(heap, left.as<FlatMap>(), right.as<FlatMap>());
  if (map_size(right) == 1) {
    const auto [key, value] = *MapIterator(right);
    return map_put(heap, left, key, value);
  }
  return trie::merge(heap, as_trie(heap, left), as_trie(heap, right));
}

MapIterator::MapIterator(Term map) {
  static_assert(kMaxDepth == trie::kLevels + 1);
  if (!is_flat(map)) {
    enter(map);
    advance_in_trie();
  } else if (auto& flat = map.as<FlatMap>(); flat.size() > 0) {
    key_ = keys_of(flat).data();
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
