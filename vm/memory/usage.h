// vm/memory/usage.h: running totals of the memory that is allocated for each purpose, for erlang:memory/1.
//
// Threads: any. Each scheduler counts in a cache line of its own, and what one allocates another may free, so only
// the sum means anything.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace clause {

class Usage {
public:
  enum class Purpose : uint8_t { processes, binaries };  // the first covers heaps, stacks and signals

  static void add(Purpose purpose, size_t bytes) { change(purpose, static_cast<int64_t>(bytes)); }
  static void subtract(Purpose purpose, size_t bytes) { change(purpose, -static_cast<int64_t>(bytes)); }
  static size_t total(Purpose purpose);

  // For threads that last as long as the VM. The others share one counter.
  static void count_apart_on_this_thread();

private:
  struct alignas(64) Counters {
    std::array<std::atomic<int64_t>, 2> bytes;
    Counters* next;
  };

  static void change(Purpose purpose, int64_t bytes) {
    const auto index = static_cast<size_t>(purpose);
    if (own_ != nullptr) [[likely]] {
      own_->bytes[index].store(own_->bytes[index].load(std::memory_order_relaxed) + bytes, std::memory_order_relaxed);
    } else {
      common_.bytes[index].fetch_add(bytes, std::memory_order_relaxed);
    }
  }

  static inline constinit Counters common_{};
  static inline constinit std::atomic<Counters*> all_{&common_};
  static inline constinit thread_local Counters* own_ = nullptr;
};

}  // namespace clause
