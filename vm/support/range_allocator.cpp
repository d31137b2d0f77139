// vm/support/range_allocator.cpp: keeps the holes in a range, and joins those that touch.
#include "vm/support/range_allocator.h"

#include <utility>

namespace clause {

std::optional<size_t> RangeAllocator::allocate(size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto fitting = sizes_and_offsets_.lower_bound({bytes, 0});
  if (fitting == sizes_and_offsets_.end()) {
    if (size_ - top_ < bytes) return std::nullopt;
    return std::exchange(top_, top_ + bytes);
  }
  const auto [hole_bytes, offset] = *fitting;
  remove_hole(sizes_by_offset_.find(offset));
  if (hole_bytes > bytes) add_hole(offset + bytes, hole_bytes - bytes);
  return offset;
}

void RangeAllocator::free(size_t offset, size_t bytes) {
  const std::lock_guard lock(mutex_);
  size_t end = offset + bytes;
  auto next = sizes_by_offset_.lower_bound(offset);
  if (next != sizes_by_offset_.end() && next->first == end) {
    end += next->second;
    next = remove_hole(next);
  }
  if (next != sizes_by_offset_.begin()) {
    const auto previous = std::prev(next);
    if (previous->first + previous->second == offset) {
      offset = previous->first;
      remove_hole(previous);
    }
  }
  if (end == top_) {
    top_ = offset;
  } else {
    add_hole(offset, end - offset);
  }
}

void RangeAllocator::add_hole(size_t offset, size_t bytes) {
  sizes_by_offset_.emplace(offset, bytes);
  sizes_and_offsets_.emplace(bytes, offset);
}

RangeAllocator::Holes::iterator RangeAllocator::remove_hole(Holes::iterator hole) {
  sizes_and_offsets_.erase({hole->second, hole->first});
  return sizes_by_offset_.erase(hole);
}

}  // namespace clause
