// ports/file_change.cpp: counts the changes.
//
// Threads: any.
#include "ports/file_change.h"

#include <atomic>

namespace clause::ports {
namespace {

constexpr int kNoMore = -1;
std::atomic<int> changes{0};

bool try_to_begin() {
  int count = changes.load();
  while (count != kNoMore && !changes.compare_exchange_weak(count, count + 1)) continue;
  return count != kNoMore;
}

}  // namespace

FileChange::FileChange() : too_late_(!try_to_begin()) {}

FileChange::~FileChange() {
  if (!too_late_ && --changes == 0) changes.notify_all();
}

void FileChange::finish_all() {
  for (int count = 0; !changes.compare_exchange_strong(count, kNoMore) && count != kNoMore; count = 0) {
    changes.wait(count);
  }
}

}  // namespace clause::ports
