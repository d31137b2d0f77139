// ports/byte_queue.h: contiguous bytes that are added at the back and removed from the front.
//
// Threads: none of its own.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace clause::ports {

class ByteQueue {
public:
  std::string_view view() const { return std::string_view(bytes_).substr(start_); }
  size_t size() const { return bytes_.size() - start_; }
  bool empty() const { return size() == 0; }

  void append(std::string_view more) {
    // Moving no more than was removed keeps the cost per byte constant.
    if (start_ >= size()) bytes_.erase(0, std::exchange(start_, 0));
    bytes_.append(more);
  }

  // Earlier views stay valid until the next append() or trim().
  void remove(size_t count) { start_ += count; }

  // An empty queue keeps only a small allocation, since ports are many and mostly idle.
  void trim() {
    if (!empty()) return;
    start_ = 0;
    bytes_.clear();
    if (bytes_.capacity() > kIdleCapacity) bytes_.shrink_to_fit();
  }

private:
  static constexpr size_t kIdleCapacity = 512;

  std::string bytes_;
  size_t start_ = 0;
};

}  // namespace clause::ports
