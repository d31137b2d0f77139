// vm/data/map_shapes.h: the shapes of flat maps whose keys are atoms.
//
// Programs make maps from the same few sequences of keys again and again: a struct and a new field, the options of a
// call, a decoded object. Once a sequence has been seen often, its sorted keys become a literal, and the place of each
// value is remembered. Such a map is then made without comparing a key, takes half the words, and shares its keys with
// every other of its shape, in any process.
//
// Shapes are only a cache. They are never freed, and none is added once they take a set amount of memory.
// Threads: any, each with its own heap. Finding a shape takes no lock.
#pragma once

#include <span>

#include "vm/memory/heap.h"

namespace clause {

// Keys and values that lie at equal distances.
struct EntryRow {
  static EntryRow of(FlatMap& map) { return {map.keys.words() + 1, map.values(), map.size(), 1}; }
  static EntryRow of_pairs(std::span<const Term> keys_and_values) {
    const Term* first = keys_and_values.data();
    return {first, keys_and_values.empty() ? first : first + 1, keys_and_values.size() / 2, 2};
  }

  Term key(size_t index) const { return keys[index * stride]; }
  Term value(size_t index) const { return values[index * stride]; }

  const Term* keys;
  const Term* values;
  size_t size;
  size_t stride;
};

// The map of the entries of `base`, which may be null, and then of those added; of two keys that are the same, the
// later wins. Gives none() unless this sequence of keys has a shape. At least one entry is added.
Term map_of_atom_keys(Heap& heap, FlatMap* base, const EntryRow& added);
inline Term map_of_known_shape(Heap& heap, FlatMap* base, const EntryRow& added) {
  return added.key(0).is_atom() ? map_of_atom_keys(heap, base, added) : Term::none();
}

}  // namespace clause
