// ports/input.cpp: reading from a non-blocking descriptor of our own.
//
// Threads: the I/O thread reads, and so may a scheduler, each under the input's mutex.
#include "ports/input.h"

#include <algorithm>
#include <cerrno>

#include "ports/expected_input.h"
#include "ports/reactor_polling.h"
#include "ports/trickle.h"

namespace clause::ports {
namespace {

// A peer that writes this much without reading what is queued for it is taken to be one that never will.
constexpr size_t kDiscardLimit = size_t{256} * 1024 * 1024;

// For the start of a frame that came with the read before.
constexpr size_t kRoomForEarlierBytes = size_t{24} * 1024;

thread_local ByteQueue read_bytes;
thread_local std::weak_ptr<OwnedInput> expected;

}  // namespace

void OwnedInput::expect() { expected = weak_from_this(); }

void forget_expected_input() { expected.reset(); }

void read_expected_input() {
  const std::shared_ptr<OwnedInput> input = expected.lock();
  if (!input) return;
  std::unique_lock lock(input->mutex_, std::try_to_lock);
  if (!lock || !input->armed_ || input->full_ || input->paused_) return;
  if (input->read_once() == OwnedInput::Progress::nothing) return;
  lock.unlock();
  input->wake_port();
}

void OwnedInput::resume() {
  const std::lock_guard lock(mutex_);
  full_ = false;
  arm();
}

void OwnedInput::discard() {
  const std::lock_guard lock(mutex_);
  discardable_bytes_ = kDiscardLimit;
  full_ = false;
  paused_ = is_read_directly_ = false;
  arm();
}

void OwnedInput::stop() {
  const std::lock_guard lock(mutex_);
  watch_.reset();
}

void OwnedInput::pause() {
  const std::lock_guard lock(mutex_);
  paused_ = true;
}

// Here and in read_now(): a scheduler that finds input by itself has had the I/O thread woken for nothing.
bool OwnedInput::proceed() {
  const std::lock_guard lock(mutex_);
  paused_ = false;
  may_have_input_ |= std::exchange(is_read_directly_, false);
  if (full_) return false;
  may_have_input_ = may_have_input_ && read_once() != Progress::nothing;
  may_have_input_ ? offer_to_poll_reactor() : arm();
  return may_have_input_;
}

template <class Read>
bool OwnedInput::let_caller_read(Read read) {
  const std::lock_guard lock(mutex_);
  paused_ = false;
  is_read_directly_ = true;
  if (queue().refill()) return true;
  if (!watch_) return false;
  const int64_t result = read();
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) {
    arm();
    return false;
  }
  if (result <= 0) finish(result < 0 ? errno : 0);
  return true;
}

bool OwnedInput::read_directly(size_t most) {
  return let_caller_read([&] {
    const int64_t result = watch_->read_some(queue().room_for(most));
    if (result > 0) queue().extend(static_cast<size_t>(result));
    return result;
  });
}

bool OwnedInput::read_directly(std::span<char>& place) {
  return let_caller_read([&] {
    const int64_t result = watch_->read_some(place);
    if (result > 0) place = place.subspan(static_cast<size_t>(result));
    return result;
  });
}

void OwnedInput::read_now() {
  const std::lock_guard lock(mutex_);
  if (read_once() != Progress::nothing) offer_to_poll_reactor();
}

void OwnedInput::end_after_available() {
  {
    const std::lock_guard lock(mutex_);
    if (!watch_) return;
    if (const size_t available = watch_->readable_bytes(); available > 0) {
      bytes_until_end_ = available;
      return;
    }
    finish(0);
  }
  wake_port();
}

void OwnedInput::ready() {
  std::unique_lock lock(mutex_);
  armed_ = false;
  may_have_input_ = paused_;
  if (is_read_directly_ && !paused_) {
    lock.unlock();
    return wake_port();
  }
  if (full_ || paused_) return;
  const Progress progress = read_once();
  const bool has_news = progress != Progress::nothing && !discardable_bytes_;
  lock.unlock();
  // Waking comes first: the task then runs while this thread is busy with the next wait.
  if (has_news) wake_port();
  lock.lock();
  if (!full_) arm();
}

OwnedInput::Progress OwnedInput::read_once() {
  if (!watch_) return Progress::nothing;
  const std::span<char> buffer = read_bytes.replace_with_room_for(InputQueue::kStopAbove, kRoomForEarlierBytes);
  const size_t wanted = std::min(buffer.size(), bytes_until_end_.value_or(buffer.size()));
  const int64_t result = watch_->read_some(buffer.first(wanted));
  if (result < 0 && (errno == EAGAIN || errno == EINTR)) return Progress::nothing;
  if (result <= 0) {
    finish(result < 0 ? errno : 0);
    return Progress::ended;
  }

  const auto count = static_cast<size_t>(result);
  Trickle::note_read(count);
  read_bytes.extend(count);
  std::optional<size_t>& remaining = discardable_bytes_ ? discardable_bytes_ : bytes_until_end_;
  const bool has_room = discardable_bytes_ || queue().push(read_bytes);
  if (remaining) *remaining -= std::min(*remaining, count);
  if (remaining == size_t{0}) {
    finish(0);
    return Progress::ended;
  }
  full_ = !has_room;
  return has_room ? Progress::more : Progress::full;
}

void OwnedInput::finish(int error) {
  watch_.reset();
  queue().finish(error);
}

void OwnedInput::arm() {
  if (!watch_ || armed_) return;
  armed_ = true;
  watch_->when_readable(shared_from_this());
}

}  // namespace clause::ports
