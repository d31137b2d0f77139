// vm/memory/usage.h: running totals of allocation and collection, for erlang:memory/1 and statistics/1.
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
  enum class Figure : uint8_t {
    process_bytes,  // of heaps, stacks and signals
    binary_bytes,
    collections,
    words_reclaimed,
  };

  static void add(Figure figure, size_t amount) { change(figure, static_cast<int64_t>(amount)); }
  static void subtract(Figure figure, size_t amount) { change(figure, -static_cast<int64_t>(amount)); }
  static size_t total(Figure figure);

  // For threads that last as long as the VM. The others share one counter.
  static void count_apart_on_this_thread();

private:
  struct alignas(64) Counters {
    std::array<std::atomic<int64_t>, 4> figures;
    Counters* next;
  };

  static void change(Figure figure, int64_t amount) {
    const auto index = static_cast<size_t>(figure);
    if (own_ != nullptr) [[likely]] {
      std::atomic<int64_t>& own = own_->figures[index];
      own.store(own.load(std::memory_order_relaxed) + amount, std::memory_order_relaxed);
    } else {
      common_.figures[index].fetch_add(amount, std::memory_order_relaxed);
    }
  }

  static inline constinit Counters common_{};
  static inline constinit std::atomic<Counters*> all_{&common_};
  static inline constinit thread_local Counters* own_ = nullptr;
};

}  // namespace clause
