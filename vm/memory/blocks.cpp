// vm/memory/blocks.cpp: allocates and reuses blocks.
//
// Small blocks come from malloc. Large ones are mappings, of which a few are kept when freed: touching a fresh page
// costs far more than filling it, and remapping a kept block to a larger size brings its pages along.
#include "vm/memory/blocks.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "vm/memory/memory_limit.h"
#include "vm/memory/small_blocks.h"
#include "vm/memory/usage.h"
#include "vm/support/address_space.h"

namespace clause {
namespace {

constexpr size_t kPadding = sizeof(uint64_t);
#ifdef __SANITIZE_ADDRESS__  // which sees the bounds and the end of only what comes from malloc
constexpr size_t kSmallestMapping = size_t{2} << 20;
#else
constexpr size_t kSmallestMapping = size_t{96} << 10;
#endif
constexpr size_t kGranule = size_t{64} << 10;  // a whole number of pages on any system
constexpr size_t kHugePage = size_t{2} << 20;
// Changing a mapping interrupts every core that runs the VM, which is not done for fewer bytes than this.
constexpr size_t kWorthSystemCall = size_t{256} << 10;
constexpr size_t kMostKeptBytes = size_t{48} << 20;
// Without this, what a rare burst needed would stay for good.
constexpr std::chrono::seconds kLongestKept{1};

struct Mapping {
  void* start = nullptr;
  size_t bytes = 0;
  std::chrono::steady_clock::time_point kept_until;
};

// Starts a mapping that is in use, which may be larger than its block.
struct alignas(64) Prefix {
  size_t mapped_bytes;
};

constinit std::atomic<size_t> least_for_huge_pages{kHugePage};

std::mutex kept_mutex;
std::array<Mapping, 48> kept;
size_t kept_bytes = 0;

// Large mappings are whole huge pages, which has the system align them.
size_t mapped_size(size_t bytes) {
  const size_t unit = bytes >= kHugePage ? kHugePage : kGranule;
  return (sizeof(Prefix) + bytes + kPadding + unit - 1) / unit * unit;
}

// The nearest in size, unless it is so much larger that most of it would lie idle. Among small ones, any that needs no
// remapping comes first.
Mapping take_kept(size_t bytes) {
  const auto misfit = [&](const Mapping& mapping) {
    if (mapping.bytes == 0 || mapping.bytes > 4 * bytes || bytes > 16 * mapping.bytes) return SIZE_MAX;
    if (mapping.bytes >= bytes) return mapping.bytes - bytes;
    return bytes - mapping.bytes + kWorthSystemCall;
  };
  const std::lock_guard lock(kept_mutex);
  Mapping& best = *std::min_element(kept.begin(), kept.end(), [&](const Mapping& left, const Mapping& right) {
    return misfit(left) < misfit(right);
  });
  if (misfit(best) == SIZE_MAX) return {};
  kept_bytes -= best.bytes;
  return std::exchange(best, {});
}

// Gives the mapping that has to go instead, if any.
Mapping keep(Mapping mapping) {
  static size_t turn = 0;
  const auto now = std::chrono::steady_clock::now();
  mapping.kept_until = now + kLongestKept;
  const std::lock_guard lock(kept_mutex);
  auto* place =
      std::ranges::find_if(kept, [&](const Mapping& held) { return held.bytes != 0 && held.kept_until < now; });
  if (place == kept.end()) place = std::ranges::find(kept, size_t{0}, &Mapping::bytes);
  if (place == kept.end() || kept_bytes + mapping.bytes > kMostKeptBytes) place = &kept[turn++ % kept.size()];
  if (kept_bytes - place->bytes + mapping.bytes > kMostKeptBytes) return mapping;
  kept_bytes += mapping.bytes - place->bytes;
  return std::exchange(*place, mapping);
}

void* allocate_mapping(size_t bytes) {
  const size_t size = mapped_size(bytes);
  claim_addresses(size);
  Mapping mapping = take_kept(size);
  if (mapping.bytes < size) {
    void* start =
        mapping.bytes == 0 ? reserve_address_space(size) : mremap(mapping.start, mapping.bytes, size, MREMAP_MAYMOVE);
    if (start == MAP_FAILED) {
      munmap(mapping.start, mapping.bytes);
      out_of_memory(size);
    }
    if (size >= least_for_huge_pages.load(std::memory_order_relaxed)) madvise(start, size, MADV_HUGEPAGE);
    mapping = {start, size};
  }
  return new (mapping.start) Prefix{mapping.bytes} + 1;
}

size_t shrink_mapping(void* block, size_t wanted_bytes) {
  wanted_bytes = std::max(wanted_bytes, kSmallestMapping);
  Prefix* prefix = static_cast<Prefix*>(block) - 1;
  const size_t size = mapped_size(wanted_bytes);
  if (size + kWorthSystemCall <= prefix->mapped_bytes) {
    munmap(reinterpret_cast<char*>(prefix) + size, prefix->mapped_bytes - size);
    prefix->mapped_bytes = size;
  }
  return wanted_bytes;
}

}  // namespace

void* allocate_block(size_t bytes) {
  void* block = bytes < kSmallestMapping ? SmallBlocks::allocate(bytes + kPadding) : allocate_mapping(bytes);
  Usage::add(Usage::Purpose::processes, bytes);
  return block;
}

size_t shrink_block(void* block, size_t bytes, size_t wanted_bytes) {
  const size_t left = bytes < kSmallestMapping ? std::min(bytes, std::max(wanted_bytes, SmallBlocks::kMostBytes))
                                               : shrink_mapping(block, wanted_bytes);
  Usage::subtract(Usage::Purpose::processes, bytes - left);
  return left;
}

void free_block(void* block, size_t bytes) {
  Usage::subtract(Usage::Purpose::processes, bytes);
  if (bytes < kSmallestMapping) return SmallBlocks::free(block, bytes + kPadding);
  Prefix* prefix = static_cast<Prefix*>(block) - 1;
  const Mapping unwanted = keep({prefix, prefix->mapped_bytes});
  if (unwanted.bytes != 0) munmap(unwanted.start, unwanted.bytes);
}

void use_huge_pages(bool wanted) {
  least_for_huge_pages.store(wanted ? kHugePage : 16 * kHugePage, std::memory_order_relaxed);
}

void release_spare_memory() {
  std::unique_lock lock(kept_mutex);
  const auto mappings = std::exchange(kept, {});
  kept_bytes = 0;
  lock.unlock();
  for (const Mapping& mapping : mappings) {
    if (mapping.bytes != 0) munmap(mapping.start, mapping.bytes);
  }
  malloc_trim(0);
}

}  // namespace clause
