// vm/data/maps.h: maps. One of at most FlatMap::kMaxSize keys is always flat (objects.h); a larger one is always a
// hash trie (hash_trie.h). Either way its shape follows from its keys alone, whatever the order they came in.
//
// Every `map` parameter must be a map. A function that changes nothing may return the map that it was given.
// Threads: the one that owns the heap.
#pragma once

#include <span>

#include "vm/memory/heap.h"

namespace clause {

inline size_t map_size(Term map) {
  return map.kind() == Kind::flat_map ? map.as<FlatMap>().size() : static_cast<size_t>(map.words()[1].as_small());
}

Term map_get_slow(Term map, Term key);

// The value, or none().
inline Term map_get(Term map, Term key) {
  constexpr size_t kFewKeys = 8;
  auto& flat = map.as<FlatMap>();
  if (map.kind() != Kind::flat_map || !key.is_immediate() || flat.size() > kFewKeys) return map_get_slow(map, key);
  const Term* keys = flat.keys.words() + 1;
  for (size_t index = 0, size = flat.size(); index < size; ++index) {
    if (keys[index].same_word(key)) return flat.values()[index];
  }
  return Term::none();
}

Term empty_map(Heap& heap);
Term map_put(Heap& heap, Term map, Term key, Term value);
Term map_update(Heap& heap, Term map, Term key, Term value);  // none() if the key is absent

// If `removed` is given, it gets the key's value, or none().
Term map_remove(Heap& heap, Term map, Term key, Term* removed = nullptr);

// In these, keys and values alternate, in any order; of two keys that are the same, the later wins.
Term map_put_many(Heap& heap, Term map, std::span<const Term> keys_and_values);
Term map_from_pairs(Heap& heap, std::span<const Term> keys_and_values);
// Gives none() if a key is absent; `missing` then gets the first such key.
Term map_update_many(Heap& heap, Term map, std::span<const Term> keys_and_values, Term* missing = nullptr);

template <std::same_as<Term>... Terms>
Term make_map(Heap& heap, Terms... keys_and_values) {
  const Term array[] = {keys_and_values...};
  return map_from_pairs(heap, array);
}

// Where both have a key, the value of `right` wins.
Term map_merge(Heap& heap, Term left, Term right);

struct MapEntry {
  Term key;
  Term value;
};

// Visits a flat map in key order, and a trie in an order of its own: `for (auto [key, value] : Map(term))`.
// Valid until the next collection.
class MapIterator {
public:
  struct End {};

  explicit MapIterator(Term map);  // or a node of a trie
  bool done() const { return key_ == nullptr; }
  bool operator==(End /*end*/) const { return done(); }
  MapEntry operator*() const { return {*key_, key_[value_offset_]}; }
  MapIterator& operator++() {
    if (flat_keys_left_ == 0) {
      advance_in_trie();
    } else {
      --flat_keys_left_;
      ++key_;
    }
    return *this;
  }

private:
  static constexpr size_t kMaxDepth = 17;
  struct NodeRest {
    const Term* next;
    const Term* end;
    uint32_t widths;
  };

  void enter(Term node);
  void advance_in_trie();

  const Term* key_ = nullptr;
  ptrdiff_t value_offset_ = 1;
  uint32_t flat_keys_left_ = 0;
  uint32_t depth_ = 0;
  NodeRest path_[kMaxDepth];
};

// As a builtin's parameter, this gives badarg for any other term, not {badmap, Term}.
class Map {
public:
  static bool accepts(Term term) { return term.is_map(); }
  explicit Map(Term term) : term_(term) { assert(term.is_map()); }
  Term term() const { return term_; }
  size_t size() const { return map_size(term_); }
  Term get(Term key) const { return map_get(term_, key); }
  MapIterator begin() const { return MapIterator(term_); }
  static MapIterator::End end() { return {}; }

private:
  Term term_;
};

}  // namespace clause
