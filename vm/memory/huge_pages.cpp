// vm/memory/huge_pages.cpp: uses huge pages while the system supplies them quickly.
//
// A huge page usually costs a tenth of the small pages that it replaces. It can also cost several times as much: when
// the kernel must compact memory first, or when a virtual machine has given its large free blocks back to the host. So
// pages are timed as they are first touched, and after a slow one new memory has small pages for a while.
// Threads: any.
#include "vm/memory/huge_pages.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <memory>

#include "vm/support/pages.h"

namespace clause {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t kVeryLargeMapping = 16 * kHugePage;
// About what touching 512 small pages takes.
constexpr std::chrono::microseconds kSlowFault{700};
constexpr std::chrono::seconds kPauseAfterSlowFault{1};

constinit std::atomic<bool> are_wanted{true};
constinit std::atomic<Clock::time_point> paused_until{};

// Stops at the first page that is slow.
bool touch_quickly(void* untouched, size_t bytes, size_t most_pages) {
  if (std::align(kHugePage, kHugePage, untouched, bytes) == nullptr) return true;
  for (size_t page = 0; page < std::min(bytes / kHugePage, most_pages); ++page) {
    const Clock::time_point start = Clock::now();
    static_cast<volatile char*>(untouched)[page * kHugePage] = 0;
    if (Clock::now() - start > kSlowFault) return false;
  }
  return true;
}

}  // namespace

void choose_page_size(void* start, size_t bytes, size_t old_bytes, MappingUse use) {
  if (bytes < kHugePage) return;
  if (bytes < kVeryLargeMapping && !are_wanted.load(std::memory_order_relaxed)) return;
  // Small pages cost the filling thread nothing if another takes their faults, and it never waits for a slow huge one.
  if (use != MappingUse::prefaulted && Clock::now() >= paused_until.load(std::memory_order_relaxed)) {
    advise_huge_pages(start, bytes, true);
    // A heap may never reach its later pages.
    const size_t most_pages = use == MappingUse::growing ? 1 : kVeryLargeMapping / kHugePage;
    if (touch_quickly(static_cast<char*>(start) + old_bytes, bytes - old_bytes, most_pages)) return;
    paused_until.store(Clock::now() + kPauseAfterSlowFault, std::memory_order_relaxed);
  }
  advise_huge_pages(start, bytes, false);
}

void use_huge_pages(bool wanted) { are_wanted.store(wanted, std::memory_order_relaxed); }

}  // namespace clause
