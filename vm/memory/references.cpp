// vm/memory/references.cpp: the numbers of references, and the index of resources by number.
//
// Threads: any. The index is split into shards, each with its own lock.
#include "vm/memory/references.h"

#include <array>
#include <mutex>

#include "vm/term/word_table.h"

namespace clause {
namespace {

struct Entry {
  Term key = Term::none();
  Resource* resource = nullptr;
};

struct alignas(64) Shard {
  std::mutex mutex;
  WordTable<Entry> entries;
};

alignas(64) constinit std::atomic<int64_t> common_time{0};

Shard& shard_of(Term number) {
  static auto& shards = *new std::array<Shard, 61>;  // never destroyed: resources may outlive static objects
  return shards[static_cast<size_t>(number.as_small()) % shards.size()];
}

}  // namespace

void ReferenceClock::use_lane_on_this_thread(size_t scheduler) {
  lane_ = static_cast<int64_t>(scheduler) + 1;
  time_ = common_time.load(std::memory_order_relaxed);  // past the numbers that were given out before there were lanes
}

Term next_reference_number() {
  const int64_t lane = ReferenceClock::lane_;
  const int64_t time = lane != 0 ? ++ReferenceClock::time_ : common_time.fetch_add(1, std::memory_order_relaxed) + 1;
  return Term::small(time * ReferenceClock::lanes_ + lane);
}

Term make_resource(Heap& heap, Resource* resource) {
  if (!resource->findable_.load(std::memory_order_acquire)) {
    Shard& shard = shard_of(resource->number_);
    const std::lock_guard lock(shard.mutex);
    if (!resource->findable_.exchange(true)) shard.entries.insert(resource->number_).resource = resource;
  }
  return heap.handle(Kind::resource, resource, resource->number_);
}

void Resource::destroy() {
  if (findable_.load(std::memory_order_acquire)) {
    Shard& shard = shard_of(number_);
    const std::lock_guard lock(shard.mutex);
    shard.entries.erase(*shard.entries.find(number_));
  }
  delete this;
}

Term find_reference(Heap& heap, Term number, Term owner) {
  Shard& shard = shard_of(number);
  const std::lock_guard lock(shard.mutex);
  const Entry* entry = shard.entries.find(number);
  if (entry != nullptr && entry->resource->try_retain()) return heap.handle(Kind::resource, entry->resource, number);
  return reference_with_number(heap, number, owner);
}

}  // namespace clause
