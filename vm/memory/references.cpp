// vm/memory/references.cpp: the counter behind references, and the index of resources by number.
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

struct Shard {
  std::mutex mutex;
  WordTable<Entry> entries;
};

alignas(64) constinit std::atomic<int64_t> next_number{1};

Shard& shard_of(Term number) {
  static auto& shards = *new std::array<Shard, 16>;  // never destroyed: resources may outlive static objects
  return shards[static_cast<size_t>(number.as_small()) % shards.size()];
}

}  // namespace

Term next_reference_number() { return Term::small(next_number.fetch_add(1, std::memory_order_relaxed)); }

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
