// vm/process/heap_sizes.h: the sizes, in words, to which a process's minimum heap sizes are rounded up. Programs see
// them, so they are OTP's: they grow much as Fibonacci's numbers do at first, and then by a fifth.
//
// Threads: any.
#pragma once

#include <cstddef>
#include <utility>

namespace clause {

class HeapSizes {
public:
  size_t current() const { return current_; }

  void advance() {
    constexpr size_t kLastQuickSize = 833026;
    previous_ = std::exchange(current_, current_ < kLastQuickSize ? current_ + previous_ + 1 : current_ + current_ / 5);
  }

private:
  size_t previous_ = 25;  // makes 38 the second size
  size_t current_ = 12;
};

}  // namespace clause
