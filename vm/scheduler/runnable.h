// vm/scheduler/runnable.h: all that a scheduler knows of processes and timers. vm/process implements these.
//
// Threads: a Runnable belongs to the queue that holds it, or to the scheduler that runs it.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clause {

inline constexpr int64_t kTimeSlice = 4000;  // reductions

enum class Priority : uint8_t { max, high, normal, low };
inline constexpr size_t kPriorities = 4;

struct Runnable {
  Runnable* next_queued = nullptr;
  Priority priority = Priority::normal;
  // The highest priority of those whose requests it has yet to handle. Any thread may raise it, under the inbox's lock.
  std::atomic<Priority> inherited_priority{Priority::low};

  Priority queue_priority() const { return std::min(priority, inherited_priority.load(std::memory_order_relaxed)); }
};

// Runs the process for about `budget` reductions, and takes those that were used from it. Gives true if it can run on;
// otherwise it is asleep or gone, and no longer the caller's to touch.
bool run_time_slice(Runnable& process, int64_t& budget, uint16_t scheduler);
// The same, but it only handles its signals, and runs none of its code.
bool answer_requests(Runnable& process, uint16_t scheduler);

// The earliest deadline among a scheduler's timers, or kNever.
int64_t next_deadline(size_t scheduler);
void fire_timers(int64_t now);
// Tells whoever monitors the time offset that it has changed.
void announce_time_warp();

}  // namespace clause
