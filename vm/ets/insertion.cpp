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

struct NewRow {
  NewRow(Context& context, const Table& table, Term object)
      : row(Row::create(object)), key(table.key_for(Tuple(object)[table.settings.key_index])) {
    context.charge(2 + row->words() / 16);
  }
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
    const Key& key = first->key;
    const auto end = std::find_if(first, rows.end(), [&](const NewRow& next) { return next.key.code != key.code; });
    const auto has_key = [&](const NewRow& next) { return same(next.key.term, key.term); };
    if (std::cmp_greater(end - first, kFewRows) && std::all_of(first, end, has_key)) {
      crowds.emplace_back(std::span(first, end));
    }
    first = end;
  }
  return crowds;
}

Result insert_rows(Access& access, std::span<NewRow> rows, std::span<const Crowd> crowds, Existing existing) {
  const Table& table = access.table();
  ShardSet shards = 0;
  for (const NewRow& next : rows) shards |= ShardSet{1} << table.shard_number(next.key);
  if (!access.lock(shards)) return access.refusal();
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

Result insert_object(Context& context, Access& access, Term object, Existing existing) {
  NewRow row(context, access.table(), object);
  return insert_rows(access, {&row, 1}, {}, existing);
}

Result insert_list(Context& context, Access& access, Term list, Existing existing) {
  const auto count = list_length(list);
  if (!count) return badarg();
  std::vector<NewRow> rows;
  rows.reserve(*count);
  size_t unclaimed = 0;
  for (const Term object : ListElements(list)) {
    if (!access->accepts(object)) return badarg();
    unclaimed += rows.emplace_back(context, access.table(), object).row->words() * sizeof(Term);
    if (unclaimed >= kLargeAllocationBytes) claim_memory(std::exchange(unclaimed, 0));
  }

  const bool may_crowd = access->settings.type == TableType::bag && rows.size() > kFewRows;
  // Sorting costs more than it saves in a tree, but those who share the table then wait far less for its lock.
  const bool is_shared = access->protection == Protection::is_public || access->settings.read_concurrency;
  if (may_crowd || (access->ordered() && is_shared && rows.size() > kFewRows)) {
    const auto code_of = [](const NewRow& next) { return next.key.code; };
    if (!std::ranges::is_sorted(rows, {}, code_of)) std::ranges::stable_sort(rows, {}, code_of);
  }
  return insert_rows(access, rows, may_crowd ? find_crowds(rows) : std::vector<Crowd>(), existing);
}

}  // namespace clause::ets
