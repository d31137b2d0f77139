// vm/ets/table.cpp: an ETS table, and the access to one that a builtin holds.
//
// Threads: see table.h.
#include "vm/ets/table.h"

#include "ports/blocking_pool.h"
#include "vm/data/lists.h"
#include "vm/scheduler/epochs.h"

namespace clause::ets {
namespace {

constexpr int kConcurrentShardBits = 5;
static_assert((size_t{1} << kConcurrentShardBits) <= 8 * sizeof(ShardSet));

// About a millisecond's work.
constexpr size_t kMostRowsToFreeAtOnce = 25'000;

// Whether it runs or is refused, its destructor frees the rows.
struct Disposal final : ports::BlockingJob {
  void run() override { indexes.clear(); }
  void refuse() override {}
  std::vector<std::unique_ptr<Index>> indexes;
};

int shard_bits_for(const Settings& settings) {
  return settings.write_concurrency != WriteConcurrency::off ? kConcurrentShardBits : 0;
}

Term copy_row(Context& context, const Row& row) {
  context.charge(1 + row.words() / 32);
  return row.copy_to(context.heap);
}

}  // namespace

Garbage::~Garbage() {
  if (rows <= kMostRowsToFreeAtOnce) return;
  auto job = std::make_unique<Disposal>();
  job->indexes = std::move(indexes);
  ports::submit_blocking_job(std::move(job));
}

Table::Table(const Settings& chosen, Term table_name, Term owner_pid, Protection rights)
    : settings(chosen),
      name(table_name),
      owner(owner_pid),
      protection(rights),
      shard_bits_(shard_bits_for(chosen)),
      shards_(std::make_unique<Shard[]>(size_t{1} << shard_bits_)) {
  for (Shard& shard : shards()) {
    shard.index = new_index();
    if (settings.read_concurrency) shard.lock.spread_readers();
  }
}

std::unique_ptr<Index> Table::new_index() const {
  return ordered() ? make_ordered_index(settings.key_index) : make_hash_index(settings.key_index, shard_bits_);
}

size_t Table::size() const {
  size_t rows = 0;
  for (const Shard& shard : shards()) rows += shard.rows();
  return rows;
}

size_t Table::words() const {
  size_t words = (sizeof(Table) + shards().size_bytes()) / sizeof(Term);
  for (const Shard& shard : shards()) words += shard.row_words() + shard.index->words();
  return words;
}

void Table::clear(Garbage& garbage) {
  garbage.rows += size();
  for (Shard& shard : shards()) garbage.indexes.push_back(shard.clear(deleted ? nullptr : new_index()));
}

void Table::mark_deleted(Garbage& garbage) {
  deleted = true;
  clear(garbage);
}

Term Table::reference(Heap& heap) {
  retain();
  return make_resource(heap, this);
}

void Table::deal_keys() {
  for (Shard& shard : shards()) shard.waits = 0;
  const KeyRanges* old = ranges_.exchange(new KeyRanges(shards(), settings.key_index));
  if (old != nullptr) retire([old] { delete old; });
}

bool Access::lock(ShardSet shards) {
  if (!needs_locks_) return true;
  if (held_ == shards && shards != 0) return static_cast<bool>(*this);
  unlock();
  for (; shards != 0; shards &= shards - 1) lock_shard(std::countr_zero(shards));
  return check_rights();
}

bool Access::lock_key_again(bool has_waited) {
  constexpr size_t kFewestWaits = 256, kRowsPerWait = 64;
  if (!check_rights()) return false;
  const bool counts = has_waited && table_->can_deal_keys();
  if (counts && ++shard().waits % kFewestWaits == 0 && shard().waits >= table_->size() / kRowsPerWait) {
    if (!lock_all()) return false;
    table_->deal_keys();
  }
  while (ranges_have_changed()) {
    key_ = key_for(key_.term);
    if (!lock(ShardSet{1} << table_->shard_number(key_))) return false;
  }
  return true;
}

size_t Access::first_shard(const Start& start, size_t shard_count) const {
  if (start.at == Start::At::pattern && ranges_ != nullptr)
    return ranges_->shard_at_edge(start.key.term, start.reverse);
  if (start.at != Start::At::after_key) return start.reverse ? shard_count - 1 : 0;
  return table_->shard_number(ranges_ == nullptr ? start.key : key_for(start.key.term));
}

size_t Access::collect(const Start& start, std::span<Row*> rings) {
  for (;;) {
    const size_t shard_count = ranges_ != nullptr ? ranges_->count() : table_->ordered() ? 1 : table_->shards().size();
    const size_t last = start.reverse ? 0 : shard_count - 1;
    const Start edge{.reverse = start.reverse};
    const Start* from = &start;
    for (size_t number = first_shard(start, shard_count);; start.reverse ? --number : ++number) {
      if (needs_locks_ && !lock(ShardSet{1} << number)) return 0;
      if (ranges_have_changed()) break;
      is_at_last_shard_ = number == last;
      const size_t found = table_->shards()[number].index->collect(*from, rings);
      if (found > 0 || is_at_last_shard_) return found;
      if (!table_->ordered()) from = &edge;
    }
  }
}

void push_copies(Context& context, Row* ring, ListBuilder& objects) {
  for (const Row* row : Ring(ring)) objects.push(copy_row(context, *row));
}

Term copy_ring(Context& context, Row* ring) {
  if (ring == nullptr) return Term::nil();
  if (ring->next == ring) return context.heap.cons(copy_row(context, *ring), Term::nil());
  ListBuilder objects(context.heap);
  push_copies(context, ring, objects);
  return objects.finish();
}

}  // namespace clause::ets
