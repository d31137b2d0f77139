// vm/ets/table.h: an ETS table. Builtins reach one through access.h.
//
// A table with write_concurrency has many shards, chosen by a key's hash or range (key_ranges.h); any other has one.
// An operation on several keys locks all their shards, lowest first, and so is atomic.
//
// Threads: any scheduler. Invariants:
//   1. `owner`, `protection` and `deleted` change only while every shard is locked for writing, so a right that is
//      checked under any lock holds until that is released.
//   2. Only the owner changes the first two, and only the owner writes to a table that is not public. The owner of such
//      a table therefore reads it without locking.
//   3. The ranges too change only while every shard is locked for writing. So whoever has chosen a shard by them
//      checks, once it is locked, that they are still the same.
#pragma once

#include <vector>

#include "vm/ets/key_order.h"
#include "vm/ets/key_ranges.h"
#include "vm/ets/registry.h"
#include "vm/memory/references.h"

namespace clause::ets {

enum class Protection : uint8_t { is_private, is_protected, is_public };
enum class WriteConcurrency : uint8_t { off, on, automatic };

struct Settings {
  TableType type = TableType::set;
  size_t key_index = 0;  // from zero
  bool named = false;
  bool compressed = false;
  bool read_concurrency = false;
  bool decentralized_counters = false;
  WriteConcurrency write_concurrency = WriteConcurrency::off;
};

using ShardSet = uint32_t;  // a bit for each

// Indexes full of rows, on their way to being freed. Many rows are freed on another thread.
class Garbage {
public:
  Garbage() = default;
  Garbage(const Garbage&) = delete;
  Garbage& operator=(const Garbage&) = delete;
  ~Garbage();

  std::vector<std::unique_ptr<Index>> indexes;
  size_t rows = 0;
};

class Table final : public Resource {
public:
  Table(const Settings& chosen, Term table_name, Term owner_pid, Protection rights);
  ~Table() override { delete ranges(); }

  bool ordered() const { return settings.type == TableType::ordered_set; }
  bool has_unique_keys() const { return ordered() || settings.type == TableType::set; }
  bool accepts(Term object) const { return object.is_tuple() && Tuple(object).arity() > settings.key_index; }
  const KeyRanges* ranges() const { return ranges_.load(std::memory_order_acquire); }  // null for a single range
  [[gnu::always_inline]] Key key_for(Term term, const KeyRanges* by) const {
    if (!ordered()) return hashed_key(term);
    return {term, by == nullptr ? 0 : by->shard_number(term) << (64 - shard_bits_)};
  }
  Term key_of(const Row& row) const { return row.key(settings.key_index); }

  size_t shard_number(Key key) const { return key.code >> 1 >> (63 - shard_bits_); }
  Shard& shard_for(Key key) const { return shards_[shard_number(key)]; }
  std::span<Shard> shards() const { return {shards_.get(), size_t{1} << shard_bits_}; }
  ShardSet all_shards() const { return static_cast<ShardSet>((uint64_t{1} << shards().size()) - 1); }

  size_t size() const;
  // Needs no lock. Many a table of pending work is searched far more often than it holds any.
  bool is_surely_empty() const { return shard_bits_ == 0 && shards_[0].rows() == 0 && !deleted; }
  size_t words() const;  // needs every shard locked

  bool can_deal_keys() const { return ordered() && shard_bits_ > 0; }

  // These need every shard locked for writing.
  void deal_keys();
  void clear(Garbage& garbage);
  void mark_deleted(Garbage& garbage);

  Term reference(Heap& heap);
  Term identifier(Heap& heap) { return settings.named ? name.load() : reference(heap); }

  const Settings settings;
  std::atomic<Term> name;
  std::atomic<Term> owner;
  std::atomic<Protection> protection;
  std::atomic<bool> deleted{false};
  // The table's size when it was fixed, plus one; zero while it is not fixed.
  std::atomic<size_t> fixed_at{0};

private:
  std::unique_ptr<Index> new_index() const;

  std::atomic<const KeyRanges*> ranges_{nullptr};
  const int shard_bits_;
  const std::unique_ptr<Shard[]> shards_;
};

}  // namespace clause::ets
