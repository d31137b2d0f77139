// vm/ets/row_builtins.cpp: the builtins of `ets` that insert, find and delete objects by key, and step from key to key.
//
// Threads: the scheduler that is running the caller. Rows are made before a lock is taken, and freed after it is
// released wherever that is simple.
#include <algorithm>
#include <array>

#include "vm/context/builtin.h"
#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/data/work_stack.h"
#include "vm/ets/access.h"
#include "vm/ets/insertion.h"

namespace clause::ets {
namespace {

template <Existing Policy>
Result insert(Context& context, Term identifier, Term objects) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  if (const Term cause = cause_of_refusal(*table, Mode::write, context.id); !cause.is_nil())
    return refuse(context, cause);
  return (table->accepts(objects) ? insert_object : insert_list)(context, *table, objects, Policy);
}

[[gnu::always_inline]] inline bool is_readable_and_empty(const Table& table, Term pid) {
  return table.is_surely_empty() && cause_of_refusal(table, Mode::read, pid).is_nil();
}

Result lookup(Context& context, Term identifier, Term key) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  if (is_readable_and_empty(*table, context.id)) return Term::nil();
  const KeyAccess access(context, *table, key, Mode::read);
  return access ? copy_ring(context, access.find()) : refuse(context, access.cause());
}

Result member(Context& context, Term identifier, Term key) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  if (is_readable_and_empty(*table, context.id)) return Term::boolean(false);
  const KeyAccess access(context, *table, key, Mode::read);
  return access ? Term::boolean(access.find() != nullptr) : refuse(context, access.cause());
}

[[gnu::always_inline]] inline Result copy_element(Context& context, const Row& row, size_t index) {
  const Tuple object(row.term());
  if (index >= object.arity()) return badarg();
  return object[index].is_immediate() ? object[index] : copy_term(context.heap, object[index]);
}

Result copy_elements(Context& context, Row* ring, size_t index) {
  ListBuilder elements(context.heap);
  for (const Row* row : Ring(ring)) {
    const Result element = copy_element(context, *row, index);
    if (!element.ok()) return element;
    elements.push(element.value());
    context.charge(1);
  }
  return elements.finish();
}

// The fallback is none() if there is none.
[[gnu::always_inline]] inline Result lookup_element_or(Context& context, Term identifier, Term key, Term position,
                                                       Term fallback) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  const KeyAccess access(context, *table, key, Mode::read);
  if (!access) return refuse(context, access.cause());
  if (!position.is_small() || position.as_small() < 1) return badarg();
  const auto index = static_cast<size_t>(position.as_small() - 1);
  Row* const ring = access.find();
  if (!ring) return fallback.is_none() ? refuse(context, "badkey"_atom) : fallback;
  return table->has_unique_keys() ? copy_element(context, *ring, index) : copy_elements(context, ring, index);
}

Result lookup_element(Context& context, Term table, Term key, Term position) {
  return lookup_element_or(context, table, key, position, Term::none());
}

enum class Removed : uint8_t { discard, give };

template <Removed Policy>
Result remove_key(Context& context, Term identifier, Term key) {
  Table* const table = find_table(identifier);
  if (table == nullptr) return refuse(context, cause_of_absence(identifier));
  KeyAccess access(context, *table, key, Mode::write);
  if (!access) return refuse(context, access.cause());
  const OwnedRing ring = access.shard().take(access.key());
  access.unlock();
  return Policy == Removed::give ? copy_ring(context, ring.get()) : Term::boolean(true);
}

Result delete_object(Context& context, Term identifier, Term object) {
  Access table(context, identifier, Mode::write);
  if (!table) return table.refusal();
  if (!table->accepts(object)) return badarg();
  const KeyAccess access(context, table.table(), Tuple(object)[table->settings.key_index], Mode::write);
  if (!access) return refuse(context, access.cause());
  WorkStack<Row*> successors;
  for (Row* row : Ring(access.find())) successors.push(same(row->term(), object) ? nullptr : row);
  if (!successors.empty()) access.shard().rewrite(access.key(), successors.items());
  context.charge(successors.size());
  return Term::boolean(true);
}

// Only an ordered_set has two directions.
enum class Direction : uint8_t { forwards, backwards };
enum class Gives : uint8_t { key, key_and_objects };

// From the edge of the table if the key is none().
template <Direction Way, Gives What>
Result step(Context& context, Term table, Term key) {
  Access access(context, table, Mode::read);
  if (!access) return access.refusal();
  Start start{.reverse = Way == Direction::backwards && access->ordered()};
  if (!key.is_none()) {
    if (access->ordered() && key.same_word("$end_of_table"_atom)) return badarg();
    start.at = Start::At::after_key;
    start.key = access.key_for(key);
    if (!access->ordered() && access->fixed_at == 0) {
      if (!access.lock(ShardSet{1} << access->shard_number(start.key))) return access.refusal();
      if (!access->shard_for(start.key).find(start.key)) return badarg();
    }
  }
  Row* ring = nullptr;
  if (access.collect(start, {&ring, 1}) == 0) return access ? "$end_of_table"_atom : access.refusal();
  Term found = access->key_of(*ring);
  if (!found.is_immediate()) found = copy_term(context.heap, found);
  return What == Gives::key ? found : context.heap.tuple(found, copy_ring(context, ring));
}

template <Direction Way, Gives What>
Result edge(Context& context, Term table) {
  return step<Way, What>(context, table, Term::none());
}

Result ordered_slot(Context& context, Access& access, size_t number) {
  if (!access.lock_all()) return access.refusal();
  if (number >= access->size()) return number == access->size() ? "$end_of_table"_atom : badarg();
  Row* ring = nullptr;
  const Shard* shard = access->shards().data();
  for (; number >= shard->rows(); ++shard) number -= shard->rows();
  shard->index->collect({Start::At::rank, {Term::none(), number}}, {&ring, 1});
  return copy_ring(context, ring);
}

// A hash table's slots are equal ranges of codes, about as many as it has keys. Fixing it keeps their number.
Result hash_slot(Context& context, Access& access, size_t number) {
  constexpr size_t kFewestSlots = 256;
  const size_t fixed_at = access->fixed_at;
  const size_t slots = std::bit_ceil(std::max(kFewestSlots, fixed_at ? fixed_at - 1 : access->size()));
  if (number >= slots) return number == slots ? "$end_of_table"_atom : badarg();
  const int shift = std::countl_zero(slots) + 1;
  Start start{.at = Start::At::code, .key = {Term::none(), number << shift}, .last_code = ((number + 1) << shift) - 1};
  if (!access.lock(ShardSet{1} << access->shard_number(start.key))) return access.refusal();
  const Index& index = *access->shard_for(start.key).index;
  ListBuilder objects(context.heap);
  for (std::array<Row*, 16> rings;;) {
    const size_t count = index.collect(start, rings);
    for (Row* ring : std::span(rings).first(count)) push_copies(context, ring, objects);
    if (count < rings.size()) return objects.finish();
    start.at = Start::At::after_key;
    start.key = hashed_key(access->key_of(*rings.back()));
  }
}

Result slot(Context& context, Term table, Term number) {
  Access access(context, table, Mode::read);
  if (!access) return access.refusal();
  if (!Natural::accepts(number)) return badarg();
  return (access->ordered() ? ordered_slot : hash_slot)(context, access, Natural(number).value);
}

constexpr Builtin kBuiltins[] = {
    builtin<insert<Existing::replace>>("ets", "insert", Effects::local),
    builtin<insert<Existing::refuse>>("ets", "insert_new", Effects::local),
    builtin<lookup>("ets", "lookup", Effects::local),
    builtin<member>("ets", "member", Effects::local),
    builtin<lookup_element>("ets", "lookup_element", Effects::local),
    builtin<lookup_element_or>("ets", "lookup_element", Effects::local),
    builtin<remove_key<Removed::discard>>("ets", "delete", Effects::local),
    builtin<remove_key<Removed::give>>("ets", "take", Effects::local),
    builtin<delete_object>("ets", "delete_object"),
    builtin<edge<Direction::forwards, Gives::key>>("ets", "first"),
    builtin<edge<Direction::backwards, Gives::key>>("ets", "last"),
    builtin<step<Direction::forwards, Gives::key>>("ets", "next", Effects::local),
    builtin<step<Direction::backwards, Gives::key>>("ets", "prev", Effects::local),
    builtin<edge<Direction::forwards, Gives::key_and_objects>>("ets", "first_lookup"),
    builtin<edge<Direction::backwards, Gives::key_and_objects>>("ets", "last_lookup"),
    builtin<step<Direction::forwards, Gives::key_and_objects>>("ets", "next_lookup"),
    builtin<step<Direction::backwards, Gives::key_and_objects>>("ets", "prev_lookup"),
    builtin<slot>("ets", "slot"),
};
const BuiltinTable builtins(kBuiltins);

}  // namespace
}  // namespace clause::ets
