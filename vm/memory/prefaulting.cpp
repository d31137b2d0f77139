// vm/memory/prefaulting.cpp: the range that is pending.
//
// Threads: any. The mutex is held while pages are populated, so that their mapping cannot go meanwhile.
#include "vm/memory/prefaulting.h"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "vm/support/pages.h"

namespace clause {
namespace {

constexpr size_t kBytesAtOnce = size_t{128} << 10;  // a thread that cancels waits for no more than these
constexpr int kStepsInSlice = 8;

constinit std::mutex mutex;
constinit std::atomic<char*> pending{nullptr};  // changes only under the mutex
constinit size_t next_byte = 0;
constinit size_t end_byte = 0;

}  // namespace

bool can_prefault() {
  static const bool is_supported = populate_pages(nullptr, 0);
  return is_supported;
}

void request_prefaulting(void* start, size_t first, size_t end) {
  const std::lock_guard lock(mutex);
  pending = static_cast<char*>(start);
  next_byte = first;
  end_byte = end;
}

void cancel_prefaulting(void* start) {
  if (pending != start) return;
  const std::lock_guard lock(mutex);
  if (pending == start) pending = nullptr;
}

bool is_prefaulting_pending() { return pending != nullptr; }

void prefault_some() {
  for (int step = 0; step < kStepsInSlice; ++step) {
    const std::lock_guard lock(mutex);
    if (pending == nullptr) return;
    const size_t bytes = std::min(end_byte - next_byte, kBytesAtOnce);
    const bool succeeded = populate_pages(pending + next_byte, bytes);
    next_byte += bytes;
    if (!succeeded || next_byte == end_byte) pending = nullptr;
  }
}

}  // namespace clause
