// vm/ets/table.cpp: an ETS table, and the access to one that a builtin holds.
//
// Threads: see table.h.
#include "vm/ets/table.h"

#include "ports/blocking_pool.h"
#include "vm/data/lists.h"
#include "vm/ets/registry.h"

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
  const bool sharded = settings.type != TableType::ordered_set && settings.write_concurrency != WriteConcurrency::off;
  return sharded ? kConcurrentShardBits : 0;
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

Access::Access(Context& context, Term identifier, Mode mode) : context_(context), mode_(mode) {
  table_ = identifier.is_atom() ? find_named_table(identifier) : resource_of<Table>(identifier);
  if (!table_) {
    cause_ = identifier.is_atom() ? "id"_atom : "type"_atom;
    return;
  }
  // The owner is read first: if that is this process, nobody else can change the protection.
  needs_locks_ =
      mode != Mode::read || !table_->owner.load().same_word(context.id) || table_->protection == Protection::is_public;
  check_rights();
}

bool Access::check_rights() {
  const Protection needed = mode_ == Mode::write ? Protection::is_public : Protection::is_protected;
  const bool restricted = (mode_ == Mode::read || mode_ == Mode::write) && table_->protection < needed;
  if (table_->deleted) {
    cause_ = "id"_atom;
  } else if (restricted && !table_->owner.load().same_word(context_.id)) {
    cause_ = "access"_atom;
  }
  return cause_.is_nil();
}

bool Access::lock(ShardSet shards) {
  if (!needs_locks_) return true;
  unlock();
  held_ = shards;
  for (; shards != 0; shards &= shards - 1) {
    ShardLock& lock = table_->shards()[std::countr_zero(shards)].lock;
    writes() ? lock.lock() : lock.lock_shared();
  }
  return check_rights();
}

void Access::unlock() {
  for (; held_ != 0; held_ &= held_ - 1) {
    ShardLock& lock = table_->shards()[std::countr_zero(held_)].lock;
    writes() ? lock.unlock() : lock.unlock_shared();
  }
}

size_t Access::collect(Start start, std::span<Row*> rings) {
  size_t number = start.at == Start::At::edge ? 0 : table_->shard_number(start.key);
  for (; number < table_->shards().size() && lock(ShardSet{1} << number); ++number) {
    if (const size_t found = table_->shards()[number].index->collect(start, rings)) return found;
    start.at = Start::At::edge;
  }
  return 0;
}

void push_copies(Context& context, Row* ring, ListBuilder& objects) {
  for (const Row* row : Ring(ring)) {
    objects.push(row->copy_to(context.heap));
    context.charge(1 + row->words() / 32);
  }
}

Term copy_ring(Context& context, Row* ring) {
  ListBuilder objects(context.heap);
  push_copies(context, ring, objects);
  return objects.finish();
}

}  // namespace clause::ets
