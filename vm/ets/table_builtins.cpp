// vm/ets/table_builtins.cpp: the builtins of `ets` that make, delete, describe and hand over whole tables.
//
// Threads: the scheduler that is running the caller.
#include <algorithm>
#include <optional>

#include "vm/context/builtin.h"
#include "vm/data/external_identities.h"
#include "vm/data/integers.h"
#include "vm/data/lists.h"
#include "vm/ets/access.h"
#include "vm/ets/registry.h"
#include "vm/process/messages.h"
#include "vm/scheduler/clock.h"
#include "vm/scheduler/system.h"

namespace clause::ets {
namespace {

// Each in the order of its enumeration.
constexpr std::string_view kTypes[] = {"set", "ordered_set", "bag", "duplicate_bag"};
constexpr std::string_view kProtections[] = {"private", "protected", "public"};
constexpr std::string_view kWriteConcurrencies[] = {"false", "true", "auto"};

template <class Enumeration>
bool parse_choice(Term term, std::span<const std::string_view> names, Enumeration& choice) {
  const auto found = term.is_atom() ? std::find(names.begin(), names.end(), atom_text(term)) : names.end();
  if (found == names.end()) return false;
  choice = static_cast<Enumeration>(found - names.begin());
  return true;
}

template <class Enumeration>
Term name_of(Enumeration choice, std::span<const std::string_view> names) {
  return intern(names[static_cast<size_t>(choice)]);
}

std::optional<Heir> parse_heir(Term option) {
  if (!option.is_tuple_of(2) && !option.is_tuple_of(3)) return std::nullopt;
  const Tuple parts(option);
  if (!parts[0].same_word("heir"_atom)) return std::nullopt;
  if (parts.arity() == 2 && parts[1].same_word("none"_atom)) return Heir{};
  if (!parts[1].is_local_pid()) return std::nullopt;
  return Heir{parts[1], parts.arity() == 3 ? Parcel(parts[2]) : Parcel()};
}

struct NewOptions {
  bool parse(Term option) {
    if (auto chosen = parse_heir(option)) {
      heir = std::move(*chosen);
      return true;
    }
    if (option.is_tuple_of(2)) return parse_pair(Tuple(option)[0], Tuple(option)[1]);
    if (option.same_word("named_table"_atom)) return settings.named = true;
    if (option.same_word("compressed"_atom)) return settings.compressed = true;
    return parse_choice(option, kTypes, settings.type) || parse_choice(option, kProtections, protection);
  }

  bool parse_pair(Term name, Term value) {
    if (name.same_word("write_concurrency"_atom)) {
      return parse_choice(value, kWriteConcurrencies, settings.write_concurrency);
    }
    if (name.same_word("keypos"_atom) && value.is_small() && value.as_small() > 0) {
      settings.key_index = value.as_small() - 1;
    } else if (name.same_word("read_concurrency"_atom) && value.is_boolean()) {
      settings.read_concurrency = value.is_true();
    } else if (name.same_word("decentralized_counters"_atom) && value.is_boolean()) {
      decentralized_counters = value.is_true();
    } else {
      return false;
    }
    return true;
  }

  // Settles the options that depend on others.
  void finish() {
    if (protection == Protection::is_private) {
      settings.write_concurrency = WriteConcurrency::off;
      settings.read_concurrency = false;
    }
    const bool by_default =
        settings.type == TableType::ordered_set || settings.write_concurrency == WriteConcurrency::automatic;
    settings.decentralized_counters =
        settings.write_concurrency != WriteConcurrency::off && decentralized_counters.value_or(by_default);
  }

  Settings settings;
  Protection protection = Protection::is_protected;
  Heir heir;
  std::optional<bool> decentralized_counters;
};

Result create(Context& context, Atom name, ListElements option_list) {
  constexpr size_t kReductionsPerShard = 8;
  NewOptions options;
  for (const Term option : option_list) {
    if (!options.parse(option)) return badarg();
  }
  options.finish();
  auto* table = new Table(options.settings, name, context.id, options.protection);
  context.charge(kReductionsPerShard * table->shards().size());
  if (add_table(*table, std::move(options.heir))) {
    return options.settings.named ? name.term() : table->reference(context.heap);
  }
  table->release();
  return refuse(context, "already_exists"_atom);
}

Result destroy(Context& context, Term table) {
  Garbage garbage;
  Access access(context, table, Mode::write);
  if (!access.lock_all()) return access.refusal();
  delete_table(access.table(), garbage);
  context.charge(std::min<size_t>(garbage.rows, kTimeSlice));
  return Term::boolean(true);
}

Result delete_all(Context& context, Term table, Term /*unused*/) {
  Garbage garbage;
  Access access(context, table, Mode::write);
  if (!access.lock_all()) return access.refusal();
  access->clear(garbage);
  context.charge(std::min<size_t>(garbage.rows, kTimeSlice));
  return make_unsigned(context.heap, garbage.rows);
}

Result rename(Context& context, Term table, Term name) {
  Access access(context, table, Mode::write);
  if (!access.lock_all()) return access.refusal();
  if (!name.is_atom() || !rename_table(access.table(), name)) return badarg();
  return access->identifier(context.heap);
}

Result whereis(Context& context, Atom name) {
  Table* table = find_named_table(name);
  return table && !table->deleted ? table->reference(context.heap) : "undefined"_atom;
}

// ets:all/0 expects one answer from each scheduler.
Result request_all(Context& context) {
  Heap& heap = context.heap;
  const Term tag = make_reference(heap);
  for (size_t count = scheduler_count(); count > 0; --count) {
    send_message(context.id, heap.tuple(tag, count == 1 ? list_tables(heap) : Term::nil()));
  }
  return tag;
}

Result count_tables(Context& context) { return make_unsigned(context.heap, table_count()); }

Result give_away(Context& context, Term table, Term pid, Term gift) {
  Access access(context, table, Mode::write);
  if (!access.lock_all()) return access.refusal();
  if (!access->owner.load().same_word(context.id)) return refuse(context, "not_owner"_atom);
  if (pid.same_word(context.id)) return refuse(context, "owner"_atom);
  if (!pid.is_local_pid() || !give_table_away(access.table(), pid, gift)) return badarg();
  return Term::boolean(true);
}

Result set_options(Context& context, Term table, Term options) {
  Access access(context, table, Mode::write);
  if (!access.lock_all()) return access.refusal();
  if (options.is_tuple()) options = context.heap.list(options);
  if (!list_length(options) || !access->owner.load().same_word(context.id)) return badarg();
  std::optional<Heir> heir;
  Protection protection = access->protection;
  for (const Term option : ListElements(options)) {
    if (option.is_tuple_of(2) && Tuple(option)[0].same_word("protection"_atom)) {
      if (!parse_choice(Tuple(option)[1], kProtections, protection)) return badarg();
    } else {
      if (heir) return badarg();  // only one may be named
      heir = parse_heir(option);
      if (!heir) return badarg();
    }
  }
  if (heir) set_heir(access.table(), std::move(*heir));
  access->protection = protection;
  return Term::boolean(true);
}

Result safe_fixtable(Context& context, Term table, Term fixed) {
  Access access(context, table, Mode::read);
  if (!access) return access.refusal();
  if (!fixed.is_boolean()) return badarg();
  set_fixed(access.table(), context.id, fixed.is_true());
  return Term::boolean(true);
}

Term describe_fixation(Heap& heap, const Table& table, bool monotonic) {
  const Fixation fixation = fixation_of(table);
  if (fixation.holders.empty()) return Term::boolean(false);
  ListBuilder holders(heap);
  for (const auto& [pid, count] : fixation.holders)
    holders.push(heap.tuple(Term::from_bits(pid), make_unsigned(heap, count)));
  if (monotonic) return heap.tuple(make_integer(heap, fixation.since), holders.finish());
  constexpr int64_t kMillion = 1'000'000;
  const int64_t microseconds = (fixation.since + time_offset()) / 1000;
  const Term timestamp =
      heap.tuple(Term::small(microseconds / kMillion / kMillion), Term::small(microseconds / kMillion % kMillion),
                 Term::small(microseconds % kMillion));
  return heap.tuple(timestamp, holders.finish());
}

// Adds {Id, Bytes, Count} for each shared buffer that the term refers to.
void list_buffers(Heap& heap, Term root, ListBuilder& buffers) {
  std::vector<Term> pending = {root};
  while (!pending.empty()) {
    const Term term = pending.back();
    pending.pop_back();
    if (term.is_cons()) {
      pending.insert(pending.end(), term.cell(), term.cell() + 2);
    } else if (term.is(Kind::slice)) {
      pending.push_back(term.as<Slice>().owner);
    } else if (term.is(Kind::handle)) {
      const Shared* buffer = term.as<Handle>().shared;
      buffers.push(heap.tuple(make_unsigned(heap, reinterpret_cast<uintptr_t>(buffer)),
                              make_unsigned(heap, buffer->weight), make_unsigned(heap, buffer->count())));
    } else if (term.is_between(Kind::tuple, Kind::record)) {
      pending.insert(pending.end(), term.words() + 1, term.words() + 1 + term.words()->header_size());
    }
  }
}

Term describe_buffers(Context& context, const Table& table) {
  ListBuilder buffers(context.heap);
  for (const Shard& shard : table.shards()) {
    std::vector<Row*> rings(shard.rows());
    rings.resize(shard.index->collect({}, rings));
    for (Row* ring : rings) {
      for (const Row* row : Ring(ring)) list_buffers(context.heap, row->term(), buffers);
    }
  }
  context.charge(table.size());
  return buffers.finish();
}

// The items that need every shard locked.
bool needs_rows(Term item) {
  return item.same_word("size"_atom) || item.same_word("memory"_atom) || item.same_word("binary"_atom);
}

// Gives none() for an unknown item.
Term describe(Context& context, Table& table, Term item) {
  Heap& heap = context.heap;
  const Settings& settings = table.settings;
  if (item.same_word("size"_atom)) return make_unsigned(heap, table.size());
  if (item.same_word("type"_atom)) return name_of(settings.type, kTypes);
  if (item.same_word("keypos"_atom)) return make_unsigned(heap, settings.key_index + 1);
  if (item.same_word("id"_atom)) return table.reference(heap);
  if (item.same_word("name"_atom)) return table.name;
  if (item.same_word("named_table"_atom)) return Term::boolean(settings.named);
  if (item.same_word("owner"_atom)) return table.owner;
  if (item.same_word("protection"_atom)) return name_of(table.protection.load(), kProtections);
  if (item.same_word("memory"_atom)) return make_unsigned(heap, table.words());
  if (item.same_word("node"_atom)) return local_node();
  if (item.same_word("compressed"_atom)) return Term::boolean(settings.compressed);
  if (item.same_word("read_concurrency"_atom)) return Term::boolean(settings.read_concurrency);
  if (item.same_word("write_concurrency"_atom)) return name_of(settings.write_concurrency, kWriteConcurrencies);
  if (item.same_word("decentralized_counters"_atom)) return Term::boolean(settings.decentralized_counters);
  if (item.same_word("fixed"_atom)) return Term::boolean(table.fixed_at != 0);
  if (item.same_word("safe_fixed"_atom)) return describe_fixation(heap, table, false);
  if (item.same_word("safe_fixed_monotonic_time"_atom)) return describe_fixation(heap, table, true);
  if (item.same_word("binary"_atom)) return describe_buffers(context, table);
  if (item.same_word("stats"_atom)) {
    // The form is each runtime's own. Here it is the number of rows in each shard.
    ListBuilder counts(heap);
    for (const Shard& shard : table.shards()) counts.push(make_unsigned(heap, shard.rows()));
    return heap.tuple("shards"_atom, counts.finish());
  }
  if (!item.same_word("heir"_atom)) return Term::none();
  const Term heir = heir_of(table);
  return heir.is_none() ? "none"_atom : heir;
}

Result info_refusal(Access& access) { return access.table_is_gone() ? "undefined"_atom : access.refusal(); }

Result info_item(Context& context, Term table, Term item) {
  Access access(context, table, Mode::inspect);
  if (!access || (needs_rows(item) && !access.lock_all())) return info_refusal(access);
  const Term value = describe(context, access.table(), item);
  return value.is_none() ? badarg() : value;
}

Result info(Context& context, Term table) {
  Access access(context, table, Mode::inspect);
  if (!access.lock_all()) return info_refusal(access);
  ListBuilder items(context.heap);
  for (const Term item : {"id"_atom, "decentralized_counters"_atom, "read_concurrency"_atom, "write_concurrency"_atom,
                          "compressed"_atom, "memory"_atom, "owner"_atom, "heir"_atom, "name"_atom, "size"_atom,
                          "node"_atom, "named_table"_atom, "type"_atom, "keypos"_atom, "protection"_atom}) {
    items.push(context.heap.tuple(item, describe(context, access.table(), item)));
  }
  return items.finish();
}

constexpr Builtin kBuiltins[] = {
    builtin<create>("ets", "new"),
    builtin<destroy>("ets", "delete"),
    builtin<delete_all>("ets", "internal_delete_all"),
    builtin<rename>("ets", "rename"),
    builtin<whereis>("ets", "whereis"),
    builtin<request_all>("ets", "internal_request_all"),
    builtin<count_tables>("clause_system", "table_count"),
    builtin<give_away>("ets", "give_away"),
    builtin<set_options>("ets", "setopts"),
    builtin<safe_fixtable>("ets", "safe_fixtable"),
    builtin<info>("ets", "info"),
    builtin<info_item>("ets", "info"),
};
const BuiltinTable builtins(kBuiltins);

}  // namespace
}  // namespace clause::ets
