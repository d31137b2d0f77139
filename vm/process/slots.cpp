// vm/process/slots.cpp: the lists of free slots, and the release of their pages.
//
// Slots come into use a group at a time. Each scheduler has free slots of its own, and trades whole batches of them
// with a common pool.
// Threads: as the header says. The pool has a lock, under which inboxes may be locked. The watchdog releases pages.
#include "vm/process/slots.h"

#include <mutex>
#include <numeric>
#include <vector>

#include "vm/scheduler/scheduler.h"
#include "vm/scheduler/system.h"
#include "vm/support/address_space.h"
#include "vm/support/sparse_array.h"

namespace clause {
namespace {

constexpr uint32_t kSlotsPerGroup = 32;
constexpr uint32_t kSlotsPerBatch = 256;
constexpr size_t kBatchesWorthReleasing = 16;

struct FreeSlots {
  uint32_t first = kNoSlot;
  uint32_t count = 0;

  void push(uint32_t slot) {
    slots[slot].inbox.next_free = std::exchange(first, slot);
    ++count;
  }
  uint32_t pop() {
    --count;
    return std::exchange(first, slots[first].inbox.next_free);
  }
};

GrowingRange* range = nullptr;

class Pool {
public:
  explicit Pool(size_t most_groups) : is_in_use_(sparse_array<std::atomic<bool>>(most_groups)) {}

  FreeSlots take_batch() {
    const std::lock_guard lock(mutex_);
    if (batches_.empty()) return open_group();
    const FreeSlots batch = batches_.back();
    batches_.pop_back();
    batches_after_release_ = std::min(batches_after_release_, batches_.size());
    return batch;
  }

  void add_batch(FreeSlots batch) {
    const std::lock_guard lock(mutex_);
    batches_.push_back(batch);
  }

  void for_each_slot(const std::function<void(Slot&)>& visit) const {
    const uint32_t end = groups_made_.load(std::memory_order_acquire);
    for (uint32_t group = 0; group < end; ++group) {
      if (!is_in_use_[group].load(std::memory_order_acquire)) continue;
      for (Slot& slot : slots_of(group, 1)) visit(slot);
    }
  }

  // Releases the pages that hold only slots of the pool, and makes new batches of the other slots.
  void release_pages() {
    const std::lock_guard lock(mutex_);
    if (batches_.size() < batches_after_release_ + kBatchesWorthReleasing) return;
    std::vector<bool> is_free(groups_made_ * kSlotsPerGroup);
    for (FreeSlots batch : std::exchange(batches_, {})) {
      while (batch.count != 0) is_free[batch.pop()] = true;
    }
    const size_t run = slots_in_whole_pages();
    for (size_t first = 0; first < is_free.size(); first += run) {
      const size_t end = std::min(first + run, is_free.size());
      if (static_cast<size_t>(std::count(is_free.begin() + first, is_free.begin() + end, true)) == run) {
        close_groups(first / kSlotsPerGroup, run / kSlotsPerGroup);
        continue;
      }
      for (size_t slot = first; slot < end; ++slot) {
        if (is_free[slot]) add_to_last_batch(static_cast<uint32_t>(slot));
      }
    }
    batches_after_release_ = batches_.size();
  }

private:
  static std::span<Slot> slots_of(size_t first_group, size_t groups) {
    return {slots + first_group * kSlotsPerGroup, groups * kSlotsPerGroup};
  }

  static size_t slots_in_whole_pages() {
    return std::lcm(std::lcm(page_bytes(), sizeof(Slot)) / sizeof(Slot), size_t{kSlotsPerGroup});
  }

  FreeSlots open_group() {
    uint32_t group = groups_made_.load(std::memory_order_relaxed);
    if (closed_groups_.empty()) {
      range->use_up_to(size_t{group + 1} * kSlotsPerGroup * sizeof(Slot));
      groups_made_.store(group + 1, std::memory_order_release);
    } else {
      group = closed_groups_.back();
      closed_groups_.pop_back();
    }
    FreeSlots batch;
    for (uint32_t slot = (group + 1) * kSlotsPerGroup; slot-- > group * kSlotsPerGroup;) {
      const LockedInbox inbox(slots[slot].inbox);
      inbox->name = Term::none();  // zero is right for the other fields
      inbox->owner.store(Term::none(), std::memory_order_relaxed);
      batch.push(slot);
    }
    is_in_use_[group].store(true, std::memory_order_release);
    return batch;
  }

  void close_groups(size_t first, size_t count) {
    for (size_t group = first; group < first + count; ++group) {
      is_in_use_[group].store(false, std::memory_order_relaxed);
      closed_groups_.push_back(static_cast<uint32_t>(group));
    }
    // A sender with a stale pid may be looking at one of these. Discarding the pages unlocks them all.
    const std::span<Slot> closed = slots_of(first, count);
    for (Slot& slot : closed) {
      slot.inbox.lock.lock();
      slot.inbox.group_leader = Parcel();
    }
    if (discard_pages(closed.data(), closed.size_bytes())) return;
    for (Slot& slot : closed) slot.inbox.lock.unlock();
  }

  void add_to_last_batch(uint32_t slot) {
    if (batches_.empty() || batches_.back().count == kSlotsPerBatch) batches_.emplace_back();
    batches_.back().push(slot);
  }

  std::mutex mutex_;
  std::vector<FreeSlots> batches_;
  size_t batches_after_release_ = 0;
  std::vector<uint32_t> closed_groups_;
  std::atomic<uint32_t> groups_made_{1};  // the first has kNoSlot, and is never used
  std::atomic<bool>* const is_in_use_;    // by group
};

Pool* pool = nullptr;
constinit thread_local FreeSlots own_slots;
constinit thread_local FreeSlots own_full_batch;

}  // namespace

void create_slots(size_t most_processes) {
  // Each scheduler may hold two batches, and a process that it has yet to free.
  const size_t most_slots = most_processes + (Scheduler::with_spares().size() + 1) * (2 * kSlotsPerBatch + 1);
  range = new GrowingRange(most_slots * sizeof(Slot));
  advise_huge_pages(range->start(), most_slots * sizeof(Slot), false);
  slots = static_cast<Slot*>(range->start());
  pool = new Pool(most_slots / kSlotsPerGroup + 1);
  add_spare_memory_hook([] { pool->release_pages(); });
}

uint32_t take_slot() {
  if (own_slots.count == 0) {
    own_slots = own_full_batch.count != 0 ? std::exchange(own_full_batch, {}) : pool->take_batch();
  }
  return own_slots.pop();
}

void give_back_slot(uint32_t slot) {
  if (own_slots.count == kSlotsPerBatch) {
    if (own_full_batch.count != 0) pool->add_batch(own_full_batch);
    own_full_batch = std::exchange(own_slots, {});
  }
  own_slots.push(slot);
}

void for_each_slot(const std::function<void(Slot&)>& visit) { pool->for_each_slot(visit); }

}  // namespace clause
