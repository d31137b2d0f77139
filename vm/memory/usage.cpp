// vm/memory/usage.cpp: the list of every thread's counters, which only grows.
//
// Threads: see the header.
#include "vm/memory/usage.h"

#include <algorithm>

namespace clause {

size_t Usage::total(Figure figure) {
  int64_t sum = 0;
  for (const Counters* counters = all_; counters != nullptr; counters = counters->next) {
    sum += counters->figures[static_cast<size_t>(figure)].load(std::memory_order_relaxed);
  }
  return static_cast<size_t>(std::max<int64_t>(sum, 0));  // a release may be seen before its allocation
}

void Usage::count_apart_on_this_thread() {
  own_ = new Counters{.next = all_};
  while (!all_.compare_exchange_weak(own_->next, own_)) {
  }
}

}  // namespace clause
