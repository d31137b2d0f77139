// vm/nif/map_api.cpp: maps and their iterators.
//
// Threads: any, each with its own environment.
#include <vector>

#include "vm/data/maps.h"
#include "vm/nif/api.h"

namespace clause::nif {
namespace {

// A trie can only be walked forwards, so the entries that have been passed are kept for a step back.
class TrieWalk {
public:
  explicit TrieWalk(Term map) : rest_(map) {}

  MapEntry at(size_t index) {
    for (; passed_.size() <= index; ++rest_) passed_.push_back(*rest_);
    return passed_[index];
  }

private:
  MapIterator rest_;
  std::vector<MapEntry> passed_;
};

// Null for a flat map. An iterator's `idx` counts from one: zero is before the first entry.
TrieWalk*& walk_of(ErlNifMapIterator& iterator) { return reinterpret_cast<TrieWalk*&>(iterator.u.hash.wstack); }

}  // namespace

extern "C" {

int enif_get_map_size(ErlNifEnv* /*env*/, ERL_NIF_TERM map, size_t* size) {
  if (term_of(map).is_map()) *size = map_size(term_of(map));
  return term_of(map).is_map();
}

ERL_NIF_TERM enif_make_new_map(ErlNifEnv* env) { return word_of(empty_map(env->heap)); }

int enif_get_map_value(ErlNifEnv* /*env*/, ERL_NIF_TERM map, ERL_NIF_TERM key, ERL_NIF_TERM* value) {
  return term_of(map).is_map() && give(map_get(term_of(map), term_of(key)), value);
}

int enif_make_map_put(ErlNifEnv* env, ERL_NIF_TERM map, ERL_NIF_TERM key, ERL_NIF_TERM value, ERL_NIF_TERM* result) {
  return term_of(map).is_map() && give(map_put(env->heap, term_of(map), term_of(key), term_of(value)), result);
}

int enif_make_map_update(ErlNifEnv* env, ERL_NIF_TERM map, ERL_NIF_TERM key, ERL_NIF_TERM value, ERL_NIF_TERM* result) {
  return term_of(map).is_map() && give(map_update(env->heap, term_of(map), term_of(key), term_of(value)), result);
}

int enif_make_map_remove(ErlNifEnv* env, ERL_NIF_TERM map, ERL_NIF_TERM key, ERL_NIF_TERM* result) {
  return term_of(map).is_map() && give(map_remove(env->heap, term_of(map), term_of(key)), result);
}

// Fails if a key comes twice.
int enif_make_map_from_arrays(ErlNifEnv* env, ERL_NIF_TERM keys[], ERL_NIF_TERM values[], size_t count,
                              ERL_NIF_TERM* result) {
  std::vector<Term> pairs(2 * count);
  for (size_t index = 0; index < count; ++index) {
    pairs[2 * index] = term_of(keys[index]);
    pairs[2 * index + 1] = term_of(values[index]);
  }
  const Term map = map_from_pairs(env->heap, pairs);
  return map_size(map) == count && give(map, result);
}

int enif_map_iterator_create(ErlNifEnv* /*env*/, ERL_NIF_TERM word, ErlNifMapIterator* iterator,
                             ErlNifMapIteratorEntry entry) {
  const Term map = term_of(word);
  if (!map.is_map() || (entry != ERL_NIF_MAP_ITERATOR_FIRST && entry != ERL_NIF_MAP_ITERATOR_LAST)) return 0;
  iterator->map = word;
  iterator->size = map_size(map);
  iterator->idx = entry == ERL_NIF_MAP_ITERATOR_FIRST ? 1 : iterator->size;
  walk_of(*iterator) = map.is(Kind::flat_map) ? nullptr : new TrieWalk(map);
  return 1;
}

void enif_map_iterator_destroy(ErlNifEnv* /*env*/, ErlNifMapIterator* iterator) {
  delete std::exchange(walk_of(*iterator), nullptr);
}

int enif_map_iterator_is_head(ErlNifEnv* /*env*/, ErlNifMapIterator* iterator) {
  return iterator->size == 0 || iterator->idx == 0;
}

int enif_map_iterator_is_tail(ErlNifEnv* /*env*/, ErlNifMapIterator* iterator) {
  return iterator->size == 0 || iterator->idx > iterator->size;
}

int enif_map_iterator_next(ErlNifEnv* /*env*/, ErlNifMapIterator* iterator) {
  if (iterator->idx <= iterator->size) ++iterator->idx;
  return iterator->idx <= iterator->size;
}

int enif_map_iterator_prev(ErlNifEnv* /*env*/, ErlNifMapIterator* iterator) {
  if (iterator->idx > 0) --iterator->idx;
  return iterator->idx > 0;
}

int enif_map_iterator_get_pair(ErlNifEnv* /*env*/, ErlNifMapIterator* iterator, ERL_NIF_TERM* key,
                               ERL_NIF_TERM* value) {
  const size_t index = iterator->idx - 1;
  if (index >= iterator->size) return 0;
  MapEntry entry{};
  if (TrieWalk* walk = walk_of(*iterator)) {
    entry = walk->at(index);
  } else {
    auto& flat = term_of(iterator->map).as<FlatMap>();
    entry = {Tuple(flat.keys)[index], flat.values()[index]};
  }
  *key = word_of(entry.key);
  *value = word_of(entry.value);
  return 1;
}

}  // extern "C"

}  // namespace clause::nif
