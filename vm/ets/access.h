// vm/ets/access.h: how a builtin finds a table, checks the process's rights, and locks one key or many.
//
// A table that has been found stays in memory until the builtin returns.
// Threads: the scheduler that is running the caller. See table.h for the invariants.
#pragma once

#include "vm/context/context.h"
#include "vm/data/lists.h"
#include "vm/ets/table.h"

namespace clause::ets {

// `inspect` reads and `dispose` writes, each whatever the protection.
enum class Mode : uint8_t { read, write, inspect, dispose };

// The error that a builtin gives: badarg, with a cause for erl_stdlib_errors to explain.
inline Result refuse(Context& context, Term cause) { return context.error_with_cause("badarg"_atom, cause); }

// Gives null if there is none.
[[gnu::always_inline]] inline Table* find_table(Term identifier) {
  return identifier.is_atom() ? find_named_table(identifier) : resource_of<Table>(identifier);
}

inline Term cause_of_absence(Term identifier) { return identifier.is_atom() ? "id"_atom : "type"_atom; }

// Gives [] if the process may use the table in that way.
[[gnu::always_inline]] inline Term cause_of_refusal(const Table& table, Mode mode, Term pid) {
  if (table.deleted) return "id"_atom;
  const Protection needed = mode == Mode::write ? Protection::is_public : Protection::is_protected;
  const bool is_restricted = (mode == Mode::read || mode == Mode::write) && table.protection < needed;
  return is_restricted && !table.owner.load().same_word(pid) ? "access"_atom : Term::nil();
}

// The owner is read first: if that is this process, nobody else can change the protection.
[[gnu::always_inline]] inline bool needs_locks(const Table& table, Mode mode, Term pid) {
  return mode != Mode::read || !table.owner.load().same_word(pid) || table.protection == Protection::is_public;
}

constexpr bool writes(Mode mode) { return mode == Mode::write || mode == Mode::dispose; }

// Gives true if it had to wait for a writer.
[[gnu::always_inline]] inline bool lock_shard(Shard& shard, Mode mode) {
  if (writes(mode)) return shard.lock.lock();
  shard.lock.lock_shared();
  return false;
}

[[gnu::always_inline]] inline void unlock_shard(Shard& shard, Mode mode) {
  writes(mode) ? shard.lock.unlock() : shard.lock.unlock_shared();
}

// Holds the lock of one key's shard. No call is given its address, so that it can live in registers.
class KeyAccess {
public:
  [[gnu::always_inline]] KeyAccess(Context& context, Table& table, Term term, Mode mode) : mode_(mode) {
    is_locked_ = needs_locks(table, mode, context.id);
    for (;;) {
      const KeyRanges* const ranges = table.ranges();
      key_ = table.key_for(term, ranges);
      shard_ = &table.shard_for(key_);
      if (!is_locked_) break;
      const bool has_waited = lock_shard(*shard_, mode);
      if (!has_waited && table.ranges() == ranges) [[likely]] {
        break;
      }
      if (keeps_lock(context, table, *shard_, mode, ranges, has_waited)) break;
    }
    cause_ = cause_of_refusal(table, mode, context.id);
  }
  KeyAccess(const KeyAccess&) = delete;
  KeyAccess& operator=(const KeyAccess&) = delete;
  [[gnu::always_inline]] ~KeyAccess() { unlock(); }

  // False if the process is refused, for that cause.
  explicit operator bool() const { return cause_.is_nil(); }
  Term cause() const { return cause_; }

  Key key() const { return key_; }
  Shard& shard() const { return *shard_; }
  Row* find() const { return shard_->find(key_); }

  [[gnu::always_inline]] void unlock() {
    if (std::exchange(is_locked_, false)) unlock_shard(*shard_, mode_);
  }

private:
  // Unlocks the shard if the key may now belong to another. Deals the keys out again if writers often wait.
  static bool keeps_lock(Context& context, Table& table, Shard& shard, Mode mode, const KeyRanges* ranges,
                         bool has_waited);

  const Mode mode_;
  bool is_locked_;
  Shard* shard_;
  Key key_;
  Term cause_;
};

// Holds the locks of any number of a table's shards.
class Access {
public:
  [[gnu::always_inline]] Access(Context& context, Term identifier, Mode mode)
      : context_(context), table_(find_table(identifier)), mode_(mode) {
    if (table_ == nullptr) {
      cause_ = cause_of_absence(identifier);
      return;
    }
    needs_locks_ = needs_locks(*table_, mode, context.id);
    ranges_ = table_->ranges();
    cause_ = cause_of_refusal(*table_, mode, context.id);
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
  [[gnu::always_inline]] void unlock() {
    for (; held_ != 0; held_ &= held_ - 1) unlock_shard(table_->shards()[std::countr_zero(held_)], mode_);
  }

  // Locks the first shard that has any rings from `start` on, and collects from it. Gives zero at the end of the table,
  // or if access is refused.
  size_t collect(const Start& start, std::span<Row*> rings);
  // Whether no shard follows the one that collect() has locked.
  bool is_at_last_shard() const { return is_at_last_shard_; }

private:
  size_t first_shard(const Start& start, size_t shard_count) const;

  Context& context_;
  Table* table_ = nullptr;
  const Mode mode_;
  bool needs_locks_ = true;
  bool is_at_last_shard_ = false;
  ShardSet held_ = 0;
  const KeyRanges* ranges_ = nullptr;
  Term cause_ = Term::nil();
};

inline Term copy_row(Context& context, const Row& row) {
  context.charge(1 + row.words() / 32);
  return row.copy_to(context.heap);
}

// These copy a ring's objects, in order.
void push_copies(Context& context, Row* ring, ListBuilder& objects);
Term copy_rows(Context& context, Row* ring);
[[gnu::always_inline]] inline Term copy_ring(Context& context, Row* ring) {
  if (ring == nullptr) return Term::nil();
  return ring->next == ring ? context.heap.cons(copy_row(context, *ring), Term::nil()) : copy_rows(context, ring);
}

}  // namespace clause::ets
