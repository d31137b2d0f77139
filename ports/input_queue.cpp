// ports/input_queue.cpp: the hand-over of input from the I/O thread to a port's task.
//
// Threads: push() and finish() are the reader's, and the rest the consumer's.
#include "ports/input_queue.h"

#include <utility>

namespace clause::ports {

bool InputQueue::push(std::string_view bytes) {
  total_read_.fetch_add(counter_.count(bytes), std::memory_order_relaxed);
  const std::lock_guard lock(mutex_);
  incoming_.append(bytes);
  return note_push();
}

bool InputQueue::push(ByteQueue& bytes) {
  // Fewer are not worth the whole of the reader's buffer.
  if (bytes.size() < kStopAbove / 4) return push(bytes.view());
  total_read_.fetch_add(counter_.count(bytes.view()), std::memory_order_relaxed);
  const std::lock_guard lock(mutex_);
  incoming_.empty() ? std::swap(incoming_, bytes) : incoming_.append(bytes.view());
  return note_push();
}

bool InputQueue::note_push() {
  has_news_.store(true, std::memory_order_release);
  if (incoming_.size() + counted_held_ > kStopAbove) stopped_ = true;
  return !stopped_;
}

void InputQueue::finish(int error) {
  const std::lock_guard lock(mutex_);
  incoming_end_ = error;
  has_news_.store(true, std::memory_order_release);
}

bool InputQueue::refill() {
  if (!has_news_.load(std::memory_order_acquire)) return false;
  ByteQueue arrived;
  {
    const std::lock_guard lock(mutex_);
    has_news_.store(false, std::memory_order_relaxed);
    if (incoming_.empty() && held_end_ == incoming_end_) return false;
    held_end_ = incoming_end_;
    // Only a consumer that has run out of whole frames refills, so what it holds is incomplete.
    counted_held_ = incoming_.size();
    ByteQueue& destination = held_.empty() ? held_ : arrived;  // The first saves a copy.
    std::swap(destination, incoming_);
    incoming_.trim();
  }
  // Usually the start of a frame is held, and far more has arrived.
  if (!arrived.empty() && held_.size() <= arrived.room_in_front()) {
    arrived.prepend(held_.view());
    std::swap(held_, arrived);
  } else {
    held_.append(arrived.view());
  }
  return true;
}

bool InputQueue::settle(bool rest_is_incomplete) {
  held_.trim();
  const size_t counted = rest_is_incomplete ? 0 : held_.size();
  if (counted == counted_held_ && !stopped_) return false;
  const std::lock_guard lock(mutex_);
  counted_held_ = counted;
  if (!stopped_ || incoming_.size() + counted_held_ >= kResumeBelow) return false;
  stopped_ = false;
  return true;
}

}  // namespace clause::ports
