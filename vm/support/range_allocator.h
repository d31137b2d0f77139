// vm/support/range_allocator.h: hands out parts of a range, by offset, and takes them back. It touches no memory, so
// the range may be one that cannot be written.
//
// Threads: any; it has its own lock.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

namespace clause {

class RangeAllocator {
public:
  explicit RangeAllocator(size_t size) : size_(size) {}

  // Takes the smallest hole that will do. Empty if there is no room.
  std::optional<size_t> allocate(size_t bytes);
  void free(size_t offset, size_t bytes);

private:
  using Holes = std::map<size_t, size_t>;

  void add_hole(size_t offset, size_t bytes);
  Holes::iterator remove_hole(Holes::iterator hole);

  const size_t size_;
  std::mutex mutex_;
  size_t top_ = 0;  // all from here on is free
  Holes sizes_by_offset_;
  std::set<std::pair<size_t, size_t>> sizes_and_offsets_;
};

}  // namespace clause
