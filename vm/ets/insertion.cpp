// vm/ets/insertion.cpp: making rows of objects, and putting them in a table.
//
// Threads: see the header.
#include "vm/ets/insertion.h"

#include <algorithm>
#include <unordered_map>

#include "vm/data/compare.h"
#include "vm/data/lists.h"
#include "vm/memory/memory_limit.h"

namespace clause::ets {
namespace {

constexpr size_t kFewRows = 16;
constexpr size_t kRowsFetchedAhead = 12;

[[gnu::always_inline]] inline OwnedRing make_row(Context& context, Term object) {
  OwnedRing row(Row::create(object));
  context.charge(2 + row->words() / 16);
  return row;
}

struct NewRow {
  NewRow(Context& context, const Access& access, Term object)
      : row(make_row(context, object)), key(access.key_for(Tuple(object)[access->settings.key_index])) {}
  OwnedRing row;  // once it is inserted, what is left to free
  Key key;
  bool is_duplicate = false;
  bool is_known_new = false;
};

// Many new objects of one key of a bag. Comparing each with all that the key has would take quadratic time.
class Crowd {
public:
  explicit Crowd(std::span<NewRow> rows) : key_(rows.front().key) {
    by_object_.reserve(rows.size());
    for (NewRow& next : rows) {
      next.is_duplicate = !by_object_.emplace(next.row->term(), &next).second;
      next.is_known_new = true;
    }
  }

  // The key's shard is locked.
  void mark_those_in(const Table& table) const {
    for (const Row* row : Ring(table.shard_for(key_).find(key_))) {
      if (const auto found = by_object_.find(row->term()); found != by_object_.end()) {
        found->second->is_duplicate = true;
      }
    }
  }

private:
  struct Hash {
    size_t operator()(Term object) const { return hash_term(object); }
  };
  struct Same {
    bool operator()(Term left, Term right) const { return same(left, right); }
  };

  Key key_;
  std::unordered_map<Term, NewRow*, Hash, Same> by_object_;
};

// The rows are in the order of their codes.
std::vector<Crowd> find_crowds(std::span<NewRow> rows) {
  std::vector<Crowd> crowds;
  for (auto first = rows.begin(); first != rows.end();) {
    const Key key = first->key;
    const auto end = std::find_if(first, rows.end(), [&](const NewRow& next) { return next.key.code != key.code; });
    const auto has_key = [&](const NewRow& next) { return same(next.key.term, key.term); };
    if (std::cmp_greater(end - first, kFewRows) && std::all_of(first, end, has_key)) {
      crowds.emplace_back(std::span(first, end));
    }
    first = end;
  }
  return crowds;
}

bool lock_shards_of(Access& access, std::span<NewRow> rows) {
  for (;;) {
    ShardSet shards = 0;
    for (const NewRow& next : rows) shards |= ShardSet{1} << access->shard_number(next.key);
    if (!access.lock(shards)) return false;
    if (!access.ranges_have_changed()) return true;
    for (NewRow& next : rows) next.key = access.key_for(next.key.term);
  }
}

Result insert_rows(Access& access, std::span<NewRow> rows, std::span<const Crowd> crowds, Existing existing) {
  const Table& table = access.table();
  if (!lock_shards_of(access, rows)) return access.refusal();
  const auto exists = [&](const NewRow& next) { return table.shard_for(next.key).find(next.key) != nullptr; };
  const bool allowed = existing == Existing::replace || std::none_of(rows.begin(), rows.end(), exists);
  if (allowed) {
    for (const Crowd& crowd : crowds) crowd.mark_those_in(table);
    for (size_t index = 0; index < rows.size(); ++index) {
      if (index + kRowsFetchedAhead < rows.size()) {
        const NewRow& later = rows[index + kRowsFetchedAhead];
        __builtin_prefetch(later.row.get());
        table.shard_for(later.key).index->prefetch(later.key);
      }
      NewRow& next = rows[index];
      if (next.is_duplicate) continue;
      const TableType type = next.is_known_new ? TableType::duplicate_bag : table.settings.type;
      next.row = table.shard_for(next.key).insert(type, next.key, std::move(next.row));
    }
  }
  access.unlock();
  return Term::boolean(allowed);
}

}  // namespace

Result insert_object(Context& context, Table& table, Term object, Existing existing) {
  OwnedRing row = make_row(context, object);
  const KeyAccess access(context, table, Tuple(object)[table.settings.key_index], Mode::write);
  if (!access) return refuse(context, access.cause());
  const bool allowed = existing == Existing::replace || access.find() == nullptr;
  if (allowed) row = access.shard().insert(table.settings.type, access.key(), std::move(row));
  return Term::boolean(allowed);
}

Result insert_list(Context& context, Table& table, Term list, Existing existing) {
  Access access(context, table, Mode::write);
  const auto count = list_length(list);
  if (!count) return badarg();
  std::vector<NewRow> rows;
  rows.reserve(*count);
  size_t unclaimed = 0;
  for (const Term object : ListElements(list)) {
    if (!access->accepts(object)) return badarg();
    unclaimed += rows.emplace_back(context, access, object).row->words() * sizeof(Term);
    if (unclaimed >= kLargeAllocationBytes) claim_memory(std::exchange(unclaimed, 0));
  }

  const bool may_crowd = access->settings.type == TableType::bag && rows.size() > kFewRows;
  if (may_crowd) std::ranges::stable_sort(rows, {}, [](const NewRow& next) { return next.key.code; });
  return insert_rows(access, rows, may_crowd ? find_crowds(rows) : std::vector<Crowd>(), existing);
}

}  // namespace clause::ets
