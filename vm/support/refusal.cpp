// vm/support/refusal.cpp: the words of a refusal, and the count of what a scope has asked for.
//
// Threads: see the header.
#include "vm/support/refusal.h"

#include <algorithm>

namespace clause {

Refusal Refusal::of_memory(size_t bytes) { return Refusal("it asked for " + in_megabytes(bytes)); }

size_t RefusalScope::add_claim(size_t bytes) {
  const auto before = static_cast<size_t>(claimed_);
  claimed_ += static_cast<int64_t>(std::min(bytes, size_t{INT64_MAX} - before));
  return before;
}

std::string in_megabytes(size_t bytes) {
  constexpr size_t kHalfMegabyte = size_t{1} << 19;
  return std::to_string((bytes / kHalfMegabyte + 1) / 2) + "M";
}

}  // namespace clause
