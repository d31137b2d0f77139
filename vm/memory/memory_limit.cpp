// vm/memory/memory_limit.cpp: answers those who ask for memory.
//
// Threads: see the header.
#include "vm/memory/memory_limit.h"

#include <algorithm>
#include <atomic>

#include "vm/memory/blocks.h"
#include "vm/memory/small_blocks.h"
#include "vm/support/address_space.h"
#include "vm/support/system_allocator.h"

namespace clause {
namespace {

// Nothing smaller is ever refused, so most programs never have to find out what the limit is.
constexpr size_t kNeverRefusedBytes = size_t{2} << 20;
constexpr size_t kBytesPerReport = size_t{1} << 20;
constexpr int64_t kFirstAllowance = 8 << 20;

alignas(64) constinit std::atomic<int64_t> allowance{kFirstAllowance};

bool is_much(size_t bytes) { return bytes >= kNeverRefusedBytes && bytes >= 2 * memory_step(); }

// The rest is for small allocations and the stacks of threads, which nobody can refuse.
size_t usable_addresses() { return address_limit() / 10 * 9; }

// Memory that is free but kept for reuse is nobody's fault, so it is given back before the answer is no.
template <class Measure>
bool stays_within(size_t most, size_t bytes, Measure in_use) {
  if (bytes > most) return false;
  if (in_use() <= most - bytes) return true;
  release_spare_memory();
  return in_use() <= most - bytes;
}

}  // namespace

size_t memory_in_use() {
  const MemoryUse use = memory_use();
  if (address_limit() == SIZE_MAX) return use.resident;
  // malloc keeps the addresses of what it has freed, and will use them again.
  const size_t reach = use.mapped - std::min(use.mapped, allocator_spare_bytes()) + memory_limit();
  return std::max(use.resident, reach - std::min(reach, usable_addresses()));
}

bool has_room_for(size_t bytes) { return stays_within(memory_limit(), bytes, memory_in_use); }

bool allocation_fits(size_t bytes) { return !is_much(bytes) || has_room_for(bytes); }

void claim_large_memory(size_t bytes, size_t copied) {
  use_allowance(bytes);
  if (!RefusalScope::allows_refusals()) return;
  const size_t earlier = RefusalScope::add_claim(bytes);
  if (is_much(bytes)) {
    if (!has_room_for(bytes + copied)) throw Refusal::of_memory(bytes + copied);
  } else if (is_much(earlier) && earlier / memory_step() != (earlier + bytes) / memory_step()) {
    // Many lesser claims may have been freed again, so they get the benefit of the doubt.
    const bool fits = stays_within(memory_limit() + memory_grace(), bytes + copied, memory_in_use);
    if (!fits) throw Refusal::of_memory(earlier + bytes + copied);
  }
}

void claim_memory_for_new_fun() {
  constexpr size_t kBytesPerFun = 256;  // with its place in an index
  static constinit std::atomic<size_t> used{0};
  static constinit std::atomic<size_t> reserve_released{0};
  const size_t wanted = used.load(std::memory_order_relaxed) + kBytesPerFun;
  if (wanted >= kNeverRefusedBytes && RefusalScope::allows_refusals()) {
    const size_t share = memory_limit() / 8;
    if (wanted >= share + reserve_released) {
      reserve_released += (share / 2 - reserve_released) / 8;  // so that the next to make a fun is not killed too
      throw Refusal("it made or decoded one of " + std::to_string(wanted / kBytesPerFun) + " distinct funs");
    }
  }
  used.fetch_add(kBytesPerFun, std::memory_order_relaxed);
}

void claim_addresses(size_t bytes) {
  if (address_limit() == SIZE_MAX || !RefusalScope::allows_refusals() || !is_much(bytes)) return;
  if (!stays_within(usable_addresses(), bytes, [] { return memory_use().mapped; })) throw Refusal::of_memory(bytes);
}

void* allocate_if_fits(size_t bytes) {
  if (!allocation_fits(bytes)) return nullptr;
  use_allowance(bytes);
  return std::malloc(bytes);
}

// The pieces are usually joined, which takes as much again.
size_t decompression_limit() { return std::min<size_t>(UINT32_MAX, memory_limit() / 3); }

void use_allowance(size_t bytes) {
  static constinit thread_local size_t unreported = 0;
  unreported += std::min<size_t>(bytes, UINT32_MAX);
  if (unreported < kBytesPerReport) return;
  allowance.fetch_sub(static_cast<int64_t>(std::exchange(unreported, 0)), std::memory_order_relaxed);
}

bool allowance_is_used_up() { return allowance.load(std::memory_order_relaxed) < 0; }

void renew_allowance(size_t bytes) { allowance.store(static_cast<int64_t>(bytes), std::memory_order_relaxed); }

}  // namespace clause

// `new` is never refused, since any code may use it. It only counts towards the next look at the memory in use. A
// sanitizer brings an operator of its own.
#if !defined(CLAUSE_SANITIZED)
void* operator new(size_t bytes) {
  if (bytes >= clause::kLargeAllocationBytes) clause::use_allowance(bytes);
  if (void* memory = clause::SmallBlocks::try_allocate(bytes)) return memory;
  const clause::RefusalScope scope(clause::Refusals::forbidden);
  clause::out_of_memory(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t bytes) noexcept {
  if (memory != nullptr) clause::SmallBlocks::free(memory, bytes);
}
void* operator new[](size_t bytes) { return operator new(bytes); }
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, size_t bytes) noexcept { operator delete(memory, bytes); }
#endif
