// vm/memory/mappings.cpp: the caches of freed mappings. Remapping one to a larger size brings its pages along.
//
// Threads: any. Each cache has a lock, and no thread holds two. A thread keeps the smaller mappings in a cache of its
// own, and looks in the others' only to save a system call. The largest share one, as they take long to fill.
#include "vm/memory/mappings.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <new>
#include <span>
#include <utility>

#include "vm/memory/huge_pages.h"
#include "vm/memory/memory_limit.h"
#include "vm/memory/prefaulting.h"
#include "vm/support/address_space.h"
#include "vm/support/pages.h"

namespace clause {
namespace {

constexpr size_t kPadding = sizeof(uint64_t);
constexpr size_t kGranule = size_t{64} << 10;  // a whole number of pages on any system
// Changing a mapping interrupts every core that runs the VM, which is not done for fewer bytes than this.
constexpr size_t kWorthSystemCall = size_t{256} << 10;
constexpr size_t kMostBytesOfThread = size_t{8} << 20;
constexpr size_t kMostCommonBytes = size_t{48} << 20;
// Without this, what a rare burst needed would stay for good.
constexpr std::chrono::seconds kLongestKept{1};

struct Mapping {
  void* start = nullptr;
  size_t bytes = 0;
  size_t filled_bytes = 0;  // at its start, which are known to have their pages
  std::chrono::steady_clock::time_point kept_until;

  void unmap() const {
    if (bytes != 0) unmap_pages(start, bytes);
  }
};

// Starts a mapping that is in use, which may be larger than was asked for.
struct alignas(64) Prefix {
  size_t mapped_bytes;
  size_t filled_bytes;
};

class alignas(64) Cache {
public:
  // The nearest in size, unless it is so much larger that most of it would lie idle. Among small ones, any that needs
  // no remapping comes first.
  Mapping take(size_t bytes) {
    if (bytes_.load(std::memory_order_relaxed) == 0) return {};
    const auto misfit = [bytes](const Mapping& mapping) {
      if (mapping.bytes > 4 * bytes || bytes > 16 * mapping.bytes) return SIZE_MAX;
      return mapping.bytes >= bytes ? mapping.bytes - bytes : bytes - mapping.bytes + kWorthSystemCall;
    };
    const std::lock_guard lock(mutex_);
    Mapping& best = *std::ranges::min_element(kept_, {}, misfit);
    return misfit(best) == SIZE_MAX ? Mapping{} : replace(best, {});
  }

  // Gives the mapping that has to go instead, if any.
  Mapping keep(Mapping mapping, size_t most_bytes) {
    const auto now = std::chrono::steady_clock::now();
    mapping.kept_until = now + kLongestKept;
    const std::lock_guard lock(mutex_);
    const size_t bytes = bytes_.load(std::memory_order_relaxed) + mapping.bytes;
    // It replaces one that has expired, or else takes a free place, or else replaces the oldest that leaves room.
    constexpr auto kNever = std::chrono::steady_clock::time_point::max();
    const auto replaceable_from = [&](const Mapping& held) {
      if (bytes - held.bytes > most_bytes) return kNever;
      return held.bytes == 0 ? now : held.kept_until;
    };
    Mapping& place = *std::ranges::min_element(kept_, {}, replaceable_from);
    return replaceable_from(place) == kNever ? mapping : replace(place, mapping);
  }

  void release() {
    if (bytes_.load(std::memory_order_relaxed) == 0) return;
    std::unique_lock lock(mutex_);
    const auto mappings = std::exchange(kept_, {});
    bytes_.store(0, std::memory_order_relaxed);
    lock.unlock();
    std::ranges::for_each(mappings, &Mapping::unmap);
  }

private:
  Mapping replace(Mapping& place, Mapping mapping) {
    bytes_.store(bytes_.load(std::memory_order_relaxed) + mapping.bytes - place.bytes, std::memory_order_relaxed);
    return std::exchange(place, mapping);
  }

  std::mutex mutex_;
  std::atomic<size_t> bytes_{0};
  std::array<Mapping, 32> kept_;
};

Cache common_cache;
std::array<Cache, 64> thread_caches;  // any further threads share them
constinit std::atomic<size_t> threads_with_cache{0};

Cache& own_cache() {
  thread_local Cache& own = thread_caches[threads_with_cache++ % thread_caches.size()];
  return own;
}

std::span<Cache> caches_in_use() {
  return {thread_caches.data(), std::min(threads_with_cache.load(), thread_caches.size())};
}

Mapping take_kept(size_t bytes) {
  // A heap is often cut down after a full collection, and so freed to a thread's cache though it was asked for large.
  Mapping mapping = bytes >= kHugePage ? common_cache.take(bytes) : Mapping{};
  if (mapping.bytes == 0) mapping = own_cache().take(bytes);
  for (Cache& cache : caches_in_use()) {
    if (mapping.bytes != 0) break;
    mapping = cache.take(bytes);
  }
  return mapping;
}

// A large heap takes whole huge pages, which has the system align them.
size_t mapped_size(size_t bytes, MappingUse use) {
  const size_t unit = bytes >= kHugePage && use != MappingUse::fixed ? kHugePage : kGranule;
  return (sizeof(Prefix) + bytes + kPadding + unit - 1) / unit * unit;
}

// The mapping may be empty. It is gone afterwards, even if this throws.
Mapping exchange_for_larger(const Mapping& mapping, size_t bytes, MappingUse use) {
  void* start = mapping.bytes != 0 ? grow_pages(mapping.start, mapping.bytes, bytes) : nullptr;
  const size_t old_bytes = start != nullptr ? mapping.bytes : 0;
  if (start == nullptr) {
    mapping.unmap();
    start = map_pages(bytes);
  }
  if (start == nullptr) out_of_memory(bytes);
  choose_page_size(start, bytes, old_bytes, use);
  return {start, bytes, std::min(mapping.filled_bytes, old_bytes)};
}

void trim(Prefix& prefix, size_t size) {
  if (size + kWorthSystemCall > prefix.mapped_bytes) return;
  cancel_prefaulting(&prefix);
  trim_pages(&prefix, prefix.mapped_bytes, size);
  prefix = {size, std::min(prefix.filled_bytes, size)};
}

}  // namespace

void* allocate_mapping(size_t bytes, MappingUse use) {
  const size_t size = mapped_size(bytes, use);
  claim_addresses(size);
  Mapping mapping = take_kept(size);
  if (mapping.bytes < size) mapping = exchange_for_larger(mapping, size, use);
  auto* prefix = new (mapping.start) Prefix{mapping.bytes, mapping.filled_bytes};
  if (use == MappingUse::fixed) trim(*prefix, mapped_size(bytes + bytes / 4, use));
  if (const size_t end = mapped_size(bytes, MappingUse::fixed);
      use == MappingUse::prefaulted && prefix->filled_bytes < end) {
    request_prefaulting(prefix, std::exchange(prefix->filled_bytes, end), end);
  }
  return prefix + 1;
}

void shrink_mapping(void* memory, size_t bytes) {
  trim(static_cast<Prefix*>(memory)[-1], mapped_size(bytes, MappingUse::growing));
}

void free_mapping(void* memory) {
  Prefix* const prefix = static_cast<Prefix*>(memory) - 1;
  cancel_prefaulting(prefix);
  const Mapping mapping{prefix, prefix->mapped_bytes, prefix->filled_bytes};
  const bool is_common = mapping.bytes >= kHugePage;
  (is_common ? common_cache.keep(mapping, kMostCommonBytes) : own_cache().keep(mapping, kMostBytesOfThread)).unmap();
}

void release_kept_mappings() {
  common_cache.release();
  std::ranges::for_each(caches_in_use(), &Cache::release);
}

}  // namespace clause
