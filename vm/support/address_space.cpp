// vm/support/address_space.cpp: reserves addresses, and ends the VM in words when there is no memory.
#include "vm/support/address_space.h"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <span>

#include "ports/this_program.h"
#include "vm/support/pages.h"
#include "vm/support/refusal.h"
#include "vm/support/system_allocator.h"

namespace clause {
namespace {

std::span<std::byte> whole_pages_within(void* start, size_t bytes) {
  const uintptr_t page = page_bytes();
  const uintptr_t first = (reinterpret_cast<uintptr_t>(start) + page - 1) & ~(page - 1);
  const uintptr_t end = (reinterpret_cast<uintptr_t>(start) + bytes) & ~(page - 1);
  return {reinterpret_cast<std::byte*>(first), end - std::min(first, end)};
}

}  // namespace

void* reserve_address_space(size_t bytes) {
  void* start = map_pages(bytes);
  if (start == nullptr) out_of_memory(bytes);
  return start;
}

GrowingRange::GrowingRange(size_t bytes) : start_(reserve_pages(bytes)), bytes_(bytes) {
  if (start_ == nullptr) out_of_memory(bytes);
}

// Two threads may commit the same pages, and the lesser figure may win: both do no harm.
void GrowingRange::use_up_to(size_t end) {
  constexpr size_t kStep = size_t{1} << 20;
  const size_t committed = committed_.load(std::memory_order_acquire);
  const size_t wanted = std::min(bytes_, (end + sizeof(uint64_t) + kStep - 1) / kStep * kStep);
  if (wanted <= committed) return;
  if (!commit_pages(static_cast<std::byte*>(start_) + committed, wanted - committed)) out_of_memory(wanted - committed);
  committed_.store(wanted, std::memory_order_release);
}

size_t address_limit() {
  static const size_t limit = [] {
    const size_t bytes = read_address_limit();
    fit_allocator_to(bytes);
    return bytes;
  }();
  return limit;
}

size_t affordable_count(size_t wanted, size_t element_bytes, size_t percent) {
  return std::min(wanted, address_limit() / 100 * percent / element_bytes);
}

bool discard_pages(void* start, size_t bytes) {
  const std::span<std::byte> pages = whole_pages_within(start, bytes);
  return pages.empty() || clear_pages(pages.data(), pages.size());
}

void release_pages(void* start, size_t bytes) {
  const std::span<std::byte> pages = whole_pages_within(start, bytes);
  if (!pages.empty()) forget_pages(pages.data(), pages.size());
}

void out_of_memory(size_t bytes) {
  if (bytes >= kLargeAllocationBytes && RefusalScope::allows_refusals()) throw Refusal::of_memory(bytes);
  std::fprintf(stderr, "clause-vm: cannot allocate %zu bytes of memory\n", bytes);
  ports::system::exit_at_once(1);
}

void* allocate_bytes(size_t bytes) {
  void* memory = std::malloc(bytes);
  if (memory == nullptr) out_of_memory(bytes);
  return memory;
}

}  // namespace clause
