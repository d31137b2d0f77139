// ports/byte_queue.h: contiguous bytes that are added at either end and removed from the front.
//
// Threads: none of its own.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

namespace clause::ports {

class ByteQueue {
public:
  ByteQueue() = default;
  ByteQueue(ByteQueue&& other) noexcept { swap(other); }
  ByteQueue& operator=(ByteQueue&& other) noexcept {
    ByteQueue(std::move(other)).swap(*this);
    return *this;
  }

  std::string_view view() const { return {bytes_.get() + start_, size()}; }
  size_t size() const { return end_ - start_; }
  bool empty() const { return size() == 0; }
  size_t room_in_front() const { return start_; }

  void append(std::string_view more) {
    copy(more, room_for(more.size()).data());
    extend(more.size());
  }

  void prepend(std::string_view more) {
    if (room_in_front() < more.size()) grow(more.size() + size(), more.size());
    start_ -= more.size();
    copy(more, bytes_.get() + start_);
  }

  // For a read straight into the queue: extend() then says how much of the room has been filled.
  std::span<char> room_for(size_t count) {
    // Moving no more than was removed keeps the cost per byte constant.
    if (start_ != 0 && start_ >= size()) move_to(bytes_.get());
    if (capacity_ - end_ < count) grow(size() + std::max(count, size()));
    return {bytes_.get() + end_, count};
  }
  // The same in place of the contents, and with room for a later prepend().
  std::span<char> replace_with_room_for(size_t count, size_t in_front) {
    start_ = end_ = 0;
    const std::span<char> room = room_for(in_front + count);
    start_ = end_ = in_front;
    return room.subspan(in_front);
  }
  void extend(size_t count) { end_ += count; }

  // Earlier views stay valid until any other change.
  void remove(size_t count) { start_ += count; }

  // An empty queue keeps only a small allocation, since ports are many and mostly idle.
  void trim() {
    if (empty() && capacity_ > kIdleCapacity) *this = {};
  }

private:
  static constexpr size_t kIdleCapacity = 512;

  // Not std::ranges::copy(), which in GCC 12 moves constant bytes one at a time.
  static void copy(std::string_view bytes, char* place) { bytes.copy(place, bytes.size()); }

  void swap(ByteQueue& other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(capacity_, other.capacity_);
    std::swap(start_, other.start_);
    std::swap(end_, other.end_);
  }

  void move_to(char* place) {
    copy(view(), place);
    end_ -= std::exchange(start_, 0);
  }

  void grow(size_t capacity, size_t in_front = 0) {
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    move_to(larger.get() + in_front);
    start_ += in_front;
    end_ += in_front;
    bytes_ = std::move(larger);
    capacity_ = capacity;
  }

  std::unique_ptr<char[]> bytes_;
  size_t capacity_ = 0;
  size_t start_ = 0;
  size_t end_ = 0;
};

}  // namespace clause::ports
