// vm/builtins/maps.cpp: the builtins of `maps`, the map guards of `erlang`, and what iterators and comprehensions call.
#include "vm/data/maps.h"

#include "vm/context/yielding.h"
#include "vm/data/lists.h"
#include "vm/data/map_walk.h"
#include "vm/term/shorthands.h"

namespace clause {
namespace {

Result badmap(Context& context, Term term) { return context.error(context.heap.tuple("badmap"_atom, term)); }

Result badkey(Context& context, Term key) { return context.error(context.heap.tuple("badkey"_atom, key)); }

Result size(Context& context, Term map) { return map.is_map() ? natural(map_size(map)) : badmap(context, map); }

Result get(Context& context, Term key, Term map) {
  if (!map.is_map()) return badmap(context, map);
  const Term value = map_get(map, key);
  return value.is_none() ? badkey(context, key) : value;
}

Result find(Context& context, Term key, Term map) {
  if (!map.is_map()) return badmap(context, map);
  const Term value = map_get(map, key);
  return value.is_none() ? "error"_atom : context.heap.tuple("ok"_atom, value);
}

Result is_key(Context& context, Term key, Term map) {
  return map.is_map() ? Term::boolean(!map_get(map, key).is_none()) : badmap(context, map);
}

Result put(Context& context, Term key, Term value, Term map) {
  return map.is_map() ? map_put(context.heap, map, key, value) : badmap(context, map);
}

Result update(Context& context, Term key, Term value, Term map) {
  if (!map.is_map()) return badmap(context, map);
  const Term updated = map_update(context.heap, map, key, value);
  return updated.is_none() ? badkey(context, key) : updated;
}

Result remove(Context& context, Term key, Term map) {
  return map.is_map() ? map_remove(context.heap, map, key) : badmap(context, map);
}

Result take(Context& context, Term key, Term map) {
  if (!map.is_map()) return badmap(context, map);
  Term value;
  const Term rest = map_remove(context.heap, map, key, &value);
  return value.is_none() ? "error"_atom : context.heap.tuple(value, rest);
}

Result merge(Context& context, Term left, Term right) {
  if (!left.is_map() || !right.is_map()) return badmap(context, left.is_map() ? right : left);
  context.charge(std::min(map_size(left), map_size(right)));
  return map_merge(context.heap, left, right);
}

bool is_position_in(Term map, Term position) {
  return Natural::accepts(position) && (position.as_small() == 0 || map.kind() != Kind::flat_map);
}

enum class Projection : uint8_t { key, value, pair };

// Lists are built from their end. Gives the position after one more stretch, or zero if the list is whole.
template <Projection Project>
[[gnu::always_inline]] inline size_t list_stretch(Context& context, Term map, size_t position, Term& list) {
  constexpr size_t kWords = Project == Projection::pair ? 5 : 2;
  charge_steps(context, std::min(map_size(map), kStretch));
  const auto add = [&heap = context.heap, &list](size_t count, auto entry_at) __attribute__((always_inline)) {
    Term* words = heap.allocate(kWords * count);
    Term tail = list;
    for (size_t index = 0; index < count; ++index, words += kWords) {
      const auto [key, value] = entry_at(index);
      if constexpr (Project == Projection::pair) {
        words[0] = Term::object(words + 2);
        words[2] = Term::header(Kind::tuple, 2);
        words[3] = key;
        words[4] = value;
      } else {
        words[0] = Project == Projection::key ? key : value;
      }
      words[1] = std::exchange(tail, Term::cons(words));
    }
    list = tail;
  };
  return walk_map<MapOrder::backwards>(map, position, kStretch, add);
}

template <detail::AtomSpelling Name, Projection Project>
Result list_more(Context& context, Term map, Term done, Term list) {
  done = natural(list_stretch<Project>(context, map, Natural(done).value, list));
  return done.as_small() == 0 ? list
                              : continue_with<list_more<Name, Project>, "maps", Name>(context, {map, done, list});
}

template <detail::AtomSpelling Name, Projection Project>
Result list_all(Context& context, Term map) {
  return map.is_map() ? list_more<Name, Project>(context, map, Term::small(0), Term::nil()) : badmap(context, map);
}

// Builds {Key, Value, {Key, Value, ...}}, which ends in `none` or in [Path | Map], for the next call of map_next.
class IteratorBuilder {
public:
  explicit IteratorBuilder(Context& context) : context_(context) {}
  IteratorBuilder(const IteratorBuilder&) = delete;
  IteratorBuilder& operator=(const IteratorBuilder&) = delete;

  static constexpr size_t kBatch = 64;

  bool is_full() const { return size_ >= kBatch; }
  template <class EntryAt>
  [[gnu::always_inline]] void push(size_t count, EntryAt entry_at) {
    constexpr size_t kWords = 4;
    Term* words = context_.heap.allocate(kWords * count);
    Term* last = last_;
    for (size_t index = 0; index < count; ++index, words += kWords) {
      const auto [key, value] = entry_at(index);
      words[0] = Term::header(Kind::tuple, kWords - 1);
      words[1] = key;
      words[2] = value;
      *std::exchange(last, words + 3) = Term::object(words);
    }
    last_ = last;
    size_ += count;
  }
  Term finish(bool has_more, Term path, Term map) {
    charge_steps(context_, size_);
    *last_ = has_more ? context_.heap.cons(path, map) : "none"_atom;
    return first_;
  }

private:
  Context& context_;
  Term first_ = Term::nil();
  Term* last_ = &first_;
  size_t size_ = 0;
};

// The path is a position, or the keys of an ordered iterator.
Result next_batch(Context& context, Term path, Term map) {
  if (!map.is_map()) return badarg();
  IteratorBuilder batch(context);
  if (is_position_in(map, path)) {
    // Many an iterator is made only to take one entry.
    const size_t count = path.as_small() == 0 ? 1 : IteratorBuilder::kBatch;
    const auto push = [&batch](size_t size, auto entry_at)
                          __attribute__((always_inline)) { batch.push(size, entry_at); };
    const size_t rest = walk_map<MapOrder::forwards>(map, Natural(path).value, count, push);
    return batch.finish(rest != 0, natural(rest), map);
  }
  for (; path.is_cons() && !batch.is_full(); path = path.tail()) {
    const Term value = map_get(map, path.head());
    if (value.is_none()) return badarg();
    batch.push(1, [&](size_t /*index*/) { return MapEntry{path.head(), value}; });
  }
  return path.is_list() ? batch.finish(path.is_cons(), path, map) : badarg();
}

// With a list in place of `iterator`, gives the pairs in front of it, after Path and Map if there are more to come.
Result map_next(Context& context, Term path, Map map, Term list) {
  if (list.same_word("iterator"_atom)) return next_batch(context, path, map.term());
  if (!list.is_list() || !is_position_in(map.term(), path)) return badarg();
  const size_t done = list_stretch<Projection::pair>(context, map.term(), Natural(path).value, list);
  if (done == 0) return list;
  return context.heap.cons(natural(done), context.heap.cons(map.term(), list));
}

Result refill_generator(Context& context, Term iterator) {
  return iterator.is_cons() ? next_batch(context, iterator.head(), iterator.tail()) : badarg();
}

// Gives [] for a term that is neither a map nor an iterator.
Result start_generator(Context& context, Term source) {
  if (source.is_map()) return next_batch(context, Term::small(0), source);
  Term end = source;
  while (end.is_tuple_of(3)) end = Tuple(end)[2];
  if (end.same_word("none"_atom)) return source;
  const Result batch = refill_generator(context, end);
  if (!batch.ok()) return Term::nil();
  return source.is_cons() ? batch : source;
}

constexpr Builtin kBuiltins[] = {
    builtin<size>("erlang", "map_size"),
    builtin<get>("erlang", "map_get"),
    builtin<is_key>("erlang", "is_map_key"),
    builtin<get>("maps", "get"),
    builtin<find>("maps", "find"),
    builtin<is_key>("maps", "is_key"),
    builtin<put>("maps", "put"),
    builtin<update>("maps", "update", Effects::local),
    builtin<remove>("maps", "remove", Effects::local),
    builtin<take>("maps", "take", Effects::local),
    builtin<merge>("maps", "merge", Effects::local),
    builtin<list_all<"keys", Projection::key>>("maps", "keys"),
    builtin<list_all<"values", Projection::value>>("maps", "values"),
    builtin<map_next>("erts_internal", "map_next", Effects::local),
    builtin<start_generator>("erts_internal", "mc_iterator", Effects::local),
    builtin<refill_generator>("erts_internal", "mc_refill", Effects::local),
};
const BuiltinTable table(kBuiltins);

}  // namespace
}  // namespace clause
