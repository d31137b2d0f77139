// vm/ets/table.h: an ETS table, and the access to one that a builtin holds.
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
//   checks,
//      once it is locked, that they are still the same.
#pragma once

#include <vector>

#include "vm/context/context.h"
#include "vm/data/lists.h"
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

  size_t shard_number(const Key& key) const { return key.code >> 1 >> (63 - shard_bits_); }
  Shard& shard_for(const Key& key) const { return shards_[shard_number(key)]; }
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

// The error that a builtin gives: badarg, with a cause for erl_stdlib_errors to explain.
inline Result refuse(Context& context, Term cause) { return context.error_with_cause("badarg"_atom, cause); }

// Finds a table, checks the process's rights, and holds locks until it is destroyed. A table that it has found stays in
// memory until the builtin returns.
class Access {
public:
  // `inspect` reads and `dispose` writes, each whatever the protection.
  enum class Mode : uint8_t { read, write, inspect, dispose };

  [[gnu::always_inline]] Access(Context& context, Term identifier, Mode mode)
      : context_(context),
        table_(identifier.is_atom() ? find_named_table(identifier) : resource_of<Table>(identifier)),
        mode_(mode) {
    if (!table_) {
      cause_ = identifier.is_atom() ? "id"_atom : "type"_atom;
      return;
    }
    // The owner is read first: if that is this process, nobody else can change the protection.
    needs_locks_ = mode != Mode::read || !table_->owner.load().same_word(context.id) ||
                   table_->protection == Protection::is_public;
    ranges_ = table_->ranges();
    check_rights();
  }
  Access(Context& context, Table& table, Mode mode)
      : context_(context), table_(&table), mode_(mode), ranges_(table.ranges()) {}
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  [[gnu::always_inline]] ~Access() { unlock(); }

  // False once anything has been refused; refusal() is then the builtin's result.
  explicit operator bool() const { return cause_.is_nil(); }
  Result refusal() { return refuse(context_, cause_); }
  bool table_is_gone() const { return cause_.same_word("id"_atom); }

  Table& table() const { return *table_; }
  Table* operator->() const { return table_; }

  // By the ranges that the table had when this last looked.
  Key key_for(Term term) const { return table_->key_for(term, ranges_); }
  // Looks again. If they have changed, the shards that were chosen by the old ones may be the wrong ones.
  bool ranges_have_changed() {
    const KeyRanges* const current = table_->ranges();
    return std::exchange(ranges_, current) != current;
  }

  // These release what was held before, and give false if access is refused.
  bool lock(ShardSet shards);  // keeps them if they are the same
  bool lock_all() { return *this && lock(table_->all_shards()); }
  [[gnu::always_inline]] bool lock_key(Term term) {
    if (!*this) return false;
    key_ = table_->key_for(term, ranges_);
    if (!needs_locks_) return true;
    unlock();
    const size_t number = table_->shard_number(key_);
    const bool has_waited = lock_shard(number);
    return has_waited || table_->ranges() != ranges_ ? lock_key_again(has_waited) : check_rights();
  }
  [[gnu::always_inline]] void unlock() {
    for (; held_ != 0; held_ &= held_ - 1) {
      ShardLock& lock = table_->shards()[std::countr_zero(held_)].lock;
      writes() ? lock.unlock() : lock.unlock_shared();
    }
  }

  // Of the latest lock_key().
  const Key& key() const { return key_; }
  Shard& shard() const { return table_->shard_for(key_); }

  // Locks the first shard that has any rings from `start` on, and collects from it. Gives zero at the end of the table,
  // or if access is refused.
  size_t collect(const Start& start, std::span<Row*> rings);
  // Whether no shard follows the one that collect() has locked.
  bool is_at_last_shard() const { return is_at_last_shard_; }

private:
  bool writes() const { return mode_ == Mode::write || mode_ == Mode::dispose; }
  bool lock_key_again(bool has_waited);
  size_t first_shard(const Start& start, size_t shard_count) const;

  // Gives true if it had to wait for a writer.
  [[gnu::always_inline]] bool lock_shard(size_t number) {
    ShardLock& lock = table_->shards()[number].lock;
    held_ |= ShardSet{1} << number;
    if (writes()) return lock.lock();
    lock.lock_shared();
    return false;
  }

  [[gnu::always_inline]] bool check_rights() {
    const Protection needed = mode_ == Mode::write ? Protection::is_public : Protection::is_protected;
    const bool restricted = (mode_ == Mode::read || mode_ == Mode::write) && table_->protection < needed;
    if (table_->deleted) {
      cause_ = "id"_atom;
    } else if (restricted && !table_->owner.load().same_word(context_.id)) {
      cause_ = "access"_atom;
    }
    return cause_.is_nil();
  }

  Context& context_;
  Table* table_ = nullptr;
  const Mode mode_;
  bool needs_locks_ = true;
  bool is_at_last_shard_ = false;
  ShardSet held_ = 0;
  const KeyRanges* ranges_ = nullptr;
  Term cause_ = Term::nil();
  Key key_{};
};

// The list of a ring's objects, in order.
Term copy_ring(Context& context, Row* ring);
void push_copies(Context& context, Row* ring, ListBuilder& objects);

}  // namespace clause::ets
