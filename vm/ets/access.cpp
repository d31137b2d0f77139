// vm/ets/access.cpp: locking several shards, and the slow path of locking one.
//
// Threads: see table.h.
#include "vm/ets/access.h"

namespace clause::ets {

bool Access::lock(ShardSet shards) {
  if (!needs_locks_) return true;
  if (held_ == shards && shards != 0) return static_cast<bool>(*this);
  unlock();
  held_ = shards;
  for (; shards != 0; shards &= shards - 1) lock_shard(table_->shards()[std::countr_zero(shards)], mode_);
  cause_ = cause_of_refusal(*table_, mode_, context_.id);
  return cause_.is_nil();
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

bool KeyAccess::keeps_lock(Context& context, Table& table, Shard& shard, Mode mode, const KeyRanges* ranges,
                           bool has_waited) {
  constexpr size_t kFewestWaits = 256, kRowsPerWait = 64;
  const bool is_contended = has_waited && table.can_deal_keys() && ++shard.waits % kFewestWaits == 0 &&
                            shard.waits >= table.size() / kRowsPerWait;
  if (!is_contended && table.ranges() == ranges) return true;
  unlock_shard(shard, mode);
  if (is_contended) {
    Access whole_table(context, table, mode);
    if (whole_table.lock_all()) table.deal_keys();
  }
  return false;
}

void push_copies(Context& context, Row* ring, ListBuilder& objects) {
  for (const Row* row : Ring(ring)) {
    __builtin_prefetch(row->next);
    objects.push(copy_row(context, *row));
  }
}

Term copy_rows(Context& context, Row* ring) {
  ListBuilder objects(context.heap);
  push_copies(context, ring, objects);
  return objects.finish();
}

}  // namespace clause::ets
