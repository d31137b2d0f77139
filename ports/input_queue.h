// ports/input_queue.h: input that has been read but not delivered, and the bound on it.
//
// Threads: one reader adds bytes, and one consumer (whoever holds the port's lock) takes them. The consumer works on
// a buffer of its own, so neither waits while the other copies or frames.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string_view>

#include "ports/byte_queue.h"
#include "ports/framer.h"

namespace clause::ports {

class InputQueue {
public:
  static constexpr size_t kStopAbove = size_t{64} * 1024;
  static constexpr size_t kResumeBelow = size_t{32} * 1024;

  // For the reader. push() returns false when reading must stop, until settle() says otherwise.
  bool push(std::string_view bytes);
  // The same, but may save a copy by taking the memory of `bytes`.
  bool push(ByteQueue& bytes);
  void finish(int error);

  // Takes in what has been pushed since the last call, and returns whether anything changed. Invalidates views.
  bool refill();
  std::string_view view() const { return held_.view(); }
  void consume(size_t count) { held_.remove(count); }
  // For a consumer that reads for itself, while the reader does not and all that was pushed has been taken in.
  std::span<char> room_for(size_t count) { return held_.room_for(count); }
  void extend(size_t count) {
    held_.extend(count);
    total_read_.fetch_add(count, std::memory_order_relaxed);
  }
  void put_back(std::string_view bytes) { held_.prepend(bytes); }
  // Set once view() holds the last of the input: 0 at its end, or the errno of a failed read.
  std::optional<int> end() const { return held_end_; }

  // Ends a round of consuming, and invalidates views. Bytes that are of no use until more arrive do not count towards
  // the bound. Returns true if reading had stopped and must now resume.
  bool settle(bool rest_is_incomplete);

  // Called before the first push(), if packets of this framing are to be counted without their headers.
  void count_packets(size_t header_width) { counter_ = PayloadCounter(header_width); }
  uint64_t total_read() const { return total_read_.load(std::memory_order_relaxed); }

private:
  bool note_push();  // Needs the lock. Gives what push() does.

  // Guards the five members below. The consumer may read the last three without it: a wake-up follows any change that
  // it misses.
  std::mutex mutex_;
  ByteQueue incoming_;
  std::optional<int> incoming_end_;
  size_t counted_held_ = 0;  // Only the consumer changes it.
  std::atomic<bool> has_news_{false};
  std::atomic<bool> stopped_{false};

  ByteQueue held_;
  std::optional<int> held_end_;

  PayloadCounter counter_;  // The reader's.
  std::atomic<uint64_t> total_read_{0};
};

}  // namespace clause::ports
