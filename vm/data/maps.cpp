// vm/data/maps.cpp: flat maps, and the change between them and tries.
#include "vm/data/maps.h"

#include <algorithm>

#include "vm/data/bit_order.h"
#include "vm/data/compare.h"
#include "vm/data/hash_trie.h"
#include "vm/data/map_shapes.h"
#include "vm/term/atoms.h"

namespace clause {
namespace {

constexpr size_t kAbsent = SIZE_MAX;

bool is_flat(Term map) { return map.kind() == Kind::flat_map; }

std::span<const Term> keys_of(const FlatMap& map) { return {map.keys.words() + 1, map.size()}; }

[[gnu::always_inline]] inline int order_of_keys(Term left, Term right) {
  if (left.is_small() && right.is_small()) return compare_smalls(left, right);
  if (left.same_word(right)) return 0;
  if (left.is_atom() && right.is_atom()) return compare_atoms(left, right);
  if (left.is_bitstring() && right.is_bitstring()) return order_of_bits(left, right);
  return compare_keys_slow(left, right);
}

// Where a key is, or would go.
struct Place {
  size_t index;
  bool is_taken;
};

// Among the sorted keys from `first` to before `end`.
template <class KeyAt>
[[gnu::always_inline]] inline Place search(size_t first, size_t end, Term key, KeyAt key_at) {
  while (first < end) {
    const size_t middle = (first + end) / 2;
    const int order = order_of_keys(key_at(middle), key);
    if (order == 0) return {middle, true};
    first = order < 0 ? middle + 1 : first;
    end = order < 0 ? end : middle;
  }
  return {first, false};
}

// The keys are in order, so if the first and the last are tuples of the key's arity, all are.
[[gnu::always_inline]] inline bool all_shaped_like(std::span<const Term> keys, Term tuple) {
  const size_t arity = Tuple(tuple).arity();
  return !keys.empty() && keys.front().is_tuple_of(arity) && keys.back().is_tuple_of(arity);
}

// The way of a search is hard to predict, so these two take it without branching. In this one, the first and the last
// key are small, and so all are.
[[gnu::always_inline]] inline Place search_smalls(std::span<const Term> keys, Term key) {
  size_t lesser = 0;
  for (const Term other : keys) lesser += static_cast<int64_t>(other.bits()) < static_cast<int64_t>(key.bits()) ? 1 : 0;
  return {lesser, keys[std::min(lesser, keys.size() - 1)].same_word(key)};
}

// All are tuples of the key's arity.
[[gnu::noinline]] Place search_tuples(std::span<const Term> keys, Term key) {
  const size_t arity = Tuple(key).arity();
  const auto order_at = [&](size_t index) __attribute__((always_inline)) {
    const Term* const other = keys[index].words();
    size_t word = 1;
    while (word < arity && other[word].same_word(key.words()[word])) ++word;
    const bool are_small = Term::from_bits(other[word].bits() | key.words()[word].bits()).is_small();
    const bool settles = are_small && (word == arity || !other[word].same_word(key.words()[word]));
    return is_rare(!settles) ? compare_keys_slow(keys[index], key) : compare_smalls(other[word], key.words()[word]);
  };
  size_t last_not_greater = 0;  // or the first key
  for (size_t count = keys.size(); count > 1; count -= count / 2) {
    last_not_greater += count / 2 & (0 - static_cast<size_t>(order_at(last_not_greater + count / 2) <= 0));
  }
  const int order = order_at(last_not_greater);
  return {last_not_greater + (order < 0 ? 1 : 0), order == 0};
}

[[gnu::noinline]] Place search_any(std::span<const Term> keys, Term key) {
  return search(0, keys.size(), key, [keys](size_t index) { return keys[index]; });
}

[[gnu::always_inline]] inline Place search(std::span<const Term> keys, Term key) {
  if (keys.empty()) return {0, false};
  if (Term::from_bits(key.bits() | keys.front().bits() | keys.back().bits()).is_small())
    return search_smalls(keys, key);
  const bool is_among_tuples = key.is_tuple() && Tuple(key).arity() > 0 && all_shaped_like(keys, key);
  return is_among_tuples ? search_tuples(keys, key) : search_any(keys, key);
}

// Tests four at a time. The last four may overlap those before, which is cheaper than another loop.
template <class IsAt>
[[gnu::always_inline]] inline size_t find_first(size_t size, IsAt is_at) {
  constexpr size_t kGroup = 4;
  if (size < kGroup) {
    for (size_t index = 0; index < size; ++index) {
      if (is_at(index)) return index;
    }
    return kAbsent;
  }
  for (size_t first = 0;; first = std::min(first + kGroup, size - kGroup)) {
#pragma GCC unroll 4
    for (size_t index = 0; index < kGroup; ++index) {
      if (is_rare(is_at(first + index))) return first + index;
    }
    if (first == size - kGroup) return kAbsent;
  }
}

// Of the words of a tuple of immediates, the one that most likely tells it from others: its last integer, or else its
// last element. Zero for any other term.
[[gnu::always_inline]] inline size_t telling_word(Term term) {
  if (!term.is_tuple()) return 0;
  const size_t arity = Tuple(term).arity();
  size_t telling = arity;
  for (size_t word = 1; word <= arity; ++word) {
    if (!term.words()[word].is_immediate()) return 0;
    telling = term.words()[word].is_small() ? word : telling;
  }
  return telling;
}

// Such a tuple is the same as another only word for word.
[[gnu::always_inline]] inline size_t find_plain_tuple(std::span<const Term> keys, Term key, size_t telling) {
  const size_t arity = Tuple(key).arity();
  const Term wanted = key.words()[telling];
  const auto is_at = [=](size_t index) __attribute__((always_inline)) {
    const Term* const other = keys[index].words();
    if (!is_rare(other[telling].same_word(wanted))) return false;
    uint64_t difference = 0;
    for (size_t word = 1; word <= arity; ++word) difference |= other[word].bits() ^ key.words()[word].bits();
    return difference == 0;
  };
  if (all_shaped_like(keys, key)) return find_first(keys.size(), is_at);
  for (size_t index = 0; index < keys.size(); ++index) {
    if (keys[index].is_tuple_of(arity) && is_at(index)) return index;
  }
  return kAbsent;
}

[[gnu::noinline]] size_t find_object_key(std::span<const Term> keys, Term key) {
  if (key.is_bitstring()) {
    const SameBits is_key(key);
    for (size_t index = 0; index < keys.size(); ++index) {
      if (is_key(keys[index])) return index;
    }
    return kAbsent;
  }
  if (const size_t telling = telling_word(key); telling != 0) return find_plain_tuple(keys, key, telling);
  const Place place = search(keys, key);
  return place.is_taken ? place.index : kAbsent;
}

[[gnu::always_inline]] inline size_t find_key(std::span<const Term> keys, Term key) {
  if (!key.is_immediate()) return find_object_key(keys, key);
  return find_first(keys.size(), [=](size_t index) { return keys[index].same_word(key); });
}

// A map whose keys and values the caller fills in.
struct NewFlatMap {
  [[gnu::always_inline]] NewFlatMap(Heap& heap, size_t size) {
    Term* words = heap.allocate(2 * size + 3);
    words[0] = Term::header(Kind::flat_map, size + 1);
    values = words + 2;
    Term* tuple = values + size;
    tuple[0] = Term::header(Kind::tuple, size);
    keys = tuple + 1;
    words[1] = Term::object(tuple);
    term = Term::object(words);
  }

  void set(size_t index, Term key, Term value) const {
    keys[index] = key;
    values[index] = value;
  }

  Term term;
  Term* keys;
  Term* values;
};

// The copy shares the keys.
[[gnu::always_inline]] inline Term copy_flat(Heap& heap, Term map) {
  const size_t words = map.words()->header_size() + 1;
  Term* copy = heap.allocate(words);
  copy_words(copy, map.words(), words);
  return Term::object(copy);
}

// Abbreviates a key: a lesser key never has a greater code. Most integers, atoms and binaries differ in their codes.
[[gnu::always_inline]] inline uint64_t sort_code(Term key) {
  constexpr uint64_t kQuarter = uint64_t{1} << 62;
  if (key.is_small()) return static_cast<uint64_t>(key.as_small() - Term::kMinSmall);
  if (key.is_atom()) return kQuarter + (atom_entry(key).prefix >> 2);
  if (key.is_bitstring()) return 3 * kQuarter + (leading_word(key) >> 2);
  if (!key.is_number()) return 2 * kQuarter;
  return key.is_big() && key.as<Big>().negative() ? 0 : kQuarter - 1;
}

// At most FlatMap::kMaxSize entries, in order. Of two keys that are the same, the later wins.
class SortedEntries {
public:
  explicit SortedEntries(const EntryRow& row) {
    Item items[FlatMap::kMaxSize];
    size_t size = 0;
    // Keys often come from another map, in its order or, by way of an accumulator, in reverse.
    const bool descends = row.size > 4 && order_of_keys(row.key(0), row.key(row.size - 1)) > 0;
    for (size_t done = 0; done < row.size; ++done) {
      const size_t index = descends ? row.size - 1 - done : done;
      const Item item{sort_code(row.key(index)), index};
      size_t gap = size++;
      for (; gap > 0 && items[gap - 1].code > item.code; --gap) items[gap] = items[gap - 1];
      items[gap] = item;
      if (gap > 0 && items[gap - 1].code == item.code) size = break_tie(row, {items, size}, gap);
    }
    for (size_t index = 0; index < size; ++index) {
      keys_[index] = row.key(items[index].index);
      values_[index] = row.value(items[index].index);
    }
    size_ = size;
  }

  EntryRow row() const { return {keys_, values_, size_, 1}; }

  Term to_map(Heap& heap) const {
    const NewFlatMap map(heap, size_);
    copy_words(map.keys, keys_, size_);
    copy_words(map.values, values_, size_);
    return map.term;
  }

private:
  struct Item {
    uint64_t code;
    size_t index;  // in the row
  };

  // Moves the latest item, which is the last with its code, to its place among those. Gives the number of items.
  static size_t break_tie(const EntryRow& row, std::span<Item> items, size_t latest) {
    const Item item = items[latest];
    const Term key = row.key(item.index);
    const auto key_at = [&](size_t position) { return row.key(items[position].index); };
    if (order_of_keys(key_at(latest - 1), key) < 0) return items.size();  // keys often come in order
    size_t first = latest - 1;
    while (first > 0 && items[first - 1].code == item.code) --first;
    const Place place = search(first, latest, key, key_at);
    if (place.is_taken) {
      std::copy(&items[latest] + 1, items.data() + items.size(), &items[latest]);
    } else {
      std::copy_backward(&items[place.index], &items[latest], &items[latest] + 1);
    }
    if (!place.is_taken || item.index > items[place.index].index) items[place.index] = item;
    return items.size() - (place.is_taken ? 1 : 0);
  }

  Term keys_[FlatMap::kMaxSize];
  Term values_[FlatMap::kMaxSize];
  size_t size_;
};

Term make_flat(Heap& heap, const EntryRow& row) {
  if (row.size == 0) return empty_map(heap);
  const Term shaped = map_of_known_shape(heap, nullptr, row);
  return shaped.is_none() ? SortedEntries(row).to_map(heap) : shaped;
}

// The keys and values of a map that is small enough to be flat, in turn.
class Pairs {
public:
  explicit Pairs(Term map) {
    for (const auto [key, value] : Map(map)) {
      words_[size_++] = key;
      words_[size_++] = value;
    }
  }

  std::span<const Term> words() const { return {words_, size_}; }

private:
  Term words_[2 * FlatMap::kMaxSize];
  size_t size_ = 0;
};

[[gnu::noinline]] Term flatten(Heap& heap, Term trie) {
  return make_flat(heap, EntryRow::of_pairs(Pairs(trie).words()));
}

Term flatten_if_small(Heap& heap, Term trie) { return map_size(trie) > FlatMap::kMaxSize ? trie : flatten(heap, trie); }

Term with_value(Heap& heap, Term map, size_t index, Term value) {
  if (map.as<FlatMap>().values()[index].same_word(value)) return map;
  const Term copy = copy_flat(heap, map);
  copy.as<FlatMap>().values()[index] = value;
  return copy;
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

// The added keys are in order.
Term merge_sorted(Heap& heap, FlatMap& left, const EntryRow& added) {
  const std::span<const Term> left_keys = keys_of(left);
  Term merged[4 * FlatMap::kMaxSize];
  size_t size = 0;
  for (size_t one = 0, other = 0; one < left_keys.size() || other < added.size; ++size) {
    int order = one == left_keys.size() ? 1 : -1;
    if (one < left_keys.size() && other < added.size) order = order_of_keys(left_keys[one], added.key(other));
    merged[2 * size] = order < 0 ? left_keys[one] : added.key(other);
    merged[2 * size + 1] = order < 0 ? left.values()[one] : added.value(other);
    if (order <= 0) ++one;
    if (order >= 0) ++other;
  }
  if (size > FlatMap::kMaxSize) return trie::build(heap, {merged, 2 * size});
  if (size == left.size()) {
    const Term copy = copy_flat(heap, Term::object(&left));
    for (size_t index = 0; index < size; ++index) copy.as<FlatMap>().values()[index] = merged[2 * index + 1];
    return copy;
  }
  const NewFlatMap map(heap, size);
  for (size_t index = 0; index < size; ++index) map.set(index, merged[2 * index], merged[2 * index + 1]);
  return map.term;
}

Term merge_flat(Heap& heap, Term left, Term right) {
  auto& base = left.as<FlatMap>();
  auto& added = right.as<FlatMap>();
  if (base.keys.same_word(added.keys)) return right;
  Term* const start = heap.top;
  Term merged = map_of_known_shape(heap, &base, EntryRow::of(added));
  if (merged.is_none()) merged = merge_sorted(heap, base, EntryRow::of(added));
  if (map_size(merged) != added.size()) return merged;
  if (merged.words() == start) heap.retract(start);
  return right;
}

// A few keys are put into a trie sooner than a trie is built of them and merged.
constexpr size_t kMostKeysPutSingly = 4;

Term put_each(Heap& heap, Term trie, const EntryRow& row, trie::Change change) {
  for (size_t index = 0; index < row.size; ++index)
    trie = trie::put(heap, trie, row.key(index), row.value(index), change);
  return trie;
}

// For merging only: the result may be too small to be a map.
Term as_trie(Heap& heap, Term map) { return is_flat(map) ? trie::build(heap, Pairs(map).words()) : map; }

}  // namespace

Term map_get_slow(Term map, Term key) {
  if (!is_flat(map)) return trie::get(map, key);
  const size_t index = find_key(keys_of(map.as<FlatMap>()), key);
  return index == kAbsent ? Term::none() : map.as<FlatMap>().values()[index];
}

Term empty_map(Heap& heap) { return NewFlatMap(heap, 0).term; }

Term map_put(Heap& heap, Term map, Term key, Term value) {
  if (!is_flat(map)) return trie::put(heap, map, key, value, trie::Change::any);
  auto& flat = map.as<FlatMap>();
  const std::span<const Term> keys = keys_of(flat);
  const Term entry[] = {key, value};
  if (key.is_atom()) {
    if (const size_t index = find_key(keys, key); index != kAbsent) return with_value(heap, map, index, value);
    const Term shaped = map_of_known_shape(heap, &flat, EntryRow::of_pairs(entry));
    if (!shaped.is_none()) return shaped;
  }
  const Place place = search(keys, key);
  if (place.is_taken) return with_value(heap, map, place.index, value);
  if (keys.size() == FlatMap::kMaxSize) return merge_sorted(heap, flat, EntryRow::of_pairs(entry));
  const NewFlatMap larger(heap, keys.size() + 1);
  for (size_t index = 0; index < keys.size(); ++index) {
    larger.set(index + (index >= place.index ? 1 : 0), keys[index], flat.values()[index]);
  }
  larger.set(place.index, key, value);
  return larger.term;
}

Term map_update(Heap& heap, Term map, Term key, Term value) {
  if (!is_flat(map)) return trie::put(heap, map, key, value, trie::Change::only_replace);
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
  const std::span<const Term> keys = keys_of(flat);
  for (size_t kept = 0; kept + 1 < keys.size(); ++kept) {
    const size_t source = kept + (kept >= index ? 1 : 0);
    smaller.set(kept, keys[source], flat.values()[source]);
  }
  return smaller.term;
}

Term map_put_many(Heap& heap, Term map, std::span<const Term> keys_and_values) {
  const EntryRow row = EntryRow::of_pairs(keys_and_values);
  if (row.size <= 1) return row.size == 0 ? map : map_put(heap, map, row.key(0), row.value(0));
  if (!is_flat(map)) return put_each(heap, map, row, trie::Change::any);
  if (map_size(map) == 0 || row.size > FlatMap::kMaxSize) {
    return map_merge(heap, map, map_from_pairs(heap, keys_and_values));
  }
  auto& flat = map.as<FlatMap>();
  if (const Term shaped = map_of_known_shape(heap, &flat, row); !shaped.is_none()) return shaped;
  if (row.size <= flat.size()) {
    Term missing;
    const Term updated = update_flat(heap, map, keys_and_values, missing);
    if (!updated.is_none()) return updated;
  }
  return merge_sorted(heap, flat, SortedEntries(row).row());
}

Term map_from_pairs(Heap& heap, std::span<const Term> keys_and_values) {
  if (keys_and_values.size() <= 2 * FlatMap::kMaxSize) return make_flat(heap, EntryRow::of_pairs(keys_and_values));
  return flatten_if_small(heap, trie::build(heap, keys_and_values));
}

Term map_update_many(Heap& heap, Term map, std::span<const Term> keys_and_values, Term* missing) {
  Term ignored;
  if (missing == nullptr) missing = &ignored;
  if (is_flat(map)) return update_flat(heap, map, keys_and_values, *missing);
  for (size_t at = 0; at < keys_and_values.size() && !map.is_none(); at += 2) {
    map = trie::put(heap, map, keys_and_values[at], keys_and_values[at + 1], trie::Change::only_replace);
    if (map.is_none()) *missing = keys_and_values[at];
  }
  return map;
}

Term map_merge(Heap& heap, Term left, Term right) {
  if (map_size(left) == 0 || left.same_word(right)) return right;
  if (map_size(right) == 0) return left;
  if (is_flat(left) && is_flat(right)) return merge_flat(heap, left, right);
  if (map_size(right) <= kMostKeysPutSingly) {
    return put_each(heap, left, EntryRow::of(right.as<FlatMap>()), trie::Change::any);
  }
  if (map_size(left) <= kMostKeysPutSingly) {
    return put_each(heap, right, EntryRow::of(left.as<FlatMap>()), trie::Change::only_add);
  }
  return trie::merge(heap, as_trie(heap, left), as_trie(heap, right));
}

}  // namespace clause
