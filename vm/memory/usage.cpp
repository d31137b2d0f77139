// vm/memory/usage.cpp: the list of every thread's counters, which only grows.
//
// Threads: see the header.
#include "vm/memory/usage.h"

#include <algorithm>

namespace clause {

size_t Usage::total(Purpose purpose) {
  int64_t bytes = 0;
  for (const Counters* counters = all_; counters != nullptr; counters = counters->next) {
    bytes += counters->bytes[static_cast<size_t>(purpose)].load(std::memory_order_relaxed);
  }
  return static_cast<size_t>(std::max<int64_t>(bytes, 0));  // a release may be seen before its allocation
}

void Usage::count_apart_on_this_thread() {
  own_ = new Counters{.next = all_};
  while (!all_.compare_exchange_weak(own_->next, own_)) {
  }
}

}  // namespace clause
