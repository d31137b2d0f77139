// vm/ets/table.cpp: an ETS table.
//
// Threads: see table.h.
#include "vm/ets/table.h"

#include "ports/blocking_pool.h"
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

}  // namespace clause::ets
