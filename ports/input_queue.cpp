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
  if (incoming_.size() + counted_held_ > kStopAbove) stopped_ = true;
  return !stopped_;
}

void InputQueue::finish(int error) {
  const std::lock_guard lock(mutex_);
  incoming_end_ = error;
}

bool InputQueue::refill() {
  ByteQueue arrived;
  {
    const std::lock_guard lock(mutex_);
    if (incoming_.empty() && held_end_ == incoming_end_) return false;
    held_end_ = incoming_end_;
    // Only a consumer that has run out of whole frames refills, so what it holds is incomplete.
    counted_held_ = incoming_.size();
    ByteQueue& destination = held_.empty() ? held_ : arrived;  // The first saves a copy.
    std::swap(destination, incoming_);
    incoming_.trim();
  }
  held_.append(arrived.view());
  return true;
}

void InputQueue::put_back(std::string_view bytes) {
  ByteQueue joined;
  joined.append(bytes);
  joined.append(held_.view());
  held_ = std::move(joined);
}

bool InputQueue::settle(bool rest_is_incomplete) {
  held_.trim();
  const std::lock_guard lock(mutex_);
  counted_held_ = rest_is_incomplete ? 0 : held_.size();
  if (!stopped_ || incoming_.size() + counted_held_ >= kResumeBelow) return false;
  stopped_ = false;
  return true;
}

}  // namespace clause::ports
